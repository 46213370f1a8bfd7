/* ktabled verify: reads snapshots and stored tables from end to end, and changes none. */
#include "base/iso8601.h"
#include "commands/command.h"
#include "commands/input.h"
#include "commands/state_lock.h"
#include "reload/compare.h"
#include "reload/interrupt.h"
#include "snapshot/snapshot.h"
#include "table/rules.h"
#include "value/json_writer.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* What is being verified. */
struct subject {
    const char *name;
    const struct manifest *manifest;
    struct entry_source entries;
    const struct table_options *table; /* whose topic it is compared with, or null */
};

static void print_number(const char *name, int64_t number) {
    printf("  %-16s %" PRId64 "\n", name, number);
}

static void print_text(const char *name, struct slice text) {
    printf("  %-16s %.*s\n", name, (int)text.size, text.data ? text.data : "");
}

static void print_manifest(const struct manifest *manifest) {
    size_t cluster_size = strcspn(manifest->identity, "/");
    const char *topic_id = manifest->identity + cluster_size;
    struct buffer text = {};
    struct spelling room;
    print_number("format version", STORE_FORMAT_VERSION);
    print_text("cluster", (struct slice){manifest->identity, cluster_size});
    print_text("topic", slice_of(manifest->topic));
    print_text("topic id", slice_of(topic_id + (*topic_id == '/')));
    for (int32_t partition = 0; partition < manifest->partition_count; partition++)
        buffer_printf(&text, "%s%d:%" PRId64, partition ? " " : "", partition,
                      manifest->bookmarks[partition].offset);
    print_text("offsets", buffer_slice(&text));
    text.size = 0;
    json_write_text(&text, slice_of(manifest->signature));
    print_text("formats", buffer_slice(&text));
    print_text("last confirmed", iso8601_spell(manifest->confirmed_at_ms, &room));
    print_number("rows", manifest->tally.rows);
    print_number("bad rows", manifest->tally.bad_rows);
    print_number("unreadable keys", manifest->tally.unreadable_keys);
    print_number("split keys", manifest->tally.split_keys);
    buffer_free(&text);
}

static bool read_to_the_end(struct entry_source entries, struct error *error) {
    for (struct entry entry; entries.next(entries.context, &entry, error);)
        if (!entry.key.data)
            return true;
    return false;
}

static bool examine(const struct subject *subject, struct error *error) {
    struct comparison keys = {};
    if (!(subject->table ? compare_with_topic(subject->table, subject->manifest, subject->entries,
                                              &keys, error)
                         : read_to_the_end(subject->entries, error)))
        return false;
    printf("%s: %s\n", subject->name, keys.different ? "whole, but not its topic's rows" : "ok");
    print_manifest(subject->manifest);
    if (subject->table)
        printf("  %-16s %" PRId64 " equal, %" PRId64 " written since, %" PRId64 " expired, %" PRId64
               " different\n",
               "in the topic", keys.equal, keys.newer, keys.expired, keys.different);
    return keys.different == 0 ||
           fail(error, ERROR_DAMAGED,
                "it differs from topic %s in %" PRId64 " of its keys; one is at partition %d, "
                "offset %" PRId64,
                subject->manifest->topic, keys.different, keys.first_different.partition,
                keys.first_different.offset);
}

static bool verify_stored(const char *state_dir, const struct table_options *table, bool compared,
                          struct error *error) {
    char *folder = table_folder(state_dir, table->name);
    int lock = -1;
    if (access(folder, F_OK) == 0)
        lock = state_lock(state_dir, error);
    else
        error_set(error, ERROR_NOT_FOUND, "cannot find its rows in %s: %m", folder);
    struct generation *generation = lock >= 0 ? generation_open(folder, error) : nullptr;
    struct view_entries stored = {.view =
                                      generation ? generation_view(generation, error) : nullptr};
    bool sound = stored.view &&
                 examine(&(struct subject){table->name, view_manifest(stored.view),
                                           entries_of_view(&stored), compared ? table : nullptr},
                         error);
    view_close(stored.view);
    generation_release(generation);
    if (lock >= 0)
        close(lock);
    free(folder);
    return sound || fail_within(error, "table %s", table->name);
}

/* Of several tables on the topic, one with the same formats. */
static const struct table_options *table_of(const struct config *config,
                                            const struct manifest *manifest, struct error *error) {
    for (size_t i = 0; i < config->table_count; i++)
        if (rules_same_recipe(manifest, &config->tables[i], error))
            return &config->tables[i];
    error_set(error, ERROR_NOT_FOUND, "no table reads topic %s with the snapshot's formats",
              manifest->topic);
    return nullptr;
}

static bool verify_snapshot(const struct config *config, const char *path, bool compared,
                            struct error *error) {
    struct input input;
    if (!input_open(&input, path, error))
        return false;
    struct snapshot *snapshot = snapshot_open(input.file, SLICE(""), error);
    bool sound = false;
    if (snapshot) {
        struct subject subject = {input.name, snapshot_manifest(snapshot),
                                  .entries = snapshot_entries(snapshot)};
        subject.table = compared ? table_of(config, subject.manifest, error) : nullptr;
        sound = (!compared || subject.table) && examine(&subject, error);
    }
    snapshot_close(snapshot);
    input_close(&input);
    return sound || fail_within(error, "%s", input.name);
}

static bool verify_one(const struct config *config, const char *name, bool compared,
                       struct error *error) {
    const struct table_options *table = config ? config_table(config, name, error) : nullptr;
    if (table)
        return verify_stored(config->server.state_dir, table, compared, error);
    if (config && !strchr(name, '/') && strcmp(name, "-") != 0 && access(name, F_OK) != 0)
        return fail_within(error, "there is no file %s", name);
    return verify_snapshot(config, name, compared, error);
}

static bool verify(const struct invocation *invocation, struct error *error) {
    const struct config *config = invocation->config;
    bool compared = invocation_option(invocation, "topic") != nullptr;
    bool all = invocation->operand_count == 0;
    if (!config && compared)
        return fail(error, ERROR_USAGE, "--topic needs the configuration file, with -c FILE");
    if (!config && all)
        return fail(error, ERROR_USAGE, "name a snapshot, or a configuration file with -c FILE");
    if (compared)
        interrupt_catch();
    size_t count = all ? config->table_count : invocation->operand_count;
    size_t failures = 0;
    for (size_t i = 0; i < count; i++) {
        if (verify_one(config, all ? config->tables[i].name : invocation->operands[i], compared,
                       error))
            continue;
        if (count == 1)
            return false;
        fprintf(stderr, "ktabled: %s\n", error->text);
        failures++;
    }
    return failures == 0 || fail(error, ERROR_DAMAGED, "%zu of %zu failed", failures, count);
}

const struct command command_verify = {
    .name = "verify",
    .summary = "Check snapshots, or the tables of a stopped server.",
    .operands = "[TABLE|SNAPSHOT]...",
    .max_operands = SIZE_MAX,
    .options =
        (const struct command_option[]){
            {"topic", nullptr, "Also read the topic, and compare every row with it."},
            {},
        },
    .config_optional = true,
    .scope = CONFIG_BESIDE,
    .run = verify,
};
