/* Outputs on their way to the broker, and its answers. */
#include "stream/worker.h"

#include <sys/param.h>

enum {
    FLUSH_SLICE_MS = 1000,
    MOST_QUEUE_HALVINGS = 6,
    BATCH_OVERHEAD = 200, /* of a batch with one record, and of each header, at most */
    HEADER_OVERHEAD = 10,
};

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
        worker_count_verdicts(worker);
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
    struct record output = *record;
    output.partition = PARTITION_ALL;
    if (worker->careful_count > 0 || might_be_refused(&worker->sinks[sink], &output))
        return send_alone(worker, sink, &output, error);
    return producer_send(worker->producer, sink, &output, error);
}
