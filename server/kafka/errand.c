#include "kafka/errand.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/thread.h"

#include <stdlib.h>

struct errand {
    void (*call)(void *);
    void *argument;
    pthread_t thread;
    struct monitor monitor; /* guards what follows */
    bool returned;
    void (*tidy)(void *); /* set once it has been left */
    void *leavings;
};

static void errand_free(struct errand *errand) {
    monitor_destroy(&errand->monitor);
    free(errand);
}

/* Leaves the monitor. The later of the call's return and the caller's leaving tidies up. */
static void depart(struct errand *errand) {
    bool last = errand->returned && errand->tidy;
    monitor_leave(&errand->monitor);
    if (last) {
        errand->tidy(errand->leavings);
        errand_free(errand);
    }
}

static void *run(void *argument) {
    struct errand *errand = argument;
    errand->call(errand->argument);
    monitor_enter(&errand->monitor);
    errand->returned = true;
    monitor_notify(&errand->monitor);
    depart(errand);
    return nullptr;
}

struct errand *errand_run(void (*call)(void *), void *argument, int64_t timeout_ms) {
    int64_t deadline_ms = clock_steady_ms() + timeout_ms;
    struct errand *errand = allocate(1, sizeof *errand);
    *errand = (struct errand){call, .argument = argument};
    monitor_init(&errand->monitor);
    errand->thread = thread_start("errand", run, errand);
    monitor_enter(&errand->monitor);
    while (!errand->returned && monitor_wait_until(&errand->monitor, deadline_ms))
        continue;
    bool returned = errand->returned;
    monitor_leave(&errand->monitor);
    if (!returned)
        return errand;
    pthread_join(errand->thread, nullptr);
    errand_free(errand);
    return nullptr;
}

void errand_leave(struct errand *errand, void (*tidy)(void *), void *leavings) {
    pthread_detach(errand->thread);
    monitor_enter(&errand->monitor);
    errand->tidy = tidy;
    errand->leavings = leavings;
    depart(errand);
}
