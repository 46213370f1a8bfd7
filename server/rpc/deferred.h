/* A request that cannot be answered at once, and the two kinds of place where one waits. All of
 * this runs on the loop's thread, but for deferred_answer. */
#pragma once

#include "rpc/call.h"

#include <sys/queue.h>

struct event_base;

TAILQ_HEAD(deferred_queue, deferred);

struct deferred {
    struct service *service;
    bool trusted;
    int64_t read_at_us;
    uint64_t ticket;
    struct buffer request, reply;

    struct deferred_queue *queue; /* null while it is being answered */
    TAILQ_ENTRY(deferred) in_queue;

    /* The owner sets these. `deliver` takes the reply, and must not keep the deferred. */
    void (*deliver)(struct deferred *deferred);
    void *owner;
    LIST_ENTRY(deferred) of_owner;
};

/* Copies the message. */
struct deferred *deferred_new(const struct call *call, struct ktable_bytes message,
                              int64_t read_at_us);

/* For an owner that is going away: nothing will be delivered. */
void deferred_cancel(struct deferred *deferred);

void deferred_enqueue(struct deferred *deferred, struct deferred_queue *queue);

/* Called in turn: takes the first of a queue; writes its reply; delivers that and frees it. */
struct deferred *deferred_dequeue(struct deferred_queue *queue);
void deferred_answer(struct deferred *deferred);
void deferred_finish(struct deferred *deferred);

/* Lookups with `fresh`, each answered when its ticket is passed or it has waited too long. */
struct fresh_waiters;

struct fresh_waiters *fresh_waiters_new(struct event_base *base, struct service *service,
                                        struct error *error);
void fresh_waiters_add(struct fresh_waiters *waiters, struct table *table,
                       struct deferred *deferred);

/* Methods that block, answered one at a time on a thread apart from the loop. */
struct helper;

struct helper *helper_new(struct event_base *base, struct error *error);
void helper_add(struct helper *helper, struct deferred *deferred);

/* Cancel what waits in them first. A helper waits for its request under way. Null is allowed. */
void fresh_waiters_free(struct fresh_waiters *waiters);
void helper_free(struct helper *helper);
