#include "commands/stop_signals.h"

#include "base/log.h"
#include "base/thread.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

static sigset_t signals;
static int stopping = -1;
static struct error failure;
static atomic_bool failed;

/* Exiting at any moment is safe: a stream commits only what was delivered, and a table's rows and
 * offsets are committed together. */
static void *watch(void *unused) {
    int number;
    sigwait(&signals, &number);
    eventfd_write(stopping, 1);

    const struct timespec patience = {LIMIT_STOP_MS / 1000, LIMIT_STOP_MS % 1000 * 1000000L};
    do
        number = sigtimedwait(&signals, nullptr, &patience);
    while (number < 0 && errno == EINTR);
    if (number > 0)
        _exit(128 + number);
    if (failed) {
        log_error("server", "%s", failure.text);
        _exit(EXIT_FAILURE);
    }
    log_warning("server", "stopped without waiting any longer for Kafka; messages that were not "
                          "committed will be read again");
    _exit(EXIT_SUCCESS);
}

int stop_signals_watch(struct error *error) {
    stopping = eventfd(0, EFD_CLOEXEC);
    if (stopping < 0) {
        error_set(error, ERROR_SYSTEM, "cannot watch for signals: %m");
        return -1;
    }
    signals = thread_stop_signals();
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    pthread_detach(thread_start("signals", watch, nullptr));
    return stopping;
}

void stop_signals_give_up(const struct error *cause) {
    failure = *cause;
    failed = true;
    kill(getpid(), SIGTERM);
}
