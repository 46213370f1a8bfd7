#include "table/table.h"

#include "base/log.h"
#include "base/memory.h"
#include "table/internal.h"
#include "table/rules.h"

#include <stdio.h>
#include <stdlib.h>

char *table_folder(const char *state_dir, const char *name) {
    return text_of("%s/tables/%s", state_dir, name);
}

static void withdraw_generation(struct table *table) {
    generation_release(table->generation);
    table->generation = nullptr;
    manifest_clear(&table->manifest);
}

void table_begin_rebuild(struct table *table, const char *reason) {
    withdraw_generation(table);
    table->confirmed_round = table->awaited.number = 0;
    table->fault.text[0] = '\0';
    table->rebuilds++;
    error_set(&table->rebuild_reason, ERROR_NOT_READY, "%s", reason);
    log_warning(table->subject, "rebuilding: %s", reason);
    table->logged_state = TABLE_REBUILDING;
    if (table->reader)
        reader_wake(table->reader);
    table_announce(table);
}

void table_rebuild(struct table *table) {
    monitor_enter(&table->monitor);
    table_begin_rebuild(table, "an operator asked for it");
    monitor_leave(&table->monitor);
}

bool table_publish(struct table *table, struct generation *generation, struct error *error) {
    struct view *view = generation_view(generation, error);
    struct row row = {};
    bool readable = view && (view_manifest(view)->tally.unreadable_keys == 0 ||
                             view_first_unreadable(view, &row, error));
    if (readable) {
        generation_hold(generation);
        withdraw_generation(table);
        table->generation = generation;
        manifest_copy(&table->manifest, view_manifest(view));
        snprintf(table->first_unreadable, sizeof table->first_unreadable,
                 "one is at partition %d, offset %lld: %.*s", row.partition, (long long)row.offset,
                 (int)row.value.size, row.value.data ? row.value.data : "");
    }
    view_close(view);
    return readable;
}

static bool adopt_stored_rows(struct table *table, struct error *error) {
    struct generation *generation = generation_open(table->folder, error);
    bool adopted = generation && table_publish(table, generation, error) &&
                   rules_same_recipe(&table->manifest, table->options, error);
    generation_release(generation);
    if (adopted || error->code == ERROR_NOT_FOUND)
        return true;
    if (error->code != ERROR_DAMAGED && error->code != ERROR_INVALID)
        return false;
    table_begin_rebuild(table, error->text);
    return true;
}

static void table_free(struct table *table) {
    withdraw_generation(table);
    topic_facts_clear(&table->latest.facts);
    topic_facts_clear(&table->awaited.facts);
    monitor_destroy(&table->monitor);
    free(table->folder);
    free(table->subject);
    free(table);
}

struct table *table_open(const struct table_options *options, const char *state_dir,
                         struct error *error) {
    struct table *table = allocate(1, sizeof *table);
    table->options = options;
    table->subject = text_of("table %s", options->name);
    table->folder = table_folder(state_dir, options->name);
    table->eventfd = -1;
    monitor_init(&table->monitor);
    if (!adopt_stored_rows(table, error)) {
        table_free(table);
        return nullptr;
    }
    /* Being unconfirmed is how every start begins, and no news. */
    if (!table->rebuilds)
        table->logged_state = table->generation ? TABLE_STALE : TABLE_LOADING;
    table->prober = thread_start("table-prober", prober_run, table);
    table->writer = thread_start("table-writer", writer_run, table);
    return table;
}

void table_stop(struct table *table) {
    monitor_enter(&table->monitor);
    table->stopping = true;
    if (table->reader)
        reader_wake(table->reader);
    monitor_notify(&table->monitor);
    monitor_leave(&table->monitor);
}

void table_close(struct table *table) {
    table_stop(table);
    pthread_join(table->writer, nullptr);
    pthread_join(table->prober, nullptr);
    table_free(table);
}

const struct table_options *table_options(const struct table *table) {
    return table->options;
}

const char *table_own_folder(const struct table *table) {
    return table->folder;
}
