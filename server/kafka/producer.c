#include "kafka/producer.h"

#include "base/memory.h"
#include "kafka/requests.h"
#include "kafka/transaction.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

enum {
    QUEUE_BYTES = 8 * MIB, /* beyond it, sending waits for the broker */
    RECORD_OVERHEAD = 200, /* librdkafka's own, for each queued record */
    FULL_WAIT_MS = 100,
    TRANSACTION_SLACK_MS = 10000,
    /* librdkafka can lose track of a broker and then neither deliver nor give up. */
    SILENCE_MS = 35000,
    SILENCE_IN_TRANSACTION_MS = TRANSACTION_SLACK_MS + 2000,
};

struct producer {
    struct client *client;
    rd_kafka_topic_t **topics;
    size_t topic_count;
    bool transactional;
    struct transaction transaction;
    size_t queued_bytes;
    int halvings;                      /* of QUEUE_BYTES */
    int64_t silent_ms;                 /* spent in flushes that got no answer */
    rd_kafka_resp_err_t first_failure; /* since the last flush */
    const char *failed_topic;
};

static bool is_refusal(rd_kafka_resp_err_t code) {
    return code == RD_KAFKA_RESP_ERR_MSG_SIZE_TOO_LARGE ||
           code == RD_KAFKA_RESP_ERR_RECORD_LIST_TOO_LARGE ||
           code == RD_KAFKA_RESP_ERR_INVALID_RECORD ||
           code == RD_KAFKA_RESP_ERR_INVALID_TIMESTAMP || code == RD_KAFKA_RESP_ERR_INVALID_MSG;
}

/* A record's opaque pointer is its weight in the queue. */
static void on_delivery(rd_kafka_t *handle, const rd_kafka_message_t *message, void *client) {
    struct producer *producer = ((struct client *)client)->owner;
    producer->queued_bytes -= (uintptr_t)message->_private;
    producer->silent_ms = 0;
    /* A refusal is the cause of whatever fails with it. */
    if (message->err && (!producer->first_failure || is_refusal(message->err))) {
        producer->first_failure = message->err;
        producer->failed_topic = rd_kafka_topic_name(message->rkt);
    }
}

static void add_callbacks(rd_kafka_conf_t *configuration) {
    rd_kafka_conf_set_dr_msg_cb(configuration, on_delivery);
}

struct digits {
    char text[24];
};

static struct digits digits_of(int64_t number) {
    struct digits digits;
    snprintf(digits.text, sizeof digits.text, "%lld", (long long)number);
    return digits;
}

/* At full speed, long enough to gather some hundred records for each partition's request. Longer
 * only lets them drop out of the cache. A caller with nothing more to send flushes instead. */
static int64_t linger_ms(int32_t partition_count) {
    enum { LEAST_MS = 2, MOST_MS = 20, PARTITIONS_PER_MS = 4 };
    return MIN(MOST_MS, LEAST_MS + partition_count / PARTITIONS_PER_MS);
}

static bool open_client(struct producer *producer, const struct producer_options *options,
                        struct error *error) {
    const char *asked = settings_property(options->settings, "batch.size");
    struct digits batch_bytes =
        digits_of(MIN(options->batch_bytes, asked ? strtoll(asked, nullptr, 0) : MIB));
    struct digits linger = digits_of(linger_ms(options->partition_count));
    struct digits message_bytes = digits_of(2 * LIMIT_MESSAGE_BYTES);
    struct digits transaction_ms = digits_of(options->transaction_ms + TRANSACTION_SLACK_MS);
    const struct property preferred[] = {
        {"partitioner", "murmur2_random"},
        {"linger.ms", linger.text},
        {"message.max.bytes", message_bytes.text},
        {"message.timeout.ms", producer->transactional ? nullptr : "30000"},
        {"transaction.timeout.ms", transaction_ms.text},
        {},
    };
    const struct property required[] = {
        {"transactional.id", options->transactional_id}, {"batch.size", batch_bytes.text}, {}};
    struct client_options client = {
        .subject = options->subject,
        .type = RD_KAFKA_PRODUCER,
        .settings = options->settings,
        .preferred = preferred,
        .required = required,
        .add_callbacks = add_callbacks,
        .owner = producer,
    };
    producer->client = client_open(&client, error);
    return producer->client != nullptr;
}

static bool open_topic(struct producer *producer, size_t index, const char *name,
                       struct error *error) {
    producer->topics[index] = rd_kafka_topic_new(producer->client->handle, name, nullptr);
    if (!producer->topics[index])
        return client_fail(producer->client, rd_kafka_last_error(), error);
    /* The first request finds the brokers and the second connects to one. A producer that has to
     * do so itself waits half a second before it asks for its id. */
    for (int request = 0; request < 2; request++)
        if (client_count_partitions(producer->client, name, nullptr, error) == 0)
            return fail_within(error, "cannot reach topic %s", name);
    return true;
}

struct producer *producer_open(const struct producer_options *options, struct error *error) {
    struct producer *producer = allocate(1, sizeof *producer);
    producer->transactional = options->transactional_id != nullptr;
    if (!open_client(producer, options, error)) {
        free(producer);
        return nullptr;
    }
    producer->topics = allocate(options->topic_count, sizeof(rd_kafka_topic_t *));
    producer->topic_count = options->topic_count;
    bool open = true;
    for (size_t i = 0; open && i < options->topic_count; i++)
        open = !options->topics[i] || open_topic(producer, i, options->topics[i], error);
    if (open && producer->transactional)
        open = transaction_init(&producer->transaction, producer->client->handle, error) ||
               fail_within(error, "cannot begin transactions as %s", options->transactional_id);
    if (open)
        return producer;
    producer_close(producer);
    return nullptr;
}

static void wind_up(void *owner) {
    struct producer *producer = owner;
    rd_kafka_purge(producer->client->handle, RD_KAFKA_PURGE_F_QUEUE | RD_KAFKA_PURGE_F_INFLIGHT);
    rd_kafka_poll(producer->client->handle, 0);
    for (size_t i = 0; i < producer->topic_count; i++)
        if (producer->topics[i])
            rd_kafka_topic_destroy(producer->topics[i]);
    free((void *)producer->topics);
    free(producer);
}

static void close_client(void *client) {
    client_close(client, wind_up);
}

void producer_close(struct producer *producer) {
    if (producer && producer->transaction.stuck)
        errand_leave(producer->transaction.stuck, close_client, producer->client);
    else if (producer)
        close_client(producer->client);
}

static enum delivery explain(struct producer *producer, rd_kafka_resp_err_t code, const char *topic,
                             struct error *error) {
    if (is_refusal(code)) {
        error_set(error, ERROR_INVALID, "topic %s refused it: %s", topic, rd_kafka_err2str(code));
        return DELIVERY_REFUSED;
    }
    /* A failed transaction purges its records, and gives its cause to the next call about it. */
    if (code == RD_KAFKA_RESP_ERR__PURGE_QUEUE && producer->transaction.open)
        client_succeeded(rd_kafka_begin_transaction(producer->client->handle), error);
    else if (client_is_sound(producer->client, error))
        client_fail(producer->client, code, error);
    error_prefix(error, "cannot write to topic %s", topic);
    return DELIVERY_BROKEN;
}

static rd_kafka_headers_t *headers_of(const struct record *record, size_t *bytes) {
    if (record->header_count == 0)
        return nullptr;
    rd_kafka_headers_t *headers = rd_kafka_headers_new(record->header_count);
    for (size_t i = 0; i < record->header_count; i++) {
        const struct header *header = &record->headers[i];
        rd_kafka_header_add(headers, header->name.data, (ssize_t)header->name.size,
                            header->value.data, (ssize_t)header->value.size);
        *bytes += header->name.size + header->value.size;
    }
    return headers;
}

static rd_kafka_resp_err_t enqueue(struct producer *producer, rd_kafka_topic_t *topic,
                                   const struct record *record) {
    size_t weight = RECORD_OVERHEAD + record->key.size + record->value.size;
    rd_kafka_headers_t *headers = headers_of(record, &weight);
    /* librdkafka would write 0 as the present. The nearest that it can write is 1. */
    int64_t timestamp = record->timestamp ? record->timestamp : 1;
    void *opaque = (void *)weight; /* NOLINT(performance-no-int-to-ptr) */
    rd_kafka_resp_err_t code = rd_kafka_producev(
        producer->client->handle, RD_KAFKA_V_RKT(topic), RD_KAFKA_V_PARTITION(record->partition),
        RD_KAFKA_V_MSGFLAGS(RD_KAFKA_MSG_F_COPY),
        RD_KAFKA_V_KEY(record->key.data, record->key.size),
        RD_KAFKA_V_VALUE((void *)record->value.data, record->value.size),
        RD_KAFKA_V_TIMESTAMP(timestamp), RD_KAFKA_V_OPAQUE(opaque), RD_KAFKA_V_HEADERS(headers),
        RD_KAFKA_V_END);
    if (!code)
        producer->queued_bytes += weight;
    else if (headers)
        rd_kafka_headers_destroy(headers);
    return code;
}

static_assert(PARTITION_ALL == RD_KAFKA_PARTITION_UA, "a partition is passed on as it is");

enum delivery producer_send(struct producer *producer, size_t topic, const struct record *record,
                            struct error *error) {
    if (producer->transactional && !transaction_begin(&producer->transaction, error))
        return DELIVERY_BROKEN;
    rd_kafka_resp_err_t code = RD_KAFKA_RESP_ERR__QUEUE_FULL;
    if (producer->queued_bytes < (size_t)QUEUE_BYTES >> producer->halvings)
        code = enqueue(producer, producer->topics[topic], record);
    if (!code)
        return DELIVERY_DONE;
    if (code != RD_KAFKA_RESP_ERR__QUEUE_FULL)
        return explain(producer, code, rd_kafka_topic_name(producer->topics[topic]), error);
    rd_kafka_poll(producer->client->handle, FULL_WAIT_MS);
    return DELIVERY_PENDING;
}

void producer_narrow_queue(struct producer *producer, int halvings) {
    producer->halvings = halvings;
}

bool producer_serve(struct producer *producer) {
    rd_kafka_poll(producer->client->handle, 0);
    return !producer->first_failure;
}

enum delivery producer_flush(struct producer *producer, int timeout_ms, struct error *error) {
    producer->silent_ms += producer->queued_bytes ? timeout_ms : 0;
    bool answered =
        producer->queued_bytes == 0 || !rd_kafka_flush(producer->client->handle, timeout_ms);
    rd_kafka_resp_err_t failure = producer->first_failure;
    if (answered)
        producer->first_failure = RD_KAFKA_RESP_ERR_NO_ERROR;
    if (failure && (answered || !is_refusal(failure)))
        return explain(producer, failure, producer->failed_topic, error);
    if (!client_is_sound(producer->client, error))
        return DELIVERY_BROKEN;
    if (answered)
        return DELIVERY_DONE;
    if (producer->silent_ms < (producer->transactional ? SILENCE_IN_TRANSACTION_MS : SILENCE_MS))
        return DELIVERY_PENDING;
    client_fail(producer->client, RD_KAFKA_RESP_ERR__TIMED_OUT, error);
    error_prefix(error, "its output was not acknowledged");
    return DELIVERY_BROKEN;
}

bool producer_commit(struct producer *producer, struct consumer *consumer,
                     const struct commit *commits, size_t count, struct error *error) {
    return transaction_commit(&producer->transaction, consumer, commits, count, error) ||
           fail_within(error, "cannot commit the transaction");
}

bool producer_abort(struct producer *producer, struct error *error) {
    if (!producer->transaction.open)
        return true;
    bool aborted = transaction_abort(&producer->transaction, error);
    producer->first_failure = RD_KAFKA_RESP_ERR_NO_ERROR;
    return aborted || fail_within(error, "cannot abort the transaction");
}

int32_t producer_partition_of(struct slice key, int32_t partition_count) {
    return rd_kafka_msg_partitioner_murmur2(nullptr, key.data, key.size, partition_count, nullptr,
                                            nullptr);
}
