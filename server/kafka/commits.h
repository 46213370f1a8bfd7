/* The offsets that Kafka keeps for a consumer's group, and those that it could be moved to. For the
 * consumer's thread. Every call blocks, for a few seconds at worst. */
#pragma once

#include "kafka/consumer.h"

/* An offset of the group, with the identity of the topic in which it was one. */
struct commit {
    struct position position;
    const char *identity;
};

bool consumer_commit(struct consumer *consumer, const struct commit *commits, size_t count,
                     struct error *error);

/* Whether the last commit was refused because the group has members, and this is not one. */
bool consumer_is_outsider(const struct consumer *consumer);

/* Fills in the group's offsets. One that is missing, or that belongs to an earlier topic of the
 * same name, becomes OFFSET_NONE. */
bool consumer_committed(struct consumer *consumer, struct commit *commits, size_t count,
                        struct error *error);

/* The offset of the first record at or after a time, in each partition of a topic; the end if there
 * is none. The caller frees the array, which is null on failure. */
constexpr int TIME_EARLIEST = -2;
constexpr int TIME_LATEST = -1;
struct position *consumer_offsets_at(struct consumer *consumer, const char *topic, int64_t time_ms,
                                     size_t *count, struct error *error);
