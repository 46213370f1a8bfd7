/* Each table has a queue. Tickets and deadlines grow along it, so only its head needs a look. */
#include "base/clock.h"
#include "base/memory.h"
#include "rpc/deferred.h"
#include "rpc/doorbell.h"

#include <stdlib.h>

enum { DEADLINE_CHECK_MS = 100 };

struct fresh_waiters {
    struct service *service;
    struct deferred_queue *queues; /* in the order of service->tables */
    struct doorbell bell;
};

/* A table that is loading, rebuilding or failed gives its error at once, as it does to others. */
static bool may_be_confirmed_soon(struct table *table) {
    struct table_status status;
    table_status(table, &status);
    return status.state == TABLE_READY || status.state == TABLE_STALE;
}

static bool must_wait(struct table *table, const struct deferred *deferred) {
    return !table_barrier_wait(table, deferred->ticket, 0) &&
           clock_steady_us() - deferred->read_at_us < LIMIT_FRESH_WAIT_MS * 1000 &&
           may_be_confirmed_soon(table);
}

static void answer_queue(struct fresh_waiters *waiters, struct table *table,
                         struct deferred_queue *queue) {
    table_barrier_notify(table, waiters->bell.fd);
    int64_t until_us = clock_steady_us() + LIMIT_TURN_US;
    while (!TAILQ_EMPTY(queue)) {
        if (must_wait(table, TAILQ_FIRST(queue))) {
            doorbell_ring_within(&waiters->bell, DEADLINE_CHECK_MS);
            return;
        }
        if (clock_steady_us() > until_us) {
            doorbell_ring(&waiters->bell);
            return;
        }
        struct deferred *deferred = deferred_dequeue(queue);
        deferred_answer(deferred);
        deferred_finish(deferred);
    }
}

static void answer_queues(void *context) {
    struct fresh_waiters *waiters = context;
    for (size_t i = 0; i < waiters->service->table_count; i++)
        if (!TAILQ_EMPTY(&waiters->queues[i]))
            answer_queue(waiters, waiters->service->tables[i].table, &waiters->queues[i]);
}

struct fresh_waiters *fresh_waiters_new(struct event_base *base, struct service *service,
                                        struct error *error) {
    struct fresh_waiters *waiters = allocate(1, sizeof *waiters);
    waiters->bell = (struct doorbell){.answer = answer_queues, .context = waiters};
    if (!doorbell_open(&waiters->bell, base, error)) {
        free(waiters);
        return nullptr;
    }
    waiters->service = service;
    waiters->queues = allocate(service->table_count, sizeof(struct deferred_queue));
    for (size_t i = 0; i < service->table_count; i++)
        TAILQ_INIT(&waiters->queues[i]);
    return waiters;
}

void fresh_waiters_add(struct fresh_waiters *waiters, struct table *table,
                       struct deferred *deferred) {
    size_t index = 0;
    while (waiters->service->tables[index].table != table)
        index++;
    if (TAILQ_EMPTY(&waiters->queues[index]))
        doorbell_ring(&waiters->bell);
    deferred->ticket = table_barrier_ticket(table);
    deferred_enqueue(deferred, &waiters->queues[index]);
}

void fresh_waiters_free(struct fresh_waiters *waiters) {
    if (!waiters)
        return;
    for (size_t i = 0; i < waiters->service->table_count; i++)
        table_barrier_notify(waiters->service->tables[i].table, -1);
    doorbell_close(&waiters->bell);
    free(waiters->queues);
    free(waiters);
}
