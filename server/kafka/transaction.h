/* The transactions of a producer's handle, one after another. Private to this folder. */
#pragma once

#include "kafka/client.h"
#include "kafka/commits.h"
#include "kafka/errand.h"

struct transaction {
    rd_kafka_t *handle;
    bool open;
    struct errand *stuck; /* a call that has not returned, and still uses this and the handle */

    /* Offsets on their way in. */
    rd_kafka_topic_partition_list_t *offsets;
    rd_kafka_consumer_group_metadata_t *member;
    bool offsets_added;
    struct error offsets_error;
};

/* Fences an earlier holder of the handle's transactional id. */
bool transaction_init(struct transaction *transaction, rd_kafka_t *handle, struct error *error);

/* Opens one, unless one is open. */
bool transaction_begin(struct transaction *transaction, struct error *error);

/* The consumer may be null if there are no offsets. */
bool transaction_commit(struct transaction *transaction, struct consumer *consumer,
                        const struct commit *commits, size_t count, struct error *error);

/* One must be open. */
bool transaction_abort(struct transaction *transaction, struct error *error);
