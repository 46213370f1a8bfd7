#include "kafka/errand.h"

#include <criterion/criterion.h>
#include <semaphore.h>

static sem_t may_return;
static sem_t tidied;

static void set_up() {
    sem_init(&may_return, 0, 0);
    sem_init(&tidied, 0, 0);
}

static void call(void *count) {
    sem_wait(&may_return);
    ++*(int *)count;
}

static void tidy(void *count) {
    *(int *)count *= 10;
    sem_post(&tidied);
}

TestSuite(errand, .init = set_up, .timeout = 60);

Test(errand, a_call_that_returns_is_simply_done) {
    int count = 0;
    sem_post(&may_return);
    cr_assert_null(errand_run(call, &count, 60000));
    cr_assert_eq(count, 1);
}

Test(errand, a_stuck_call_is_left_behind_and_tidied_only_after_it_returns) {
    static int count;
    struct errand *errand = errand_run(call, &count, 1);
    cr_assert_not_null(errand);
    errand_leave(errand, tidy, &count);
    sem_post(&may_return);
    sem_wait(&tidied);
    cr_assert_eq(count, 10);
}
