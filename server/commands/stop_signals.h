/* SIGTERM and SIGINT, taken by a thread that nothing else can hold up. */
#pragma once

#include "base/error.h"

/* Call it once. Gives a descriptor that turns readable at the first signal, or -1. From then on the
 * process has LIMIT_STOP_MS to end, or it is ended with status 0. A second signal ends it at once.
 */
int stop_signals_watch(struct error *error);

/* Begins that countdown without a signal, for a server that has failed. If time runs out, the cause
 * is logged and the status is 1. */
void stop_signals_give_up(const struct error *cause);
