#include "base/clock.h"
#include "base/metrics.h"
#include "client/command/entries.h"
#include "client/command/output.h"

#include <sys/param.h>
#include <unistd.h>

enum { FIRST_PAUSE_MS = 5, LONGEST_PAUSE_MS = 100, BAR_WIDTH = 24, SAY_AFTER_MS = 2000 };

/* What is still being waited for. */
struct holdup {
    char text[1024];
    char kind[256]; /* changes less often than the text: a name and a state, or a code */
    int percent;    /* of a load, or METRIC_UNKNOWN */
    bool server_is_away;
};

/* Whether the entry is in the state wanted. If not, it becomes the holdup. */
static bool has_arrived(const struct entries *entry, const char *wanted, struct holdup *holdup) {
    struct ktable_bytes state = text_field(entry->fields, "state");
    if (wire_is(state, wanted))
        return true;
    struct ktable_bytes reason = text_field(entry->fields, "reason");
    snprintf(holdup->kind, sizeof holdup->kind, "%.*s is %.*s", (int)entry->name.size,
             entry->name.data, (int)state.size, state.data);
    snprintf(holdup->text, sizeof holdup->text, "%s: %.*s", holdup->kind, (int)reason.size,
             reason.data);
    holdup->percent =
        load_percent(wire_figure(entry->fields, "load_size"), wire_figure(entry->fields, "lag"));
    return false;
}

static bool find_entry(struct entries *entries, const char *name) {
    while (entries_next(entries))
        if (wire_is(entries->name, name))
            return true;
    return false;
}

static enum exit_status check_name(struct ktable_bytes status, const char *name,
                                   struct holdup *holdup) {
    struct entries tables = entries_of(status, "tables"), streams = entries_of(status, "streams");
    if (find_entry(&tables, name))
        return has_arrived(&tables, "ready", holdup) ? EXIT_YES : EXIT_NO;
    if (find_entry(&streams, name))
        return has_arrived(&streams, "running", holdup) ? EXIT_YES : EXIT_NO;
    return complain("there is no table or stream %s; `ktable status` lists them", name);
}

/* EXIT_NO means that there is a holdup. */
static enum exit_status check(const struct invocation *invocation, struct holdup *holdup) {
    *holdup = (struct holdup){.percent = METRIC_UNKNOWN};
    struct ktable_bytes status;
    enum ktable_code code = ktable_status(invocation->client, &status);
    holdup->server_is_away = code == KTABLE_UNREACHABLE || code == KTABLE_TIMEOUT;
    if (holdup->server_is_away) {
        snprintf(holdup->kind, sizeof holdup->kind, "%s", ktable_code_name(code));
        snprintf(holdup->text, sizeof holdup->text, "%s", ktable_message(invocation->client));
        return EXIT_NO;
    }
    if (code != KTABLE_OK)
        return complain_of_request(invocation->client, code);

    enum exit_status worst = EXIT_YES;
    for (size_t i = invocation->argument_count; i-- && worst != EXIT_TROUBLE;) {
        enum exit_status one = check_name(status, invocation->arguments[i], holdup);
        if (one > worst)
            worst = one;
    }
    struct entries tables = entries_of(status, "tables");
    while (!invocation->argument_count && entries_next(&tables))
        if (!has_arrived(&tables, "ready", holdup))
            return EXIT_NO;
    return worst;
}

static void draw(const struct holdup *holdup) {
    static const char bar[BAR_WIDTH + 1] = "########################";
    if (holdup->percent == METRIC_UNKNOWN)
        show_progress("%s", holdup->text);
    else
        show_progress("[%-*.*s] %3d%% %s", BAR_WIDTH, BAR_WIDTH * holdup->percent / 100, bar,
                      holdup->percent, holdup->text);
}

static enum exit_status run_wait(const struct invocation *invocation) {
    bool on_terminal = isatty(STDERR_FILENO);
    int64_t start = clock_steady_ms();
    int64_t deadline = invocation->timeout_ms ? start + invocation->timeout_ms : INT64_MAX;
    struct holdup holdup, said = {};
    for (int64_t pause = FIRST_PAUSE_MS;; pause = MIN(2 * pause, LONGEST_PAUSE_MS)) {
        int64_t left = deadline - clock_steady_ms();
        ktable_set_timeout(invocation->client,
                           MAX(LONGEST_PAUSE_MS, MIN(left, KTABLE_DEFAULT_TIMEOUT_MS)));
        enum exit_status status = check(invocation, &holdup);
        erase_progress();
        if (status != EXIT_NO)
            return status;

        int64_t now = clock_steady_ms();
        if (now >= deadline) {
            complain("timed out: %s", holdup.text);
            return holdup.server_is_away ? EXIT_TROUBLE : EXIT_NO;
        }
        if (on_terminal) {
            draw(&holdup);
        } else if (now - start >= SAY_AFTER_MS && strcmp(holdup.kind, said.kind) != 0) {
            complain("waiting: %s", holdup.text);
            said = holdup;
        }
        usleep((useconds_t)(MIN(pause, deadline - now) * 1000));
    }
}

const struct command wait_command = {
    .name = "wait",
    .arguments = "[TABLE|STREAM]...",
    .summary = "Wait until tables are ready.",
    .details =
        "Waits for the server to answer, then for the named tables to be ready and streams\n"
        "to be running; with no name, for every table. A terminal shows the progress. After\n"
        "--timeout the exit status is 1, or 2 if the server is not answering. A name that a\n"
        "table and a stream share means the table.\n",
    .examples = "ktable wait --timeout 2m\n"
                "ktable wait blacklist messages\n",
    .most = ANY_NUMBER,
    .run = run_wait,
};
