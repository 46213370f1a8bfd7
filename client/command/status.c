#include "base/memory.h"
#include "client/command/entries.h"
#include "client/command/output.h"

#include <inttypes.h>
#include <sys/param.h>

enum { MOST_COLUMNS = 8, CELL_BYTES = 32 };

struct column {
    const char *title, *field;
    bool is_age;
};

struct section {
    const char *kind, *title;
    struct column columns[MOST_COLUMNS]; /* the figures; one without a title ends them */
};

static const struct section sections[] = {
    {"tables",
     "TABLE",
     {{"ROWS", "rows", false},
      {"BAD", "bad_rows", false},
      {"LAG", "lag", false},
      {"NEWEST", "newest_row_age_ms", true},
      {"CONFIRMED", "confirmed_age_ms", true}}},
    {"streams",
     "STREAM",
     {{"IN", "in", false},
      {"OUT", "out", false},
      {"FILTERED", "filtered", false},
      {"DROPPED", "dropped", false},
      {"DEAD", "dead_lettered", false},
      {"LAG", "lag", false}}},
};

static int spell_age(char *cell, int64_t milliseconds) {
    int64_t seconds = milliseconds / 1000, minutes = seconds / 60, hours = minutes / 60;
    return hours >= 48     ? snprintf(cell, CELL_BYTES, "%" PRId64 "d ago", hours / 24)
           : minutes >= 60 ? snprintf(cell, CELL_BYTES, "%" PRId64 "h ago", hours)
           : seconds >= 60 ? snprintf(cell, CELL_BYTES, "%" PRId64 "m ago", minutes)
                           : snprintf(cell, CELL_BYTES, "%" PRId64 "s ago", seconds);
}

/* Returns its width. */
static int spell_figure(char *cell, const struct column *column, struct wire_reader fields) {
    int64_t figure = wire_figure(fields, column->field);
    return figure < 0       ? snprintf(cell, CELL_BYTES, "-")
           : column->is_age ? spell_age(cell, figure)
                            : snprintf(cell, CELL_BYTES, "%" PRId64, figure);
}

struct widths {
    int name, state, figures[MOST_COLUMNS];
};

static struct widths measure(const struct section *section, struct entries entries) {
    struct widths widths = {(int)strlen(section->title), (int)strlen("STATE"), {}};
    for (size_t i = 0; section->columns[i].title; i++)
        widths.figures[i] = (int)strlen(section->columns[i].title);
    while (entries_next(&entries)) {
        widths.name = MAX(widths.name, (int)entries.name.size);
        widths.state = MAX(widths.state, (int)text_field(entries.fields, "state").size);
        char cell[CELL_BYTES];
        for (size_t i = 0; section->columns[i].title; i++)
            widths.figures[i] =
                MAX(widths.figures[i], spell_figure(cell, &section->columns[i], entries.fields));
    }
    return widths;
}

static void print_padded(struct ktable_bytes text, int width) {
    print_safely(stdout, text);
    printf("%*s", width - (int)text.size, "");
}

static void print_section(const struct section *section, struct entries entries) {
    struct widths widths = measure(section, entries);
    printf("%-*s  %-*s", widths.name, section->title, widths.state, "STATE");
    for (size_t i = 0; section->columns[i].title; i++)
        printf("  %*s", widths.figures[i], section->columns[i].title);
    puts("  REASON");

    while (entries_next(&entries)) {
        print_padded(entries.name, widths.name + 2);
        print_padded(text_field(entries.fields, "state"), widths.state);
        char cell[CELL_BYTES];
        for (size_t i = 0; section->columns[i].title; i++) {
            spell_figure(cell, &section->columns[i], entries.fields);
            printf("  %*s", widths.figures[i], cell);
        }
        fputs("  ", stdout);
        print_safely(stdout, text_field(entries.fields, "reason"));
        putchar('\n');
    }
}

static enum exit_status run_status(const struct invocation *invocation) {
    struct ktable_bytes status;
    enum ktable_code code = ktable_status(invocation->client, &status);
    if (code != KTABLE_OK)
        return complain_of_request(invocation->client, code);
    if (option_text(invocation, OPTION_JSON))
        return print_json(status);

    const char *gap = "";
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        struct entries entries = entries_of(status, sections[i].kind);
        if (!entries.left)
            continue;
        fputs(gap, stdout);
        print_section(&sections[i], entries);
        gap = "\n";
    }
    return EXIT_YES;
}

const struct command status_command = {
    .name = "status",
    .arguments = "",
    .summary = "Show the state of every table and stream.",
    .details =
        "NEWEST is the age of a table's newest row, and CONFIRMED the time since it was last\n"
        "known to equal its topic. A stream's counts are since the server started. --json\n"
        "gives every figure.\n",
    .examples = "ktable status\n"
                "ktable status --json | jq .tables.blacklist.rows\n",
    .options = TAKES(JSON),
    .timeout_ms = KTABLE_DEFAULT_TIMEOUT_MS,
    .run = run_status,
};
