/* Outputs on their way to the broker, and its answers. */
#include "stream/worker.h"

#include <sys/param.h>

enum {
    FLUSH_SLICE_MS = 1000,
    MOST_QUEUE_HALVINGS = 6,
    NARROWING = 16,       /* of the search for a refused record, at each refusal */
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

/* A broker refuses a whole batch for one record. Sent one by one, that one will show. Transactions
 * are too slow for that, and repeat nothing, so with them the search narrows step by step. */
static void begin_search(struct worker *worker) {
    worker->careful_count = worker->verdicts_since_commit;
    worker->careful_stride =
        worker->stream->options->exactly_once ? MAX(1, worker->careful_count / NARROWING) : 1;
}

bool worker_search_on(struct worker *worker, struct error *error) {
    worker->careful_count--;
    return worker->careful_stride == 1 || worker->verdicts_since_commit < worker->careful_stride ||
           worker_commit(worker, error);
}

bool worker_flush(struct worker *worker, struct error *error) {
    if (!worker->unflushed)
        return true;
    enum delivery delivery = await_answers(worker, error);
    if (delivery == DELIVERY_REFUSED) {
        begin_search(worker);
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
    if (delivery == DELIVERY_REFUSED && worker->careful_count > 0) /* more may follow */
        worker->careful_count = MAX(worker->careful_count, NARROWING);
    *error = refusal;
    return delivery;
}

enum delivery worker_send(struct worker *worker, enum sink sink, const struct record *record,
                          struct error *error) {
    struct record output = *record;
    output.partition = PARTITION_ALL;
    bool one_by_one = worker->careful_count > 0 && worker->careful_stride == 1;
    if (one_by_one || might_be_refused(&worker->sinks[sink], &output))
        return send_alone(worker, sink, &output, error);
    enum delivery delivery = producer_send(worker->producer, sink, &output, error);
    /* An earlier record's refusal breaks its transaction, and only the answers say so. */
    if (delivery == DELIVERY_BROKEN)
        worker_flush(worker, error);
    return delivery;
}
