#include "kafka/statistics.h"

#include "base/clock.h"

#include <stdlib.h>
#include <string.h>

/* Steps over the words if they come next. */
static bool skip(char **at, const char *words) {
    bool next = strncmp(*at, words, strlen(words)) == 0;
    *at += next ? strlen(words) : 0;
    return next;
}

/* A topic's name comes before its partitions, and a partition's number before its offsets. */
static rd_kafka_topic_partition_list_t *read_fetched(char *json) {
    rd_kafka_topic_partition_list_t *fetched = rd_kafka_topic_partition_list_new(0);
    const char *topic = "";
    int32_t partition = 0;
    for (char *at = json; strsep(&at, "\"") && at;) {
        if (skip(&at, "topic\":\""))
            topic = strsep(&at, "\"");
        else if (skip(&at, "partition\":"))
            partition = (int32_t)strtol(at, nullptr, 10);
        else if (skip(&at, "next_offset\":"))
            rd_kafka_topic_partition_list_add(fetched, topic, partition)->offset =
                strtoll(at, nullptr, 10);
    }
    return fetched;
}

static uint64_t sum_of(const rd_kafka_topic_partition_list_t *fetched) {
    uint64_t sum = 0;
    for (int i = 0; i < fetched->cnt; i++)
        sum += (uint64_t)fetched->elems[i].offset;
    return sum;
}

void statistics_take(struct statistics *statistics, char *json) {
    rd_kafka_topic_partition_list_t *fetched = read_fetched(json);
    if (statistics->fetched && sum_of(statistics->fetched) != sum_of(fetched))
        statistics->moved_ms = clock_steady_ms();
    statistics_free(statistics);
    statistics->fetched = fetched;
}

int64_t statistics_fetched(const struct statistics *statistics, const char *topic,
                           int32_t partition) {
    const rd_kafka_topic_partition_t *found =
        statistics->fetched
            ? rd_kafka_topic_partition_list_find(statistics->fetched, topic, partition)
            : nullptr;
    return found ? found->offset : OFFSET_NONE;
}

void statistics_free(struct statistics *statistics) {
    if (statistics->fetched)
        rd_kafka_topic_partition_list_destroy(statistics->fetched);
    statistics->fetched = nullptr;
}
