#include "base/log.h"

#include "base/clock.h"
#include "base/memory.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static int real_stderr;

static void capture() {
    real_stderr = dup(STDERR_FILENO);
    dup2(memfd_create("log", 0), STDERR_FILENO);
}

static void restore() {
    dup2(real_stderr, STDERR_FILENO);
}

TestSuite(log, .init = capture, .fini = restore);

/* What was written since the last call. */
static const char *written() {
    static char text[65536];
    static off_t seen;
    ssize_t size = pread(STDERR_FILENO, text, sizeof text - 1, seen);
    cr_assert_geq(size, 0);
    seen += size;
    text[size] = '\0';
    return text;
}

static size_t lines_written() {
    size_t count = 0;
    for (const char *at = written(); *at; at++)
        count += *at == '\n';
    return count;
}

#define TIME "2024-05-01T12:30:00.000Z"
#define AWKWARD "a\nb\x1B[2J\xC2\x9B\"\\ \xC3\xA9 \xFF"

Test(log, keeps_an_event_on_one_harmless_line) {
    log_warning("table t", "%s", AWKWARD);
    cr_assert_str_eq(written() + strlen(TIME),
                     " warning table t: a\\nb\\u001b[2J\\u009b\"\\ \xC3\xA9 \xEF\xBF\xBD\n");
}

Test(log, writes_json) {
    log_configure(LEVEL_INFO, LOG_AS_JSON);
    log_error("s", "%s", AWKWARD);
    cr_assert_str_eq(written() + strlen("{\"time\":\"" TIME),
                     "\",\"level\":\"error\",\"subject\":\"s\",\"message\":"
                     "\"a\\nb\\u001b[2J\\u009b\\\"\\\\ \xC3\xA9 \xEF\xBF\xBD\"}\n");
}

Test(log, leaves_out_lower_levels) {
    log_configure(LEVEL_WARNING, LOG_AS_TEXT);
    log_debug("s", "a");
    log_info("s", "b");
    log_warning("s", "c");
    cr_assert_str_eq(written() + strlen(TIME), " warning s: c\n");
}

Test(log, gives_the_journal_a_priority_and_no_time) {
    struct stat stream;
    fstat(STDERR_FILENO, &stream);
    char *name = text_of("%ju:%ju", (uintmax_t)stream.st_dev, (uintmax_t)stream.st_ino);
    setenv("JOURNAL_STREAM", name, 1);
    free(name);
    log_configure(LEVEL_INFO, LOG_AS_TEXT);
    log_error("s", "a");
    cr_assert_str_eq(written(), "<3>error s: a\n");
}

Test(log, holds_repeats_back_and_counts_them) {
    for (int i = 1; i <= 1000; i++)
        log_warning("s", "refused after %d ms", i);
    cr_assert_eq(lines_written(), 5);
    log_warning("s", "something else");
    log_warning("other", "refused after 1 ms");
    log_release(clock_steady_ms());
    cr_assert_eq(lines_written(), 2);

    log_release(clock_steady_ms() + 60000);
    cr_assert_str_eq(written() + strlen(TIME),
                     " warning s: refused after 1000 ms (the last of 995 like it)\n");
    log_warning("s", "refused after 1 ms");
    cr_assert_eq(lines_written(), 1);
}

Test(log, lets_progress_through_while_still_holding_a_flood) {
    for (int i = 0; i < 200; i++) {
        log_info("s", "read %d rows", i);
        log_warning("s", "refused");
    }
    cr_assert_eq(lines_written(), 205);
}
