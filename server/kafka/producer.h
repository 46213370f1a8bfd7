/* Writes records, idempotently and partitioned as Java does. For one thread. */
#pragma once

#include "kafka/commits.h"

struct producer_options {
    const char *subject;
    const struct settings *settings; /* must outlive the producer */
    const char *const *topics;       /* records name them by index; a null one is left out */
    size_t topic_count;
    int32_t partition_count;      /* of the one that gets most of the records */
    int64_t batch_bytes;          /* the most that all those topics accept at once */
    const char *transactional_id; /* or null */
    int64_t transaction_ms;       /* how long a transaction may stay open, beyond some slack */
};

struct producer;

/* With a transactional id, it fences an earlier holder of it and aborts what that left open. */
struct producer *producer_open(const struct producer_options *options, struct error *error);

/* Drops what is not delivered yet. */
void producer_close(struct producer *producer);

enum delivery {
    DELIVERY_DONE,    /* queued by a send, or all acknowledged after a flush */
    DELIVERY_PENDING, /* the queue is full or not yet empty: call again */
    DELIVERY_REFUSED, /* a record will never be accepted as it is; see the error */
    DELIVERY_BROKEN,  /* records may be lost, and the producer must be closed; see the error */
};

/* Copies the record's key, value, timestamp and headers, and opens a transaction if one is due. Its
 * partition is used unless it is PARTITION_ALL. A refusal here is of this record alone. */
enum delivery producer_send(struct producer *producer, size_t topic, const struct record *record,
                            struct error *error);

/* Halves what may be queued, this many times. */
void producer_narrow_queue(struct producer *producer, int halvings);

/* Takes the answers that have come, which frees their records. False if a flush would fail. */
bool producer_serve(struct producer *producer);

/* Sends at once, and waits for the answers. A refusal is of some record since the last flush, and
 * others may have been refused with it. */
enum delivery producer_flush(struct producer *producer, int timeout_ms, struct error *error);

/* Commits the transaction, with these offsets of the consumer's group if there are any. After a
 * failure the producer must be closed. */
bool producer_commit(struct producer *producer, struct consumer *consumer,
                     const struct commit *commits, size_t count, struct error *error);

/* Aborts the transaction, if one is open. Failing that, the next holder of its id does. */
bool producer_abort(struct producer *producer, struct error *error);

/* Where Java's producer puts a key, which is not null. */
int32_t producer_partition_of(struct slice key, int32_t partition_count);
