/* ktabled restore: makes a snapshot the next generation of a stopped server's table. */
#include "base/clock.h"
#include "base/iso8601.h"
#include "commands/command.h"
#include "commands/input.h"
#include "commands/state_lock.h"
#include "snapshot/snapshot.h"
#include "table/rules.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

struct progress {
    const char *table;
    int64_t total_bytes;
    int shown_percent;
};

static bool show_progress(void *context, int64_t bytes_written, struct error *error) {
    struct progress *progress = context;
    int percent = (int)(100 * bytes_written / progress->total_bytes);
    if (percent != progress->shown_percent)
        fprintf(stderr, "\rrestoring %s: %d%%", progress->table, percent);
    progress->shown_percent = percent;
    return true;
}

static bool check_present_file(const char *folder, struct error *error) {
    struct generation *generation = generation_open(folder, error);
    generation_release(generation);
    return generation || error->code != ERROR_UNSUPPORTED;
}

static bool build(const char *folder, const char *table, struct snapshot *snapshot,
                  struct error *error) {
    struct manifest manifest = {};
    manifest_copy(&manifest, snapshot_manifest(snapshot));
    struct progress progress = {table, manifest.tally.bytes, -1};
    bool on_terminal = isatty(STDERR_FILENO);
    struct build_plan plan = {snapshot_entries(snapshot), &manifest, INT64_MIN,
                              on_terminal ? show_progress : nullptr, &progress};
    struct builder *builder = builder_new(folder, 0, error);
    bool built = builder && builder_finish(builder, &plan, error);
    if (progress.shown_percent >= 0)
        fputs("\r\033[K", stderr);
    builder_free(builder);
    manifest_clear(&manifest);
    return built;
}

static bool install(const char *state_dir, const struct table_options *table,
                    struct snapshot *snapshot, struct error *error) {
    const struct manifest *manifest = snapshot_manifest(snapshot);
    if (!rules_same_recipe(manifest, table, error))
        return fail_within(error, "the snapshot does not suit table %s", table->name);
    int lock = state_lock(state_dir, error);
    if (lock < 0)
        return false;
    char *folder = table_folder(state_dir, table->name);
    bool installed =
        check_present_file(folder, error) && build(folder, table->name, snapshot, error);
    free(folder);
    close(lock);
    struct spelling room;
    struct slice confirmed = iso8601_spell(manifest->confirmed_at_ms, &room);
    if (installed)
        printf("%s: restored %" PRId64 " rows, as of %.*s; the server will catch up from there\n",
               table->name, manifest->tally.rows, SLICE_ARGS(confirmed));
    return installed;
}

static bool restore(const struct invocation *invocation, struct error *error) {
    const struct config *config = invocation->config;
    const struct table_options *table = config_table(config, invocation->operands[0], error);
    struct input input;
    if (!table || !input_open(&input, invocation->operands[1], error))
        return false;
    struct snapshot *snapshot = snapshot_open(input.file, SLICE(""), error);
    bool restored = snapshot && install(config->server.state_dir, table, snapshot, error);
    snapshot_close(snapshot);
    input_close(&input);
    return restored || fail_within(error, "cannot restore %s", input.name);
}

const struct command command_restore = {
    .name = "restore",
    .summary = "Install a snapshot as a stopped server's table.",
    .operands = "TABLE SNAPSHOT",
    .min_operands = 2,
    .max_operands = 2,
    .run = restore,
};
