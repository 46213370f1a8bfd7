/* What a producer needs of a consumer, to commit its offsets in a transaction. Private to this
 * folder. */
#pragma once

#include "kafka/client.h"
#include "kafka/consumer.h"

rd_kafka_t *consumer_handle(struct consumer *consumer);

/* The caller destroys the list. */
rd_kafka_topic_partition_list_t *list_of_commits(const struct commit *commits, size_t count);
