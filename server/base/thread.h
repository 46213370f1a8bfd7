/* Threads, and a lock that can be waited on. */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

/* The name, cut to 15 bytes, shows in top and perf. Failure ends the process. */
pthread_t thread_start(const char *name, void *(*run)(void *), void *argument);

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
