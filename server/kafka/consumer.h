/* A member of a consumer group. For one thread.
 *
 * The group only says which partitions are this member's. What is fetched, and from where, is
 * always said outright with consumer_read, so no position inside librdkafka is ever relied on. */
#pragma once

#include "base/setting.h"
#include "kafka/batch.h"
#include "kafka/patience.h"
#include "kafka/position.h"

struct consumer;

/* With an instance id, a restarted process takes its old place at once instead of waiting for the
 * group to miss it. Without one it can still read and commit. The settings must outlive the
 * consumer. */
struct consumer *consumer_open(const char *subject, const struct settings *settings,
                               const char *group, const char *instance_id, struct error *error);

/* Keeps its place in the group, for a while, unless it has left. */
void consumer_close(struct consumer *consumer);

bool consumer_join(struct consumer *consumer, const char *const *topics, size_t count,
                   struct error *error);

/* The last call before consumer_close, which completes it. One who leaves while joining stays on
 * the group's list until it is missed, so a join that is under way gets this long to finish. */
void consumer_leave(struct consumer *consumer, int join_wait_ms);

/* Whether it failed because another process joined under the same instance id. */
bool consumer_was_replaced(struct consumer *consumer);

/* Whether a broker ever told it that one of its topics does not exist. */
bool consumer_missed_a_topic(const struct consumer *consumer);

/* For patience_lasts, given the first record that the caller has yet to deal with. */
struct supply consumer_supply(const struct consumer *consumer, struct position next, int64_t end);

/* What librdkafka last reported of the group or the brokers since a rebalance, or null. */
const char *consumer_trouble(const struct consumer *consumer);

/* Waits for the first record only. It must be called every few minutes, even when nothing is being
 * read. After a failure the consumer must be closed; ERROR_NOT_FOUND means that the offset of
 * consumer_failed_partition is not in the log. */
bool consumer_fetch(struct consumer *consumer, struct batch *batch, int timeout_ms,
                    struct error *error);
struct position consumer_failed_partition(const struct consumer *consumer);

enum rebalance {
    REBALANCE_NONE,
    REBALANCE_GRANTED, /* answer with consumer_read */
    REBALANCE_REVOKED, /* all of them: commit, then answer with consumer_give_up */
    REBALANCE_LOST,    /* the same, but others have them already, and it is too late to commit */
};

/* Asked after each fetch. Nothing more is fetched until the rebalance has been answered. */
enum rebalance consumer_rebalance(const struct consumer *consumer);
bool consumer_give_up(struct consumer *consumer, struct error *error);

/* The partitions of the last grant, with no offsets. The caller frees the array, whose names last
 * until the next fetch. */
struct position *consumer_granted(const struct consumer *consumer, size_t *count);

/* From now on fetches these partitions, from these offsets, and no others. */
bool consumer_read(struct consumer *consumer, const struct position *positions, size_t count,
                   struct error *error);

/* Visits the partitions' ends that fetching has reached, past markers and aborted records, since
 * the last such call or consumer_read. Every record before an end has been in a batch. */
typedef void end_visitor(void *context, struct position end);
void consumer_take_ends(struct consumer *consumer, end_visitor *visit, void *context);
