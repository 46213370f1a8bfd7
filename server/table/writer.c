#include "table/writer.h"

#include "base/clock.h"
#include "base/memory.h"
#include "store/folders.h"
#include "table/rules.h"

#include <sys/param.h>

enum {
    /* Passing a transaction marker wakes nobody, so a writer that is behind looks often. */
    BEHIND_WAIT_MS = 2,
    IDLE_WAIT_MS = 100,
    LEAST_RETRY_MS = 20,
    LONGEST_RETRY_MS = 2000,
    /* Changing a row in place costs about as much as merging this many. */
    MERGE_ADVANTAGE = 25,
    LEAST_MERGE = 5 * LIMIT_BATCH_RECORDS,
};

/* Goes back to what the table has published, or to nothing if it is to be built. */
static uint64_t return_to_last_commit(struct writer *writer) {
    struct table *table = writer->table;
    monitor_enter(&table->monitor);
    writer->lost_offset &= writer->rebuilds == table->rebuilds;
    writer->rebuilds = table->rebuilds;
    bool kept = writer->generation == table->generation;
    struct generation *generation =
        !kept && table->generation ? generation_hold(table->generation) : nullptr;
    uint64_t ticket = table->survey_wanted = barrier_want_round(table);
    monitor_leave(&table->monitor);
    if (!kept)
        writer_take_up(writer, generation);
    return ticket;
}

static bool start_afresh(struct writer *writer, struct error *error) {
    const struct table_options *options = writer->table->options;
    const struct topic_facts *facts = &writer->round.facts;
    struct manifest *manifest = &writer->manifest;
    manifest_clear(manifest);
    manifest->topic = text_of("%s", options->topic);
    manifest->identity = text_of("%s", facts->identity);
    manifest->signature = text_of("%s", row_format_signature(options->format));
    manifest->deletes_kept_ms = rules_deletes_kept_ms(facts);
    manifest_widen(manifest, facts->partition_count);
    for (int32_t partition = 0; partition < facts->partition_count; partition++) {
        manifest->bookmarks[partition].offset = facts->ranges[partition].start;
        manifest->topic_was_filled |= facts->ranges[partition].start > 0;
    }
    writer->confirmed_at_ms = 0;
    return generations_remove(writer->table->folder, error);
}

static bool resume(struct writer *writer, struct error *error) {
    const struct topic_facts *facts = &writer->round.facts;
    if (!generation_manifest(writer->generation, &writer->manifest, error))
        return false;
    writer->confirmed_at_ms = MAX(writer->confirmed_at_ms, writer->manifest.confirmed_at_ms);

    if (!rules_same_log(&writer->manifest, facts, error))
        return writer_give_up_rows(writer, error);
    if (!rules_nothing_expired(&writer->manifest, facts, error))
        return false;
    if (writer->lost_offset) {
        error_set(error, ERROR_INVALID,
                  "topic %s was truncated: it no longer has the records last read",
                  writer->manifest.topic);
        return writer_give_up_rows(writer, error);
    }
    bool behind = rules_lag(&writer->manifest, facts) > 0;
    return generations_tidy(writer->table->folder, error) &&
           (behind ? writer_deletes_kept(writer, error) : writer_publish(writer, error));
}

static void set_reader(struct writer *writer, struct reader *reader) {
    monitor_enter(&writer->table->monitor);
    writer->table->reader = reader;
    monitor_leave(&writer->table->monitor);
    batch_empty(writer->batch);
    reader_close(writer->reader);
    writer->reader = reader;
}

static bool read_every_partition(struct writer *writer, struct error *error) {
    const struct table *table = writer->table;
    if (!writer->reader)
        set_reader(writer, reader_open(table->subject, &table->options->kafka,
                                       table->options->topic, error));
    if (!writer->reader)
        return false;
    /* A broker that lags can name fewer partitions than another already has. */
    manifest_widen(&writer->manifest, MAX(writer->round.facts.partition_count,
                                          reader_partition_count(writer->reader)));
    for (int32_t next;
         (next = reader_partition_count(writer->reader)) < writer->manifest.partition_count;) {
        struct bookmark bookmark = writer->manifest.bookmarks[next];
        if (!reader_add_partition(writer->reader, bookmark.offset, bookmark.leader_epoch, error)) {
            error->code = ERROR_UNAVAILABLE;
            return fail_within(error, "cannot read topic %s", writer->manifest.topic);
        }
    }
    return true;
}

static bool apply_in_place(void *update, const struct row_change *change, struct error *error) {
    return update_apply(update, change, error);
}

static bool commit_batch(struct writer *writer, struct error *error) {
    uint64_t ticket = table_barrier_ticket(writer->table);
    struct update *update = update_begin(writer->generation, &writer->manifest, error);
    if (!update || !writer_decode(writer, apply_in_place, update, error) ||
        !writer_vouch(writer, ticket, error)) {
        update_abort(update);
        return false;
    }
    writer->changed_ms = clock_steady_ms();
    return update_commit(update, error) && writer_publish(writer, error);
}

/* With a reader of its own, since librdkafka's threads take the pace of whoever starts them. */
static bool load_in_bulk(void *argument, struct error *error) {
    struct writer *writer = argument;
    set_reader(writer, nullptr);
    bool loaded = read_every_partition(writer, error) && writer_load(writer, error);
    set_reader(writer, nullptr);
    return loaded;
}

static bool take_a_step(struct writer *writer, struct error *error) {
    int64_t lag = rules_lag(&writer->manifest, &writer->round.facts);
    if (!writer->generation ||
        lag > LEAST_MERGE + writer->manifest.tally.entries / MERGE_ADVANTAGE ||
        (lag > 0 && generation_nearly_full(writer->generation)))
        return thread_call_in_bulk("table-loader", load_in_bulk, writer, error);
    bool fetched = false;
    return read_every_partition(writer, error) &&
           writer_fetch(writer, lag > 0 ? BEHIND_WAIT_MS : IDLE_WAIT_MS, &fetched, error) &&
           (!fetched || commit_batch(writer, error)) && writer_upkeep(writer, error);
}

/* Returns only with a failure or an interruption. */
static void run_session(struct writer *writer, struct error *error) {
    if (!writer_await_round(writer, return_to_last_commit(writer), error) ||
        !(writer->generation ? resume : start_afresh)(writer, error))
        return;
    writer->lost_offset = false;
    while (take_a_step(writer, error) && writer_await_round(writer, 0, error))
        continue;
}

/* The disk and lost records make the table fail. Anything else passes, or makes it stale. */
static void report_failure(struct writer *writer, const struct error *error) {
    struct table *table = writer->table;
    monitor_enter(&table->monitor);
    table->progress[0] = '\0';
    table->load_size = 0;
    if (error->code == ERROR_SYSTEM || error->code == ERROR_NOT_FOUND)
        table->fault = *error;
    else
        table_note_trouble(table, &table->writer_trouble, error);
    table_announce(table);
    monitor_leave(&table->monitor);
    writer->retry_ms = MIN(LONGEST_RETRY_MS, 2 * writer->retry_ms + LEAST_RETRY_MS);
    writer_pause(writer, writer->retry_ms);
}

static bool is_stopping(struct table *table) {
    monitor_enter(&table->monitor);
    bool stopping = table->stopping;
    monitor_leave(&table->monitor);
    return stopping;
}

void *writer_run(void *argument) {
    struct table *table = argument;
    struct writer writer = {table, row_decoder_new(table->options->format), .batch = batch_new()};
    while (!is_stopping(table)) {
        struct error error;
        run_session(&writer, &error);
        set_reader(&writer, nullptr);
        if (writer_may_go_on(&writer, &(struct error){}))
            report_failure(&writer, &error);
    }
    if (writer.generation)
        writer_store_confirmation(&writer, &(struct error){});
    writer_take_up(&writer, nullptr);
    buffer_free(&writer.sweep_place);
    patience_free(&writer.patience);
    topic_facts_clear(&writer.round.facts);
    manifest_clear(&writer.manifest);
    batch_free(writer.batch);
    row_decoder_free(writer.decoder);
    return nullptr;
}
