#include "reload/interrupt.h"

#include "base/memory.h"

#include <signal.h>

static atomic_bool interrupted;

static void on_signal(int number) {
    interrupted = true;
}

void interrupt_catch() {
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    const struct sigaction catch_once = {.sa_handler = on_signal,
                                         .sa_flags = SA_RESETHAND | SA_RESTART};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        struct sigaction before;
        if (sigaction(numbers[i], nullptr, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(numbers[i], &catch_once, nullptr);
    }
}

const atomic_bool *interrupt_flag() {
    return &interrupted;
}

bool uninterrupted(struct error *error) {
    return !interrupted || fail(error, ERROR_UNAVAILABLE, "interrupted");
}
