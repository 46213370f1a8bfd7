#include "reload/tail.h"

#include "base/clock.h"
#include "reload/interrupt.h"
#include "table/rules.h"

/* Passing a transaction marker wakes nobody, so it looks often. */
enum { FETCH_WAIT_MS = 2 };

static bool read_every_partition(struct tail *tail, struct error *error) {
    const struct topic *topic = tail->topic;
    if (!tail->batch) {
        tail->batch = batch_new();
        tail->reader = reader_open_uncommitted(topic->subject, &topic->table->kafka,
                                               topic->table->topic, error);
    }
    for (int32_t next;
         tail->reader && (next = tail->read.partition_count) < topic->facts.partition_count;) {
        manifest_widen(&tail->read, next + 1);
        tail->read.bookmarks[next].offset = topic->facts.ranges[next].start;
        if (!reader_add_partition(tail->reader, topic->facts.ranges[next].start, EPOCH_NONE, error))
            return false;
    }
    return tail->reader != nullptr;
}

static bool read_batch(struct tail *tail, record_visitor *visit, void *context,
                       struct error *error) {
    if (!reader_fetch(tail->reader, tail->batch, FETCH_WAIT_MS, error))
        return false;
    for (size_t i = 0; i < batch_size(tail->batch); i++) {
        struct record record;
        batch_record(tail->batch, i, &record);
        if (!visit(context, &record, error))
            return false;
    }
    for (int32_t partition = 0; partition < tail->read.partition_count; partition++) {
        struct bookmark *bookmark = &tail->read.bookmarks[partition];
        reader_progress(tail->reader, partition, &bookmark->offset, &bookmark->leader_epoch);
    }
    return true;
}

bool tail_read(struct tail *tail, record_visitor *visit, void *context, struct error *error) {
    if (!read_every_partition(tail, error))
        return false;
    int64_t advanced_ms = 0;
    for (int64_t lag, before = 0; (lag = rules_lag(&tail->read, &tail->topic->facts)) > 0;
         before = lag) {
        if (lag != before)
            advanced_ms = clock_steady_ms();
        if (clock_steady_ms() - advanced_ms > LIMIT_STALL_MS)
            return fail(error, ERROR_UNAVAILABLE,
                        "cannot read topic %s: no broker answered in time",
                        tail->topic->table->topic);
        if (!uninterrupted(error) || !read_batch(tail, visit, context, error))
            return false;
    }
    return true;
}

void tail_close(struct tail *tail) {
    if (tail->batch)
        batch_free(tail->batch);
    reader_close(tail->reader);
    manifest_clear(&tail->read);
}
