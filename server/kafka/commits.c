#include "kafka/commits.h"

#include "base/memory.h"
#include "kafka/group.h"
#include "kafka/requests.h"

#include <stdlib.h>

/* NOLINTNEXTLINE(misc-redundant-expression): that they are equal is the point */
static_assert(TIME_EARLIEST == RD_KAFKA_OFFSET_BEGINNING && TIME_LATEST == RD_KAFKA_OFFSET_END,
              "times are passed on as they are");

/* An offset's metadata is this and its topic's identity, which is "CLUSTER/ID". */
#define STAMP_PREFIX "ktabled "

rd_kafka_topic_partition_list_t *list_of_commits(const struct commit *commits, size_t count) {
    rd_kafka_topic_partition_list_t *list = rd_kafka_topic_partition_list_new((int)count);
    for (size_t i = 0; i < count; i++) {
        const struct position *position = &commits[i].position;
        rd_kafka_topic_partition_t *added =
            rd_kafka_topic_partition_list_add(list, position->topic, position->partition);
        added->offset = position->offset;
        char *stamp = text_of(STAMP_PREFIX "%s", commits[i].identity);
        list_set_metadata(added, stamp);
        free(stamp);
    }
    return list;
}

bool consumer_commit(struct consumer *consumer, const struct commit *commits, size_t count,
                     struct error *error) {
    rd_kafka_topic_partition_list_t *list = list_of_commits(commits, count);
    consumer->last_commit = client_commit(consumer->client, list);
    rd_kafka_topic_partition_list_destroy(list);
    return !consumer->last_commit || client_fail(consumer->client, consumer->last_commit, error);
}

bool consumer_is_outsider(const struct consumer *consumer) {
    return consumer->last_commit == RD_KAFKA_RESP_ERR_UNKNOWN_MEMBER_ID ||
           consumer->last_commit == RD_KAFKA_RESP_ERR_ILLEGAL_GENERATION ||
           consumer->last_commit == RD_KAFKA_RESP_ERR_REBALANCE_IN_PROGRESS;
}

/* Deleting a topic erases its offsets, but a commit that was under way can put one back. An offset
 * from another cluster was carried over on purpose, and one with no topic id cannot be judged. */
static bool of_an_earlier_topic(const rd_kafka_topic_partition_t *stored, const char *identity) {
    struct slice stamp = {stored->metadata, stored->metadata_size};
    char *own = text_of(STAMP_PREFIX "%s", identity);
    struct slice cluster = {own, (size_t)(strchrnul(own, '/') - own) + 1};
    bool earlier = strlen(own) > cluster.size && stamp.size > cluster.size &&
                   slice_starts_with(stamp, cluster) && !slice_equal(stamp, slice_of(own));
    free(own);
    return earlier;
}

bool consumer_committed(struct consumer *consumer, struct commit *commits, size_t count,
                        struct error *error) {
    rd_kafka_topic_partition_list_t *list = rd_kafka_topic_partition_list_new((int)count);
    for (size_t i = 0; i < count; i++)
        rd_kafka_topic_partition_list_add(list, commits[i].position.topic,
                                          commits[i].position.partition);
    rd_kafka_resp_err_t code = rd_kafka_committed(consumer->client->handle, list, KAFKA_REQUEST_MS);
    code = code ? code : list_first_error(list);
    for (size_t i = 0; !code && i < count; i++) {
        const rd_kafka_topic_partition_t *stored = rd_kafka_topic_partition_list_find(
            list, commits[i].position.topic, commits[i].position.partition);
        bool usable = stored->offset >= 0 && !of_an_earlier_topic(stored, commits[i].identity);
        commits[i].position.offset = usable ? stored->offset : OFFSET_NONE;
    }
    rd_kafka_topic_partition_list_destroy(list);
    /* librdkafka keeps asking, without a word, while a transaction holds the offsets. */
    if (code == RD_KAFKA_RESP_ERR__TIMED_OUT && !consumer_trouble(consumer))
        return fail(error, ERROR_UNAVAILABLE,
                    "its group's offsets did not come in time; an unfinished transaction may be "
                    "holding them");
    return !code || client_fail(consumer->client, code, error);
}

struct position *consumer_offsets_at(struct consumer *consumer, const char *topic, int64_t time_ms,
                                     size_t *count, struct error *error) {
    struct client *client = consumer->client;
    *count = (size_t)client_count_partitions(client, topic, nullptr, error);
    struct position *ends = positions_of_topic(topic, *count, TIME_LATEST);
    struct position *found = positions_of_topic(topic, *count, time_ms);
    /* The ends come first, so that a record written meanwhile is not passed over. */
    bool resolved = *count > 0 &&
                    (time_ms < 0 || client_resolve_offsets(client, ends, *count, error)) &&
                    client_resolve_offsets(client, found, *count, error);
    for (size_t i = 0; resolved && i < *count; i++)
        if (found[i].offset < 0)
            found[i] = ends[i];
    free(ends);
    if (resolved)
        return found;
    free(found);
    return nullptr;
}
