/* Each request gets a thread of its own, which shares nothing with the loop but that request. */
#include "base/memory.h"
#include "base/thread.h"
#include "rpc/deferred.h"
#include "rpc/doorbell.h"

#include <stdlib.h>

struct helper {
    struct deferred_queue queue;
    struct deferred *running; /* or null */
    pthread_t thread;
    struct doorbell finished;
};

static void *run(void *context) {
    struct helper *helper = context;
    deferred_answer(helper->running);
    doorbell_ring(&helper->finished);
    return nullptr;
}

static void start_next(struct helper *helper) {
    if (helper->running || TAILQ_EMPTY(&helper->queue))
        return;
    helper->running = deferred_dequeue(&helper->queue);
    helper->thread = thread_start("rpc helper", run, helper);
}

static void finish_running(void *context) {
    struct helper *helper = context;
    pthread_join(helper->thread, nullptr);
    deferred_finish(helper->running);
    helper->running = nullptr;
    start_next(helper);
}

struct helper *helper_new(struct event_base *base, struct error *error) {
    struct helper *helper = allocate(1, sizeof *helper);
    TAILQ_INIT(&helper->queue);
    helper->finished = (struct doorbell){.answer = finish_running, .context = helper};
    if (doorbell_open(&helper->finished, base, error))
        return helper;
    free(helper);
    return nullptr;
}

void helper_add(struct helper *helper, struct deferred *deferred) {
    deferred_enqueue(deferred, &helper->queue);
    start_next(helper);
}

void helper_free(struct helper *helper) {
    if (!helper)
        return;
    if (helper->running)
        finish_running(helper);
    doorbell_close(&helper->finished);
    free(helper);
}
