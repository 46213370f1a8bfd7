/* Fills a batch from a consumer's queue. Private to this folder. */
#pragma once

#include "kafka/batch.h"
#include "kafka/client.h"
#include "kafka/position.h"

struct batch {
    rd_kafka_message_t *messages[LIMIT_BATCH_RECORDS];
    size_t size;
    struct buffer headers;
};

struct fetcher {
    struct client *client;
    rd_kafka_queue_t *queue;
    size_t batch_records;    /* the most to take, fewer when they are large */
    const bool *interrupted; /* if set, true once a callback wants the fetch to end */
    /* Told of each end of a partition that is reached. The topic's name lasts for the call. */
    void (*on_end)(void *context, struct position end);
    void *context;
    int32_t failed_partition;
    bool missed_a_topic;
    char failed_topic[256];
};

/* Waits for the first record only. A failure leaves the batch empty and the handle unfit to go on,
 * since librdkafka may have skipped records; ERROR_NOT_FOUND means that an offset is not in the log
 * any more. Troubles that pass by themselves are only noted in the client. */
bool fetch_batch(struct fetcher *fetcher, struct batch *batch, int timeout_ms, struct error *error);
