/* Lets another thread wake the loop, by adding to an eventfd. */
#pragma once

#include "base/error.h"

struct event_base;

struct doorbell {
    int fd;
    struct event *event;
    void (*answer)(void *context);
    void *context;
};

/* Set `answer` and `context` first. The doorbell must not move while it is open. */
bool doorbell_open(struct doorbell *bell, struct event_base *base, struct error *error);
void doorbell_close(struct doorbell *bell);

/* From any thread. */
void doorbell_ring(const struct doorbell *bell);

/* On the loop's thread: answers after this long, if nobody has rung by then. */
void doorbell_ring_within(struct doorbell *bell, int milliseconds);
