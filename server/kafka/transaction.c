#include "kafka/transaction.h"

#include "kafka/group.h"

enum { CALL_MS = 10000 };

bool transaction_init(struct transaction *transaction, rd_kafka_t *handle, struct error *error) {
    *transaction = (struct transaction){.handle = handle};
    return client_succeeded(rd_kafka_init_transactions(handle, CALL_MS), error);
}

bool transaction_begin(struct transaction *transaction, struct error *error) {
    if (!transaction->open)
        transaction->open =
            client_succeeded(rd_kafka_begin_transaction(transaction->handle), error);
    return transaction->open;
}

static void send_offsets(void *argument) {
    struct transaction *transaction = argument;
    rd_kafka_error_t *outcome = rd_kafka_send_offsets_to_transaction(
        transaction->handle, transaction->offsets, transaction->member, CALL_MS);
    transaction->offsets_added = client_succeeded(outcome, &transaction->offsets_error);
    rd_kafka_consumer_group_metadata_destroy(transaction->member);
    rd_kafka_topic_partition_list_destroy(transaction->offsets);
}

/* When the group's coordinator dies, librdkafka 2.14 can lose this request, time-out and all. */
static bool add_offsets(struct transaction *transaction, struct consumer *consumer,
                        const struct commit *commits, size_t count, struct error *error) {
    transaction->offsets = list_of_commits(commits, count);
    transaction->member = rd_kafka_consumer_group_metadata(consumer->client->handle);
    transaction->stuck = errand_run(send_offsets, transaction, CALL_MS + KAFKA_REQUEST_MS);
    if (transaction->stuck) {
        transaction->open = false; /* only the id's next holder can abort it now */
        return fail(error, ERROR_UNAVAILABLE, "the group's coordinator did not answer");
    }
    if (!transaction->offsets_added)
        *error = transaction->offsets_error;
    return transaction->offsets_added;
}

bool transaction_commit(struct transaction *transaction, struct consumer *consumer,
                        const struct commit *commits, size_t count, struct error *error) {
    if (!transaction_begin(transaction, error) ||
        (count > 0 && !add_offsets(transaction, consumer, commits, count, error)) ||
        !client_succeeded(rd_kafka_commit_transaction(transaction->handle, CALL_MS), error))
        return false;
    transaction->open = false;
    return true;
}

bool transaction_abort(struct transaction *transaction, struct error *error) {
    transaction->open = false;
    return client_succeeded(rd_kafka_abort_transaction(transaction->handle, KAFKA_REQUEST_MS),
                            error);
}
