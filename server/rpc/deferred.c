#include "rpc/deferred.h"

#include "base/memory.h"
#include "rpc/methods.h"

#include <stdlib.h>

struct deferred *deferred_new(const struct call *call, struct ktable_bytes message,
                              int64_t read_at_us) {
    struct deferred *deferred = allocate(1, sizeof *deferred);
    deferred->service = call->service;
    deferred->trusted = call->trusted;
    deferred->read_at_us = read_at_us;
    buffer_append(&deferred->request, message.data, message.size);
    return deferred;
}

void deferred_cancel(struct deferred *deferred) {
    deferred->owner = nullptr;
    if (!deferred->queue)
        return; /* a helper has it, and will finish it */
    TAILQ_REMOVE(deferred->queue, deferred, in_queue);
    deferred_finish(deferred);
}

void deferred_enqueue(struct deferred *deferred, struct deferred_queue *queue) {
    deferred->queue = queue;
    TAILQ_INSERT_TAIL(queue, deferred, in_queue);
}

struct deferred *deferred_dequeue(struct deferred_queue *queue) {
    struct deferred *first = TAILQ_FIRST(queue);
    TAILQ_REMOVE(queue, first, in_queue);
    first->queue = nullptr;
    return first;
}

void deferred_answer(struct deferred *deferred) {
    struct call call;
    call_begin(&call, deferred->service, deferred->trusted, &deferred->reply);
    call.deferred = true;
    call.ticket = deferred->ticket;
    dispatch(&call, (struct ktable_bytes){deferred->request.data, deferred->request.size});
    call_end(&call, deferred->read_at_us);
}

void deferred_finish(struct deferred *deferred) {
    if (deferred->owner)
        deferred->deliver(deferred);
    buffer_free(&deferred->request);
    buffer_free(&deferred->reply);
    free(deferred);
}
