/* Records fetched from the topic and decoded, whichever way they are then stored. */
#include "base/clock.h"
#include "base/log.h"
#include "table/writer.h"

#include <inttypes.h>
#include <sys/param.h>

enum { DECODE_RETRY_MS = 200, READER_PATIENCE_SECONDS = 30, RECORDS_AHEAD = 4 };

static struct supply look_at_partition(void *context, size_t partition) {
    const struct writer *writer = context;
    return reader_supply(writer->reader, (int32_t)partition,
                         writer->round.facts.ranges[partition].end);
}

static bool check_supply(struct writer *writer, struct error *error) {
    int32_t count =
        MIN(writer->round.facts.partition_count, reader_partition_count(writer->reader));
    struct supplier reader = {look_at_partition, writer, (size_t)count, READER_PATIENCE_SECONDS};
    return patience_lasts(&writer->patience, clock_steady_ms(), &reader) ||
           fail(error, ERROR_UNAVAILABLE, "the records of topic %s are not arriving",
                writer->manifest.topic);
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
    return check_supply(writer, error);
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

static void take_note_of(struct writer *writer, const struct record *record,
                         const struct row_change *change) {
    struct manifest *manifest = &writer->manifest;
    manifest->null_keys += !change->key.data;
    if (!change->key.data)
        return;
    manifest->topic_was_filled = true;
    /* One record dated years ahead would otherwise hide every missing load. */
    manifest->newest_timestamp =
        MAX(manifest->newest_timestamp, MIN(record->timestamp, change->read_at_ms));
    if (change->row.kind == ROW_BAD)
        log_warning(writer->table->subject,
                    "the %s at partition %d, offset %" PRId64 " cannot be read: %.*s",
                    change->unreadable_key ? "key" : "row", record->partition, record->offset,
                    SLICE_ARGS(change->row.value));
    else if (change->unreadable_key)
        log_warning(writer->table->subject,
                    "the delete at partition %d, offset %" PRId64
                    " has a key that cannot be read, so it removes only a record with those bytes",
                    record->partition, record->offset);
}

bool writer_decode(struct writer *writer, change_sink *sink, void *context, struct error *error) {
    size_t count = batch_size(writer->batch);
    int64_t now_ms = clock_wall_ms();
    for (size_t i = 0; i < count; i++) {
        struct record record;
        struct row_change change;
        thread_give_way();
        batch_prefetch(writer->batch, i + RECORDS_AHEAD);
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
        table_note_trouble(writer->table, &writer->table->writer_trouble, nullptr);
    monitor_leave(&writer->table->monitor);
    return true;
}
