/* What libktable does about its connection, against a server that follows a script. */
#include "base/thread.h"
#include "ktable/ktable.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

enum { HUNG_UP = -1, ID_AT = 2 };

static char folder[] = "/tmp/ktable-test-XXXXXX";
static struct sockaddr_un address = {.sun_family = AF_UNIX};
static int listener;
static struct ktable *client;

/* For each request, the digit that numbers its connection, from 0. A digit that follows x is
 * answered by hanging up; any other by itself, as the result. */
static const char *script;

static void *follow_script(void *unused) {
    int connections[10], accepted = 0;
    for (const char *step = script; *step; step++) {
        bool hang_up = *step == 'x';
        step += hang_up;
        int number = *step - '0';
        if (number == accepted)
            connections[accepted++] = accept(listener, nullptr, nullptr);
        char request[100] = {};
        recv(connections[number], request, sizeof request, 0);
        if (hang_up)
            close(connections[number]);
        else
            send(connections[number], (uint8_t[]){0x94, 1, request[ID_AT], 0xc0, number}, 5, 0);
    }
    return nullptr;
}

static void start(const char *steps) {
    cr_assert(mkdtemp(folder));
    snprintf(address.sun_path, sizeof address.sun_path, "%s/sock", folder);
    listener = socket(AF_UNIX, SOCK_STREAM, 0);
    cr_assert(bind(listener, &address, sizeof address) == 0 && listen(listener, 1) == 0);
    script = steps;
    pthread_detach(thread_start("script", follow_script, nullptr));
    client = ktable_open(address.sun_path);
}

static void finish() {
    ktable_close(client);
    unlink(address.sun_path);
    rmdir(folder);
}

TestSuite(client, .fini = finish);

static int get() {
    struct ktable_row row = ktable_get(client, "t", ktable_text("k"), 0);
    return row.answer == KTABLE_FOUND ? row.value.data[0] : HUNG_UP;
}

Test(client, a_lookup_that_is_hung_up_on_is_sent_once_more) {
    start("0x01x1x2");
    cr_assert_eq(get(), 0);
    cr_assert_eq(get(), 1);
    cr_assert_eq(get(), HUNG_UP);
}

Test(client, a_control_that_may_have_arrived_is_not) {
    start("0x01");
    cr_assert_eq(get(), 0);
    struct ktable_bytes result;
    cr_assert_eq(ktable_call(client, "skip", ktable_text("\x91\xa1s"), &result),
                 KTABLE_UNREACHABLE);
    cr_assert_eq(get(), 1);
}

Test(client, a_forked_child_makes_its_own_connection) {
    start("010");
    cr_assert_eq(get(), 0);
    pid_t child = fork();
    if (child == 0)
        _exit(get());
    int status;
    waitpid(child, &status, 0);
    cr_assert_eq(WEXITSTATUS(status), 1);
    cr_assert_eq(get(), 0);
}

Test(client, a_failed_mget_leaves_no_row_looking_answered) {
    start("0");
    struct ktable_bytes keys[] = {ktable_text("a"), ktable_text("b")};
    struct ktable_row rows[] = {{.answer = KTABLE_NOT_FOUND}, {.answer = KTABLE_FOUND}};
    cr_assert_eq(ktable_mget(client, "t", keys, 2, 0, rows), KTABLE_BAD_REPLY);
    cr_assert(rows[0].answer == KTABLE_ERROR && rows[1].answer == KTABLE_ERROR);
}
