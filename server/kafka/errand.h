/* A call that may never return, made on a thread that can be left. Private to this folder. */
#pragma once

#include <stdint.h>

struct errand;

/* Null if the call returned in time. Otherwise it still has the argument, and the caller must hand
 * the errand to errand_leave. */
struct errand *errand_run(void (*call)(void *), void *argument, int64_t timeout_ms);

/* Has tidy called with the leavings once the call has returned, if it ever does. */
void errand_leave(struct errand *errand, void (*tidy)(void *), void *leavings);
