/* A batch on its way through the barrier and the pipeline, and what each verdict leads to. */
#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "stream/worker.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

/* How it went with one message. */
enum step {
    STEP_DONE,
    STEP_LATER, /* it has no verdict yet, and neither do those after it */
    STEP_BROKEN,
};

static bool find_row(void *context, size_t table, struct slice key, struct row *row,
                     struct error *error) {
    struct worker *worker = context;
    return view_get(worker->views[table], key, row, error);
}

static struct view *fresh_view(struct worker *worker, size_t index, uint64_t *ticket, int wait_ms) {
    struct table *table = worker->stream->tables[index];
    struct error *why = &worker->hindrance;
    if (*ticket == 0) {
        struct freshness recent = {.max_age_ms = worker->stream->options->freshness_ms};
        struct view *view = recent.max_age_ms ? table_view(table, recent, why) : nullptr;
        if (view)
            return view;
        *ticket = table_barrier_ticket(table);
    }
    int64_t began_us = clock_steady_us();
    table_barrier_wait(table, *ticket, wait_ms);
    worker->uncounted.barrier_wait_us += clock_steady_us() - began_us;
    return table_view(table, (struct freshness){.ticket = *ticket}, why);
}

/* The headers are those of Kafka Streams' own dead letters. */
static enum delivery send_dead_letter(struct worker *worker, const struct record *record,
                                      const struct error *cause, struct error *error) {
    char partition[16];
    char offset[24];
    snprintf(partition, sizeof partition, "%d", record->partition);
    snprintf(offset, sizeof offset, "%" PRId64, record->offset);
    const struct header added[] = {
        {SLICE("__streams.errors.exception"), SLICE("ktabled.MessageError")},
        {SLICE("__streams.errors.message"), slice_of(cause->text)},
        {SLICE("__streams.errors.stacktrace"), slice_of(worker->stream->subject)},
        {SLICE("__streams.errors.topic"), slice_of(record->topic)},
        {SLICE("__streams.errors.partition"), slice_of(partition)},
        {SLICE("__streams.errors.offset"), slice_of(offset)},
    };
    struct buffer headers = {};
    buffer_append(&headers, record->headers, record->header_count * sizeof *added);
    buffer_append(&headers, added, sizeof added);
    struct record letter = *record;
    letter.headers = (const struct header *)headers.data;
    letter.header_count += COUNT_OF(added);
    enum delivery delivery = worker_send(worker, SINK_DEAD_LETTER, &letter, error);
    buffer_free(&headers);
    return delivery;
}

static enum step step_after(struct worker *worker, enum delivery delivery, int64_t *counter) {
    if (delivery == DELIVERY_PENDING)
        error_set(&worker->hindrance, ERROR_UNAVAILABLE, "the brokers are slow to take its output");
    *counter += delivery == DELIVERY_DONE;
    return delivery == DELIVERY_DONE      ? STEP_DONE
           : delivery == DELIVERY_PENDING ? STEP_LATER
                                          : STEP_BROKEN;
}

static enum step skip_or_stop(struct worker *worker, struct position at, struct error cause,
                              struct error *error) {
    struct stream *stream = worker->stream;
    error_prefix(&cause, "topic %s, partition %d, offset %" PRId64, at.topic, at.partition,
                 at.offset);
    if (stream_skips(stream, at)) {
        log_warning(stream->subject, "skipped, as an operator asked: %s", cause.text);
        worker->uncounted.skipped++;
        return STEP_DONE;
    }
    if (!worker_commit(worker, error))
        return STEP_BROKEN;
    stream_fail(stream, at, &cause);
    worker->hindrance = cause;
    return STEP_LATER;
}

struct message {
    struct batch *batch;
    size_t index;
    struct record record;
    struct claim *claim;
};

static bool add_headers(struct message *message, struct error *error) {
    return batch_add_headers(message->batch, message->index, &message->record, error);
}

static enum step handle_failure(struct worker *worker, struct message *message, struct error cause,
                                struct error *error) {
    const struct record *record = &message->record;
    if (worker->stream->options->dead_letter) {
        add_headers(message, error); /* unreadable ones are the very cause, or can be spared */
        enum delivery delivery = send_dead_letter(worker, record, &cause, error);
        if (delivery != DELIVERY_REFUSED)
            return step_after(worker, delivery, &worker->uncounted.dead_lettered);
        error_prefix(error, "%s; it cannot be dead-lettered either", cause.text);
        cause = *error;
    }
    struct position at = {message->claim->next.topic, record->partition, record->offset};
    return skip_or_stop(worker, at, cause, error);
}

static enum step send_on(struct worker *worker, struct message *message, enum sink sink,
                         const struct record *record, int64_t *counter, struct error *error) {
    enum delivery delivery = worker_send(worker, sink, record, error);
    return delivery == DELIVERY_REFUSED ? handle_failure(worker, message, *error, error)
                                        : step_after(worker, delivery, counter);
}

static enum step handle_drop(struct worker *worker, struct message *message, struct error *error) {
    if (!worker->stream->options->dropped_to)
        return step_after(worker, DELIVERY_DONE, &worker->uncounted.dropped);
    if (!add_headers(message, error))
        return handle_failure(worker, message, *error, error);
    return send_on(worker, message, SINK_DROPPED, &message->record, &worker->uncounted.dropped,
                   error);
}

static enum step handle(struct worker *worker, struct message *message, struct error *error) {
    if (pipeline_reads_headers(worker->stream->options->pipeline) && !add_headers(message, error))
        return handle_failure(worker, message, *error, error);
    const struct verdict *verdict =
        pipeline_run(worker->runner, &message->record, &(struct row_source){find_row, worker});
    switch (verdict->outcome) {
    case OUTCOME_PASS:
        return send_on(worker, message, SINK_OUTPUT, &verdict->output, &worker->uncounted.out,
                       error);
    case OUTCOME_FILTERED:
        if (verdict->unknown_step >= 0)
            worker->uncounted_unknowns[verdict->unknown_step]++;
        return step_after(worker, DELIVERY_DONE, &worker->uncounted.filtered);
    case OUTCOME_DROPPED:
        return handle_drop(worker, message, error);
    case OUTCOME_FAILED:
        return handle_failure(worker, message, verdict->cause, error);
    case OUTCOME_LATER:
        break;
    }
    worker->hindrance = verdict->cause;
    return STEP_LATER;
}

/* Most streams join on the key. For the others, expecting it is only wasted. */
static void look_ahead(struct worker *worker, const struct batch *batch, size_t index) {
    batch_prefetch(batch, index + LIMIT_EXPECTED_KEYS);
    if (index % LIMIT_EXPECTED_KEYS != 0 || worker->stream->table_count == 0)
        return;
    struct slice keys[LIMIT_EXPECTED_KEYS];
    size_t count = MIN(COUNT_OF(keys), batch_size(batch) - index);
    for (size_t i = 0; i < count; i++)
        keys[i] = batch_key(batch, index + i);
    view_expect(worker->views[0], keys, count);
}

static enum step handle_all(struct worker *worker, struct pending *pending, struct error *error) {
    struct message message = {.batch = pending->batch};
    /* New orders are not kept waiting by a batch that is being sent one message at a time. */
    for (; pending->done < batch_size(pending->batch) &&
           worker->stream->orders == worker->orders_followed;
         pending->done++) {
        const struct record *record = &message.record;
        const char *last_topic = record->topic;
        message.index = pending->done;
        look_ahead(worker, message.batch, message.index);
        batch_record(message.batch, message.index, &message.record);
        if (!message.claim || record->topic != last_topic ||
            record->partition != message.claim->next.partition)
            message.claim = worker_find_claim(worker, record->topic, record->partition);
        if (!message.claim || record->offset < message.claim->next.offset)
            continue;

        enum step step = handle(worker, &message, error);
        if (step != STEP_DONE)
            return step;
        message.claim->next.offset = record->offset + 1;
        worker->uncounted.in++;
        worker->verdicts_since_commit++;
        worker->unflushed = true;
        if (worker->careful_count > 0 && !worker_search_on(worker, error))
            return STEP_BROKEN;
    }
    return STEP_DONE;
}

bool worker_process(struct worker *worker, struct pending *pending, int wait_ms,
                    struct error *error) {
    size_t table_count = worker->stream->table_count;
    size_t open = 0;
    while (open < table_count &&
           (worker->views[open] = fresh_view(worker, open, &pending->tickets[open], wait_ms)))
        open++;
    enum step step = open == table_count ? handle_all(worker, pending, error) : STEP_LATER;
    while (open > 0)
        view_close(worker->views[--open]);
    return step != STEP_BROKEN && (producer_serve(worker->producer) || worker_flush(worker, error));
}
