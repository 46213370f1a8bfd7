/* The steps by which records get from the topic to a commit, whichever way they are then stored. */
#include "base/clock.h"
#include "base/log.h"
#include "table/rules.h"
#include "table/writer.h"

#include <inttypes.h>
#include <sys/param.h>

enum { DECODE_RETRY_MS = 200, WAIT_SLICE_MS = 1000, READER_PATIENCE_MS = 30000 };

static bool wanted(const struct writer *writer, struct error *error) {
    struct table *table = writer->table;
    const char *damage = table->generation ? generation_damage(table->generation) : NULL;
    if (damage) {
        error_set(error, ERROR_DAMAGED, "its file is damaged: %s", damage);
        table_begin_rebuild(table, error->text);
    }
    return (!table->stopping && table->rebuilds == writer->rebuilds) ||
           fail(error, ERROR_UNAVAILABLE, "interrupted");
}

bool writer_may_go_on(struct writer *writer, struct error *error) {
    monitor_enter(&writer->table->monitor);
    bool going = wanted(writer, error);
    monitor_leave(&writer->table->monitor);
    return going;
}

void writer_pause(struct writer *writer, int64_t pause_ms) {
    int64_t deadline_ms = clock_steady_ms() + pause_ms;
    monitor_enter(&writer->table->monitor);
    while (wanted(writer, &(struct error){0}) &&
           monitor_wait_until(&writer->table->monitor, deadline_ms))
        continue;
    monitor_leave(&writer->table->monitor);
}

bool writer_give_up_rows(struct writer *writer, struct error *why) {
    monitor_enter(&writer->table->monitor);
    if (writer->table->rebuilds == writer->rebuilds)
        table_begin_rebuild(writer->table, why->text);
    monitor_leave(&writer->table->monitor);
    return false;
}

bool writer_await_round(struct writer *writer, uint64_t ticket, struct error *error) {
    struct table *table = writer->table;
    monitor_enter(&table->monitor);
    while (wanted(writer, error) && table->latest.number < ticket)
        monitor_wait_until(&table->monitor, clock_steady_ms() + WAIT_SLICE_MS);
    bool going = wanted(writer, error);
    if (writer->round.number != table->latest.number)
        round_copy(&writer->round, &table->latest);
    writer->confirmed_at_ms =
        MAX(writer->confirmed_at_ms, table->confirmed_round ? table->confirmed.wall_ms : 0);
    monitor_leave(&table->monitor);
    return going;
}

bool writer_fetch(struct writer *writer, int timeout_ms, bool *moved, struct error *error) {
    if (!reader_fetch(writer->reader, writer->batch, timeout_ms, error)) {
        writer->lost_offset = error->code == ERROR_NOT_FOUND;
        error->code = ERROR_UNAVAILABLE;
        return false;
    }
    *moved = batch_size(writer->batch) > 0;
    for (int32_t partition = 0; partition < reader_partition_count(writer->reader); partition++) {
        struct bookmark *bookmark = &writer->manifest.bookmarks[partition];
        int64_t before = bookmark->offset;
        reader_progress(writer->reader, partition, &bookmark->offset, &bookmark->leader_epoch);
        *moved |= bookmark->offset != before;
    }
    /* librdkafka can be left waiting for a leader that is gone, and never say so. */
    bool starved = !*moved && rules_lag(&writer->manifest, &writer->round.facts) > 0;
    writer->starved_ms = starved ? writer->starved_ms + timeout_ms : 0;
    return writer->starved_ms < READER_PATIENCE_MS ||
           fail(error, ERROR_UNAVAILABLE, "the records of topic %s are not arriving",
                writer->manifest.topic);
}

static bool decode_patiently(struct writer *writer, const struct record *record,
                             struct row_change *change, struct error *error) {
    while (!row_decode(writer->decoder, record, change, error)) {
        writer_note_trouble(writer, error);
        writer_pause(writer, DECODE_RETRY_MS);
        if (!writer_may_go_on(writer, error))
            return false;
    }
    return true;
}

void writer_note_trouble(struct writer *writer, const struct error *trouble) {
    monitor_enter(&writer->table->monitor);
    table_note_trouble(writer->table, &writer->table->writer_trouble, trouble);
    monitor_leave(&writer->table->monitor);
}

static void take_note_of(struct writer *writer, const struct record *record,
                         const struct row_change *change) {
    struct manifest *manifest = &writer->manifest;
    struct bookmark *bookmark = &manifest->bookmarks[record->partition];
    bookmark->offset = MAX(bookmark->offset, record->offset + 1);
    manifest->null_keys += !change->key.data;
    if (!change->key.data)
        return;
    manifest->topic_was_filled = true;
    manifest->newest_timestamp = MAX(manifest->newest_timestamp, record->timestamp);
    if (change->row.kind == ROW_BAD)
        log_warning(writer->table->subject,
                    "the %s at partition %d, offset %" PRId64 " cannot be read: %.*s",
                    change->unreadable_key ? "key" : "row", record->partition, record->offset,
                    (int)change->row.value.size, change->row.value.data);
}

bool writer_decode(struct writer *writer, change_sink *sink, void *context, struct error *error) {
    size_t count = batch_size(writer->batch);
    int64_t now_ms = clock_wall_ms();
    for (size_t i = 0; i < count; i++) {
        struct record record;
        struct row_change change;
        thread_give_way();
        batch_record(writer->batch, i, &record);
        if (!decode_patiently(writer, &record, &change, error))
            return false;
        change.read_at_ms = now_ms;
        take_note_of(writer, &record, &change);
        if (change.key.data && !sink(context, &change, error))
            return false;
    }
    batch_empty(writer->batch);
    monitor_enter(&writer->table->monitor);
    writer->table->records_read += (int64_t)count;
    if (count)
        table_note_trouble(writer->table, &writer->table->writer_trouble, NULL);
    monitor_leave(&writer->table->monitor);
    return true;
}

bool writer_deletes_kept(struct writer *writer, struct error *error) {
    return !writer->generation ||
           rules_deletes_kept(writer->table->options, &writer->round.facts,
                              clock_wall_ms() - writer->confirmed_at_ms, error) ||
           writer_give_up_rows(writer, error);
}

bool writer_vouch(struct writer *writer, uint64_t ticket, struct error *error) {
    if (!writer_await_round(writer, ticket, error))
        return false;
    if (!rules_same_log(&writer->manifest, &writer->round.facts, error))
        return writer_give_up_rows(writer, error);
    writer->manifest.confirmed_at_ms =
        writer->generation ? writer->confirmed_at_ms : clock_wall_ms();
    return writer_deletes_kept(writer, error);
}

bool writer_publish(struct writer *writer, struct error *error) {
    struct table *table = writer->table;
    monitor_enter(&table->monitor);
    table->is_new |= !table->generation;
    bool published = wanted(writer, error) && table_publish(table, writer->generation, error);
    if (published) {
        table->fault.text[0] = table->writer_trouble.text[0] = table->progress[0] = '\0';
        table->load_size = 0;
        writer->retry_ms = 0;
        barrier_confirm(table);
        table_announce(table);
    }
    monitor_leave(&table->monitor);
    return published;
}

void writer_take_up(struct writer *writer, struct generation *generation) {
    checker_end(writer->checker);
    generation_release(writer->generation);
    writer->generation = generation;
    writer->checker = generation ? checker_start(writer->table->subject, generation) : NULL;
}

int64_t writer_forget_before_ms(const struct writer *writer) {
    return clock_wall_ms() -
           rules_tombstone_retention_ms(writer->table->options, &writer->round.facts);
}
