/* Threads, and a lock that can be waited on. */
#pragma once

#include "base/error.h"

#include <pthread.h>
#include <signal.h>
#include <stdint.h>

/* SIGTERM and SIGINT. They are blocked in every thread that is started here. */
sigset_t thread_stop_signals();

/* The name, cut to 15 bytes, shows in top and perf. Failure ends the process. */
pthread_t thread_start(const char *name, void *(*run)(void *), void *argument);

enum thread_pace {
    PACE_PROMPT, /* short turns on a processor, which come soon after waking */
    PACE_BULK,   /* long turns, which others may cut short, at a tenth of their weight */
};

/* For the calling thread and, unless it is prompt, those that it starts. Linux heeds the length of
 * turns from 6.12. */
void thread_set_pace(enum thread_pace pace);

/* Waits while the work is done at PACE_BULK. That takes another thread, since only root can undo
 * it. */
typedef bool bulk_work(void *argument, struct error *error);
bool thread_call_in_bulk(const char *name, bulk_work *work, void *argument, struct error *error);

/* For each step of a long loop. Several times a millisecond it lets others who wait for this
 * processor go first, where the kernel would make them wait for its next tick. */
void thread_give_way();

/* A mutex with one condition: "something under this lock has changed". */
struct monitor {
    pthread_mutex_t mutex;
    pthread_cond_t changed;
};

void monitor_init(struct monitor *monitor);
void monitor_destroy(struct monitor *monitor);

static inline void monitor_enter(struct monitor *monitor) {
    pthread_mutex_lock(&monitor->mutex);
}

static inline void monitor_leave(struct monitor *monitor) {
    pthread_mutex_unlock(&monitor->mutex);
}

static inline void monitor_notify(struct monitor *monitor) {
    pthread_cond_broadcast(&monitor->changed);
}

/* Called inside the monitor. False once clock_steady_ms() has reached the deadline. */
bool monitor_wait_until(struct monitor *monitor, int64_t deadline_ms);
