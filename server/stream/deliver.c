/* Outputs on their way to the broker, and the commits that follow them. */
#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "stream/worker.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
    FLUSH_SLICE_MS = 1000,
    MOST_QUEUE_HALVINGS = 6,
    /* By default, commits come this often, or more rarely if they would take a tenth of the time.
     */
    LEAST_COMMIT_GAP_MS = 100,
    LONGEST_COMMIT_GAP_MS = 1000,
    COMMIT_COST_RATIO = 10,
    BATCH_OVERHEAD = 200, /* of a batch with one record, and of each header, at most */
    HEADER_OVERHEAD = 10,
};

static void count_verdicts(struct worker *worker) {
    struct stream *stream = worker->stream;
    monitor_enter(&stream->monitor);
#define ADD(field, kind, family, help) stream->totals.field += worker->uncounted.field;
    STREAM_METRICS(ADD)
    for (size_t step = 0; step < pipeline_step_count(stream->options->pipeline); step++) {
        stream->unknowns[step] += worker->uncounted_unknowns[step];
        worker->uncounted_unknowns[step] = 0;
    }
    monitor_leave(&stream->monitor);
    worker->uncounted = (struct stream_figures){0};
}

/* What a slow sink cannot take before the time-outs would be sent again for ever. So each slice of
 * waiting halves the queue, and each flush that needs less than one doubles it. */
static enum delivery await_answers(struct worker *worker, struct error *error) {
    enum delivery delivery;
    int slices = 0;
    while ((delivery = producer_flush(worker->producer, FLUSH_SLICE_MS, error)) ==
           DELIVERY_PENDING) {
        error_set(&worker->waiting_for, ERROR_UNAVAILABLE,
                  "the brokers have not acknowledged its output");
        worker_report(worker);
        slices++;
    }
    int change = slices == 0 && delivery == DELIVERY_DONE ? -1 : slices;
    worker->queue_halvings = MAX(0, MIN(MOST_QUEUE_HALVINGS, worker->queue_halvings + change));
    producer_narrow_queue(worker->producer, worker->queue_halvings);
    return delivery;
}

bool worker_flush(struct worker *worker, struct error *error) {
    if (!worker->unflushed)
        return true;
    enum delivery delivery = await_answers(worker, error);
    if (delivery == DELIVERY_REFUSED) {
        /* A broker refuses a whole batch for one record. Sent one by one, that one will show. */
        worker->careful_count = worker->verdicts_since_commit;
        return fail_within(error, "looking for the one message that cannot be written");
    }
    if (delivery != DELIVERY_DONE)
        return false;
    worker->unflushed = false;
    if (!worker->stream->options->exactly_once)
        count_verdicts(worker);
    return true;
}

static bool commit_offsets(struct worker *worker, struct error *error) {
    struct commit *commits = allocate(worker->claim_count, sizeof *commits);
    size_t count = 0;
    for (const struct claim *claim = worker->claims; claim < worker->claims + worker->claim_count;
         claim++)
        if (claim->next.offset != claim->committed)
            commits[count++] =
                (struct commit){claim->next, worker->sources[claim->source].identity};
    bool committed =
        worker->stream->options->exactly_once
            ? producer_commit(worker->producer, worker->consumer, commits, count, error)
            : consumer_commit(worker->consumer, commits, count, error);
    free(commits);
    return committed;
}

bool worker_commit(struct worker *worker, struct error *error) {
    const struct stream_options *options = worker->stream->options;
    if (worker->verdicts_since_commit == 0)
        return true;
    int64_t began_ms = clock_steady_ms();
    if (!worker_flush(worker, error))
        return false;
    bool committed = commit_offsets(worker, error);
    int64_t now_ms = clock_steady_ms();
    int64_t gap_ms = MIN(LONGEST_COMMIT_GAP_MS,
                         MAX(LEAST_COMMIT_GAP_MS, COMMIT_COST_RATIO * (now_ms - began_ms)));
    worker->commit_due_ms =
        now_ms + (options->commit_interval_ms ? options->commit_interval_ms : gap_ms);
    if (!committed && !options->exactly_once) {
        /* The outputs are delivered. At worst they will be again, if no later commit succeeds. */
        log_warning(worker->stream->subject, "cannot commit for group %s: %s", options->group,
                    error->text);
        return true;
    }
    if (!committed)
        return false;
    for (size_t i = 0; i < worker->claim_count; i++)
        worker->claims[i].committed = worker->claims[i].next.offset;
    worker->verdicts_since_commit = worker->retry_ms = 0;
    count_verdicts(worker);
    return true;
}

static bool might_be_refused(const struct topic_settings *sink, const struct record *record) {
    size_t size = BATCH_OVERHEAD + record->key.size + record->value.size;
    for (size_t i = 0; i < record->header_count; i++)
        size += HEADER_OVERHEAD + record->headers[i].name.size + record->headers[i].value.size;
    return (int64_t)size > sink->max_message_bytes ||
           (!record->key.data && sink->known && sink->compacted);
}

/* With nothing else under way, a refusal is this record's own and takes no other with it. */
static enum delivery send_alone(struct worker *worker, enum sink sink, const struct record *record,
                                struct error *error) {
    if (!(worker->stream->options->exactly_once ? worker_commit : worker_flush)(worker, error))
        return DELIVERY_BROKEN;
    if (worker->careful_count > 0)
        worker->commit_due_ms = 0; /* or the next refusal would go back over all this again */
    enum delivery delivery = producer_send(worker->producer, sink, record, error);
    if (delivery == DELIVERY_DONE)
        delivery = await_answers(worker, error);
    struct error refusal = *error;
    if (delivery == DELIVERY_REFUSED && !producer_abort(worker->producer, error))
        return DELIVERY_BROKEN;
    *error = refusal;
    return delivery;
}

enum delivery worker_send(struct worker *worker, enum sink sink, const struct record *record,
                          struct error *error) {
    if (worker->careful_count > 0 || might_be_refused(&worker->sinks[sink], record))
        return send_alone(worker, sink, record, error);
    return producer_send(worker->producer, sink, record, error);
}
