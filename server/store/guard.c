#include "store/guard.h"

#include "base/memory.h"

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>

static const int fault_signals[] = {SIGBUS, SIGSEGV, SIGFPE};
static struct sigaction earlier_actions[NSIG];
static thread_local sigjmp_buf *volatile landing;

void guard_abandon() {
    if (landing)
        siglongjmp(*landing, 1);
}

static void on_fault(int signal_number, siginfo_t *details, void *context) {
    bool sent_by_a_process = details->si_code <= 0;
    if (!sent_by_a_process)
        guard_abandon();
    /* Not ours. A real fault happens again on return, and meets the earlier action. */
    sigaction(signal_number, &earlier_actions[signal_number], nullptr);
    if (sent_by_a_process)
        raise(signal_number);
}

static void install_handlers() {
    /* SA_NODEFER leaves the mask alone, so that landing needs no system call to restore it. */
    struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_NODEFER};
    for (size_t i = 0; i < COUNT_OF(fault_signals); i++)
        sigaction(fault_signals[i], &action, &earlier_actions[fault_signals[i]]);
}

bool guard_call(void (*call)(void *), void *argument) {
    static pthread_once_t installed = PTHREAD_ONCE_INIT;
    pthread_once(&installed, install_handlers);

    sigjmp_buf *const outer = landing;
    sigjmp_buf here;
    if (sigsetjmp(here, 0)) {
        landing = outer;
        return false;
    }
    landing = &here;
    call(argument);
    landing = outer;
    return true;
}
