/* How far a client has fetched, aborted records included, which librdkafka tells only in its
 * statistics. They come every few seconds, while it is polled. Private to this folder. */
#pragma once

#include "kafka/position.h"
#include "kafka/versions.h"

/* Required of a client that is polled all the time, and whose fetches are followed. */
#define FOLLOW_FETCHING {"statistics.interval.ms", "5000"}

/* Starts zeroed. */
struct statistics {
    rd_kafka_topic_partition_list_t *fetched;
    _Atomic int64_t moved_ms; /* when any fetch was last seen to move on, or 0 */
};

/* Writes into the text. */
void statistics_take(struct statistics *statistics, char *json);

/* The next offset to be fetched, or OFFSET_NONE. After a rewind it can be an old one. */
int64_t statistics_fetched(const struct statistics *statistics, const char *topic,
                           int32_t partition);

void statistics_free(struct statistics *statistics);
