/* What the writer does between records: it notes confirmations, forgets old deletes, rewrites a
 * file that has grown loose, and keeps its shortcuts fit for use. None of it changes a row, so
 * after a failure, which ends the session like any other, it is put off for a while. */
#include "base/clock.h"
#include "table/rules.h"
#include "table/writer.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
    CONFIRMATION_NOTE_MS = 60 * 1000,
    QUIET_MS = 1000,
    RETRY_MS = 60 * 1000,
    CHECKED_ENTRIES_PER_MS = 100, /* on average: a small share of one core */
    REWRITE_REST = 10,            /* times as long as it took */
};
constexpr double LOOSE_RATIO = 1.5;

static bool commit_unless_idle(struct writer *writer, struct update *update, bool changed,
                               struct error *error) {
    if (changed)
        return update_commit(update, error) && writer_publish(writer, error);
    update_abort(update);
    return true;
}

static bool store_manifest(struct writer *writer, struct error *error) {
    writer->manifest.confirmed_at_ms = writer->confirmed_at_ms;
    struct update *update = update_begin(writer->generation, &writer->manifest, error);
    return update && update_commit(update, error);
}

bool writer_store_confirmation(struct writer *writer, struct error *error) {
    if (!generation_manifest(writer->generation, &writer->manifest, error))
        return false;
    if (writer->manifest.confirmed_at_ms >= writer->confirmed_at_ms)
        return true;
    return store_manifest(writer, error);
}

static bool forget_some_deletes(struct writer *writer, int64_t retention_ms, struct error *error) {
    int64_t entries = writer->manifest.tally.entries;
    struct update *update = update_begin(writer->generation, &writer->manifest, error);
    if (!update)
        return false;
    bool swept =
        update_forget_deletes(update, writer_forget_before_ms(writer), &writer->sweep_place, error);
    if (writer->sweep_place.size == 0)
        writer->sweep_due_ms =
            clock_steady_ms() + MIN(retention_ms, DEFAULT_TOMBSTONE_RETENTION_MS) / 4;
    return commit_unless_idle(writer, update, swept && writer->manifest.tally.entries != entries,
                              error) &&
           swept;
}

/* Streams would have to wait for the rewrite, so any new record calls it off. */
static bool while_quiet(void *context, int64_t bytes_written, struct error *error) {
    struct writer *writer = context;
    return writer_await_round(writer, 0, error) &&
           (rules_lag(&writer->manifest, &writer->round.facts) == 0 ||
            fail(error, ERROR_NOT_READY, "records arrived"));
}

static bool rewrite(void *argument, struct error *error) {
    struct writer *writer = argument;
    int64_t began_ms = clock_steady_ms();
    struct builder *builder = builder_new(writer->table->folder, 0, error);
    bool rewritten =
        builder &&
        writer_merge(writer, builder,
                     (struct build_plan){.carry_on = while_quiet, .context = writer}, error);
    builder_free(builder);
    writer->rewrite_due_ms = clock_steady_ms() + REWRITE_REST * (clock_steady_ms() - began_ms);
    return rewritten || error->code == ERROR_NOT_READY;
}

static bool has_grown_loose(const struct writer *writer) {
    double packed_bytes = MAX(writer->packed_ratio, 1.0) * (double)writer->manifest.tally.bytes;
    /* The ratio is not known after a restart, and large rows can take twice their size. */
    packed_bytes = MAX(packed_bytes, (double)generation_unshared_bytes(writer->generation));
    return (double)generation_file_bytes(writer->generation) >
           LOOSE_RATIO * packed_bytes + FILE_SLACK_BYTES;
}

static void check_again(struct writer *writer, int64_t now_ms) {
    writer_take_up(writer, generation_hold(writer->generation));
    writer->check_due_ms =
        now_ms + QUIET_MS + writer->manifest.tally.entries / CHECKED_ENTRIES_PER_MS;
}

static bool do_what_is_due(struct writer *writer, int64_t now_ms, struct error *error) {
    const struct tally *tally = &writer->manifest.tally;
    int64_t retention_ms =
        rules_tombstone_retention_ms(writer->table->options, &writer->round.facts);
    if (rules_retention_has_changed(&writer->manifest, &writer->round.facts)) {
        writer->manifest.deletes_kept_ms = rules_deletes_kept_ms(&writer->round.facts);
        return store_manifest(writer, error);
    }
    if (llabs(writer->confirmed_at_ms - writer->manifest.confirmed_at_ms) >
        MIN(CONFIRMATION_NOTE_MS, retention_ms / 4))
        return store_manifest(writer, error);
    if (now_ms >= MAX(writer->rewrite_due_ms, writer->changed_ms + QUIET_MS) &&
        has_grown_loose(writer))
        return thread_call_in_bulk("table-loader", rewrite, writer, error);
    if (now_ms >= writer->sweep_due_ms && tally->entries > tally->rows + tally->unreadable_keys)
        return forget_some_deletes(writer, retention_ms, error);
    if (now_ms >= writer->check_due_ms &&
        generation_wants_check(writer->generation, now_ms >= writer->changed_ms + QUIET_MS))
        check_again(writer, now_ms);
    return true;
}

bool writer_upkeep(struct writer *writer, struct error *error) {
    generation_keep_up(writer->generation);
    int64_t now_ms = clock_steady_ms();
    if (now_ms < writer->upkeep_due_ms || do_what_is_due(writer, now_ms, error))
        return true;
    writer->upkeep_due_ms = now_ms + RETRY_MS;
    error->code = ERROR_UNAVAILABLE;
    return fail_within(error, "cannot tidy its file");
}

int64_t writer_forget_before_ms(const struct writer *writer) {
    return clock_wall_ms() -
           rules_tombstone_retention_ms(writer->table->options, &writer->round.facts);
}
