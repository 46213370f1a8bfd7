/* ktabled sync and ktabled prune, which change a table's topic and never its state folder. */
#include "base/clock.h"
#include "base/duration.h"
#include "base/memory.h"
#include "base/utf8.h"
#include "commands/command.h"
#include "commands/input.h"
#include "config/values.h"
#include "reload/interrupt.h"
#include "reload/members.h"
#include "reload/prune.h"
#include "reload/sync.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* clang-format off */
#define CAUTION_OPTIONS \
    {"dry-run", nullptr, "Print the counts, and write nothing."}, \
    {"force", nullptr, "Allow removing over a fifth of the rows, and the like."}
/* clang-format on */

static struct caution caution_of(const struct invocation *invocation) {
    return (struct caution){.dry_run = invocation_option(invocation, "dry-run") != nullptr,
                            .force = invocation_option(invocation, "force") != nullptr};
}

static void end_report(struct caution caution, const struct error *objection) {
    puts(caution.dry_run ? " (dry run: nothing was written)" : "");
    if (objection->text[0] && !caution.force)
        printf("%s; it needs --force\n", objection->text);
}

static void find_read_fields(const struct config *config, const char *table,
                             struct read_fields *fields) {
    for (size_t stream = 0; stream < config->stream_count; stream++) {
        const struct pipeline *pipeline = config->streams[stream].pipeline;
        const struct row_read *read;
        for (size_t i = 0; (read = pipeline_row_read(pipeline, i)); i++)
            if (strcmp(pipeline_table_name(pipeline, read->table), table) == 0)
                read_fields_add(fields, read->path);
    }
}

static struct collect collect_from(const char *text) {
    const char *as = strcasestr(text, " as ");
    struct slice column = text_trim((struct slice){text, as ? (size_t)(as - text) : strlen(text)});
    return (struct collect){column, as ? text_trim(slice_of(as + strlen(" as "))) : column};
}

static bool check_collects(const struct collect *collects, size_t count, struct error *error) {
    for (size_t i = 0; i < count; i++) {
        if (!collects[i].column.size || !collects[i].name.size || !utf8_is_valid(collects[i].name))
            return fail(error, ERROR_USAGE, "--collect takes COLUMN, or COLUMN as NAME");
        for (size_t j = 0; j < i; j++)
            if (names_alike(collects[i].name, collects[j].name))
                return fail(error, ERROR_USAGE, "--collect makes the field %.*s twice",
                            SLICE_ARGS(collects[i].name));
    }
    return true;
}

/* There is room for one for each option. */
static size_t read_collects(struct settings options, struct collect *collects) {
    size_t count = 0;
    for (size_t i = 0; i < options.count; i++) {
        if (strcmp(options.items[i].name, "collect") == 0)
            collects[count++] = collect_from(options.items[i].text);
        else if (strcmp(options.items[i].name, "as") == 0)
            collects[count - 1].name = slice_of(options.items[i].text);
    }
    return count;
}

static void report_sync(const struct sync_options *options, const struct sync_outcome *outcome) {
    printf("%s: %" PRId64 " added, %" PRId64 " changed, %" PRId64 " deleted, %" PRId64 " unchanged",
           options->table->name, outcome->added, outcome->changed, outcome->deleted,
           outcome->unchanged);
    if (outcome->left_alone)
        printf(", %" PRId64 " left alone because the snapshot has a bad row", outcome->left_alone);
    end_report(options->caution, &outcome->objection);
}

static bool run_sync(const struct invocation *invocation, struct error *error) {
    const struct table_options *table =
        config_table(invocation->config, invocation->operands[0], error);
    struct input input;
    if (!table || !input_open(&input, invocation->operands[1], error))
        return false;
    struct read_fields read_fields = {};
    find_read_fields(invocation->config, table->name, &read_fields);
    struct collect *collects = allocate(invocation->options.count, sizeof *collects);
    struct export_options export = {invocation_option(invocation, "key"), collects,
                                    read_collects(invocation->options, collects)};
    struct sync_options options = {table,      &read_fields, input.name,
                                   input.file, export,       caution_of(invocation)};
    struct sync_outcome outcome;
    interrupt_catch();
    bool synced = check_collects(collects, export.collect_count, error) &&
                  sync_table(&options, &outcome, error);
    if (synced)
        report_sync(&options, &outcome);
    free(collects);
    read_fields_free(&read_fields);
    input_close(&input);
    return synced;
}

const struct command command_sync = {
    .name = "sync",
    .summary = "Make a table's topic equal to a full export, or to a snapshot.",
    .operands = "TABLE EXPORT",
    .min_operands = 2,
    .max_operands = 2,
    .options =
        (const struct command_option[]){
            {"key", "COLUMN", "The column that holds the key; by default, key."},
            {"collect", "COLUMN as NAME", "Join each key's distinct values with commas."},
            CAUTION_OPTIONS,
            {},
        },
    .scope = CONFIG_BESIDE,
    .run = run_sync,
};

static bool read_cut_off(const struct invocation *invocation, int64_t *before_ms,
                         struct error *error) {
    const char *text = invocation_option(invocation, "older-than");
    int64_t age_ms;
    struct error cause;
    if (!duration_parse(text, &age_ms, &cause))
        return fail(error, ERROR_USAGE, "--older-than: %s", cause.text);
    *before_ms = clock_wall_ms() - age_ms;
    return *before_ms > 0 || fail(error, ERROR_USAGE, "--older-than reaches back before 1970");
}

static bool run_prune(const struct invocation *invocation, struct error *error) {
    struct prune_options options = {
        config_table(invocation->config, invocation->operands[0], error),
        .caution = caution_of(invocation)};
    if (!options.table || !read_cut_off(invocation, &options.before_ms, error))
        return false;
    struct prune_outcome outcome;
    interrupt_catch();
    if (!prune_table(&options, &outcome, error))
        return outcome.deleted
                   ? fail_within(error, "stopped after deleting %" PRId64 " rows", outcome.deleted)
                   : false;
    int64_t deleted = options.caution.dry_run ? outcome.old : outcome.deleted;
    printf("%s: %" PRId64 " deleted, %" PRId64 " kept", options.table->name, deleted,
           outcome.rows - deleted);
    if (outcome.spared)
        printf(", %" PRId64 " of them because they were rewritten meanwhile", outcome.spared);
    end_report(options.caution, &outcome.objection);
    return true;
}

const struct command command_prune = {
    .name = "prune",
    .summary = "Delete the rows that recent loads did not rewrite.",
    .operands = "TABLE",
    .min_operands = 1,
    .max_operands = 1,
    .options =
        (const struct command_option[]){
            {"older-than", "DURATION", "The age at which a row goes, such as 36h."},
            CAUTION_OPTIONS,
            {},
        },
    .required_options = 1,
    .scope = CONFIG_BESIDE,
    .run = run_prune,
};
