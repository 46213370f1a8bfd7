/* A consumer's insides, for the files that commit its group's offsets. Private to this folder. */
#pragma once

#include "kafka/commits.h"
#include "kafka/fetch.h"

struct consumer {
    struct client *client;
    struct fetcher fetcher;
    enum rebalance rebalance; /* the last */
    bool rebalancing;         /* and it is not answered yet */
    rd_kafka_topic_partition_list_t *granted;
    rd_kafka_topic_partition_list_t *ends; /* the last reached in each partition */
    bool joining;                          /* the group has yet to grant it partitions */
    bool leaving;
    rd_kafka_resp_err_t last_commit;
};

/* The caller destroys the list. */
rd_kafka_topic_partition_list_t *list_of_commits(const struct commit *commits, size_t count);
