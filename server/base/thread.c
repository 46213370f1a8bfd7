#include "base/thread.h"

#include "base/clock.h"
#include "base/log.h"

#include <errno.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

sigset_t thread_stop_signals() {
    sigset_t stops;
    sigemptyset(&stops);
    sigaddset(&stops, SIGTERM);
    sigaddset(&stops, SIGINT);
    return stops;
}

pthread_t thread_start(const char *name, void *(*run)(void *), void *argument) {
    sigset_t stops = thread_stop_signals();
    sigset_t earlier;
    pthread_sigmask(SIG_BLOCK, &stops, &earlier); /* so that they never land in the new thread */
    pthread_t thread;
    errno = pthread_create(&thread, nullptr, run, argument);
    pthread_sigmask(SIG_SETMASK, &earlier, nullptr);
    if (errno) {
        log_error("server", "cannot start a thread: %m");
        abort();
    }
    char short_name[16];
    snprintf(short_name, sizeof short_name, "%s", name);
    pthread_setname_np(thread, short_name);
    return thread;
}

void thread_set_pace(enum thread_pace pace) {
    static const uint64_t turn_ns[] = {[PACE_PROMPT] = 100000, [PACE_BULK] = 20000000};
    enum { NOT_INHERITED = 1, BULK_NICENESS = 10 };
    /* The kernel's sched_attr, which glibc declares only from 2.41. */
    struct {
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t runtime_ns, deadline_ns, period_ns;
    } attributes = {};
    if (syscall(SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) != 0 ||
        attributes.policy != SCHED_OTHER)
        return;
    attributes.flags |= pace == PACE_PROMPT ? NOT_INHERITED : 0;
    /* Counted from the main thread's, since this one's may be bulk already. */
    if (pace == PACE_BULK)
        attributes.nice = getpriority(PRIO_PROCESS, (id_t)getpid()) + BULK_NICENESS;
    attributes.runtime_ns = turn_ns[pace];
    syscall(SYS_sched_setattr, 0, &attributes, 0);
}

struct bulk_call {
    bulk_work *work;
    void *argument;
    struct error *error;
    bool done;
};

static void *work_in_bulk(void *argument) {
    struct bulk_call *call = argument;
    thread_set_pace(PACE_BULK);
    call->done = call->work(call->argument, call->error);
    return nullptr;
}

bool thread_call_in_bulk(const char *name, bulk_work *work, void *argument, struct error *error) {
    struct bulk_call call = {work, argument, .error = error};
    pthread_join(thread_start(name, work_in_bulk, &call), nullptr);
    return call.done;
}

void thread_give_way() {
    enum { STEPS_PER_LOOK = 64, TURN_US = 200 };
    static thread_local unsigned steps;
    static thread_local int64_t due_us;
    if (++steps % STEPS_PER_LOOK != 0)
        return;
    int64_t began_us = clock_steady_us();
    if (began_us < due_us)
        return;
    sched_yield();
    /* The next turn is as long as the wait was, so that a busy machine cannot starve the loop. */
    int64_t now_us = clock_steady_us();
    due_us = now_us + MAX(TURN_US, now_us - began_us);
}

void monitor_init(struct monitor *monitor) {
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&monitor->changed, &attributes);
    pthread_condattr_destroy(&attributes);
    pthread_mutex_init(&monitor->mutex, nullptr);
}

void monitor_destroy(struct monitor *monitor) {
    pthread_cond_destroy(&monitor->changed);
    pthread_mutex_destroy(&monitor->mutex);
}

bool monitor_wait_until(struct monitor *monitor, int64_t deadline_ms) {
    int64_t left_ms = deadline_ms - clock_steady_ms();
    if (left_ms <= 0)
        return false;
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    int64_t nanoseconds = until.tv_nsec + left_ms % 1000 * 1000000;
    until.tv_sec += left_ms / 1000 + nanoseconds / 1000000000;
    until.tv_nsec = nanoseconds % 1000000000;
    pthread_cond_timedwait(&monitor->changed, &monitor->mutex, &until);
    return true;
}
