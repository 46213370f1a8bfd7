/* What a table says of itself, and the views that its state allows. */
#include "base/clock.h"
#include "base/log.h"
#include "table/internal.h"
#include "table/rules.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <sys/param.h>

const char *table_state_name(enum table_state state) {
    static const char *const names[] = {"loading", "ready", "stale", "rebuilding", "failed"};
    return names[state];
}

static const char *hindrance(const struct table *table, const char *otherwise) {
    if (table->probe_trouble.text[0])
        return table->probe_trouble.text;
    if (table->writer_trouble.text[0])
        return table->writer_trouble.text;
    return table->progress[0] ? table->progress : otherwise;
}

static int64_t confirmed_age_ms(const struct table *table) {
    return clock_steady_ms() - table->confirmed.steady_ms;
}

static enum table_state state_without_rows(const struct table *table, struct error *why) {
    error_set(why, ERROR_NOT_READY, "%s", hindrance(table, "asking Kafka about its topic"));
    if (!table->rebuild_reason.text[0])
        return TABLE_LOADING;
    error_prefix(why, "%s", table->rebuild_reason.text);
    return TABLE_REBUILDING;
}

static enum table_state state_by_age(const struct table *table, struct error *why) {
    if (table->confirmed_round && confirmed_age_ms(table) <= table->options->max_staleness_ms)
        return TABLE_READY;
    error_set(why, ERROR_STALE, "%s", hindrance(table, "catching up with its topic"));
    if (table->confirmed_round)
        error_prefix(why, "not confirmed for %" PRId64 " s", confirmed_age_ms(table) / 1000);
    else
        error_prefix(why, "not confirmed yet");
    /* Rows that were only just built have never been good, so they are not stale either. */
    return table->confirmed_round || !table->is_new ? TABLE_STALE : state_without_rows(table, why);
}

static enum table_state state_with(const struct table *table, const struct manifest *manifest,
                                   struct error *why) {
    if (table->fault.text[0]) {
        error_set(why, ERROR_NOT_READY, "%s", table->fault.text);
        return TABLE_FAILED;
    }
    if (!table->generation)
        return state_without_rows(table, why);
    const char *damage = generation_damage(table->generation);
    if (damage) {
        error_set(why, ERROR_NOT_READY, "its file is damaged: %s", damage);
        return TABLE_REBUILDING;
    }
    enum table_state fitness = rules_fitness(manifest, table->options, why);
    if (manifest->tally.unreadable_keys > 0) {
        struct error count = *why;
        error_set(why, ERROR_NOT_READY, "%s; %s", count.text, table->first_unreadable);
    }
    return fitness == TABLE_READY ? state_by_age(table, why) : fitness;
}

enum table_state table_state_now(const struct table *table, struct error *why) {
    return state_with(table, &table->manifest, why);
}

void table_announce(struct table *table) {
    struct error why;
    enum table_state state = table_state_now(table, &why);
    if (state != table->logged_state && state == TABLE_READY)
        log_info(table->subject, "ready with %" PRId64 " rows", table->manifest.tally.rows);
    else if (state != table->logged_state)
        log_event(state == TABLE_FAILED ? LEVEL_ERROR : LEVEL_WARNING, table->subject, "%s: %s",
                  table_state_name(state), why.text);
    table->logged_state = state;

    if (table->eventfd >= 0)
        eventfd_write(table->eventfd, 1);
    table->eventfd = -1;
    monitor_notify(&table->monitor);
}

void table_note_trouble(struct table *table, struct error *kept, const struct error *trouble) {
    if (trouble && strcmp(kept->text, trouble->text) != 0)
        log_warning(table->subject, "%s", trouble->text);
    if (trouble)
        *kept = *trouble;
    else
        kept->text[0] = '\0';
}

static struct table_figures figures_of(const struct table *table) {
    const struct manifest *manifest = &table->manifest;
    bool has_timestamp = table->generation && manifest->newest_timestamp > 0;
    int64_t newest_age_ms = clock_wall_ms() - manifest->newest_timestamp;
    int64_t lag = table->generation && table->latest.number
                      ? rules_lag(manifest, &table->latest.facts)
                      : METRIC_UNKNOWN;
    return (struct table_figures){
        .rows = manifest->tally.rows,
        .bad_rows = manifest->tally.bad_rows,
        .unreadable_keys = manifest->tally.unreadable_keys,
        .split_keys = manifest->tally.split_keys,
        .null_keys = manifest->null_keys,
        .records_read = table->records_read,
        .lag = table->load_size ? table->load_lag : lag,
        .load_size = table->load_size,
        .newest_row_age_ms = has_timestamp ? MAX(0, newest_age_ms) : METRIC_UNKNOWN,
        .confirmed_age_ms = table->confirmed_round ? confirmed_age_ms(table) : METRIC_UNKNOWN,
        .rebuilds = table->rebuilds,
        .file_bytes = table->generation ? generation_file_bytes(table->generation) : 0,
    };
}

void table_status(struct table *table, struct table_status *status) {
    struct error why;
    monitor_enter(&table->monitor);
    status->state = table_state_now(table, &why);
    if (status->state == TABLE_READY && table->rebuild_reason.text[0])
        error_set(&why, ERROR_NOT_READY, "up to date; last rebuilt because %s",
                  table->rebuild_reason.text);
    else if (status->state == TABLE_READY)
        error_set(&why, ERROR_NOT_READY, "up to date");
    status->figures = figures_of(table);
    status->supplied_ms = table->reader ? reader_supplied_ms(table->reader) : 0;
    monitor_leave(&table->monitor);
    memcpy(status->reason, why.text, sizeof status->reason);
}

/* The view's own manifest is judged, since it may be of a commit that is not published yet. */
static bool fresh_enough(const struct table *table, const struct view *view,
                         struct freshness freshness, struct error *error) {
    enum table_state state =
        state_with(table, view ? view_manifest(view) : &table->manifest, error);
    if (state != TABLE_READY && !(state == TABLE_STALE && freshness.accept_stale))
        return fail_within(error, "table %s is %s", table->options->name, table_state_name(state));
    if (table->confirmed_round < freshness.ticket ||
        (freshness.max_age_ms && confirmed_age_ms(table) > freshness.max_age_ms))
        return fail(error, ERROR_NOT_READY, "table %s is not confirmed yet: %s",
                    table->options->name, hindrance(table, "catching up with its topic"));
    return true;
}

struct view *table_view(struct table *table, struct freshness freshness, struct error *error) {
    monitor_enter(&table->monitor);
    struct view *view = table->generation ? generation_view(table->generation, error) : nullptr;
    bool unreadable = table->generation && !view && !generation_damage(table->generation);
    if (unreadable || !fresh_enough(table, view, freshness, error)) {
        view_close(view);
        view = nullptr;
    }
    monitor_leave(&table->monitor);
    return view;
}

struct view *table_view_as_is(struct table *table, uint64_t ticket, struct error *error) {
    monitor_enter(&table->monitor);
    struct view *view = nullptr;
    if (table->generation && table->confirmed_round >= ticket)
        view = generation_view(table->generation, error);
    else
        error_set(error, ERROR_NOT_READY, "table %s is not confirmed yet", table->options->name);
    monitor_leave(&table->monitor);
    return view;
}
