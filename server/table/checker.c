#include "table/checker.h"

#include "base/log.h"
#include "base/memory.h"
#include "base/thread.h"

#include <stdlib.h>

struct checker {
    const char *subject;
    struct generation *generation;
    atomic_bool cancelled;
    pthread_t thread;
};

static void *check(void *argument) {
    struct checker *checker = argument;
    struct error error;
    thread_set_pace(PACE_BULK);
    if (generation_check(checker->generation, &checker->cancelled, &error))
        log_debug(checker->subject, "its file is sound");
    else if (error.code == ERROR_SYSTEM)
        log_warning(checker->subject, "cannot check its file: %s", error.text);
    generation_release(checker->generation);
    return nullptr;
}

struct checker *checker_start(const char *subject, struct generation *generation) {
    struct checker *checker = allocate(1, sizeof *checker);
    checker->subject = subject;
    checker->generation = generation_hold(generation);
    checker->thread = thread_start("table-checker", check, checker);
    return checker;
}

void checker_end(struct checker *checker) {
    if (!checker)
        return;
    checker->cancelled = true;
    pthread_join(checker->thread, nullptr);
    free(checker);
}
