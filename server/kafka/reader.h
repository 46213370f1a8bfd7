/* Reads a topic's partitions from given offsets, committed records only, with no group and no
 * position kept in Kafka. For one thread, but for reader_supplied_ms and reader_wake. */
#pragma once

#include "base/setting.h"
#include "kafka/batch.h"
#include "kafka/patience.h"

struct reader;

/* The settings and the topic must outlive the reader. */
struct reader *reader_open(const char *subject, const struct settings *settings, const char *topic,
                           struct error *error);
void reader_close(struct reader *reader);

/* One that also gives the records of open and aborted transactions, which are never rows. */
struct reader *reader_open_uncommitted(const char *subject, const struct settings *settings,
                                       const char *topic, struct error *error);

int32_t reader_partition_count(const struct reader *reader);

/* Starts the next partition. Given the leader epoch of the record before the offset, or else a
 * negative one, a newer librdkafka notices if the log has been cut and refilled since. */
bool reader_add_partition(struct reader *reader, int64_t offset, int32_t leader_epoch,
                          struct error *error);

/* Waits for the first record only. After a failure the reader must be closed; ERROR_NOT_FOUND means
 * that its offset is no longer in the log. */
bool reader_fetch(struct reader *reader, struct batch *batch, int timeout_ms, struct error *error);

/* Whether a broker has said that some partition holds no more. */
bool reader_has_seen_an_end(const struct reader *reader);

/* When any fetch was last seen to move on, even past aborted records, or 0. It is seconds late. */
int64_t reader_supplied_ms(const struct reader *reader);

/* For patience_lasts. */
struct supply reader_supply(const struct reader *reader, int32_t partition, int64_t end);

/* Makes the fetch that is waiting, or else the next, return. */
void reader_wake(struct reader *reader);

/* The offset that fetching has got to, and its epoch. That can be beyond the last
 * record, past transaction markers and what compaction has removed. */
void reader_progress(struct reader *reader, int32_t partition, int64_t *offset,
                     int32_t *leader_epoch);
