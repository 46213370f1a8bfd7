/* What any handle can ask about partitions and offsets, and the lists that librdkafka asks with.
 * Each request blocks for KAFKA_REQUEST_MS at worst. Private to this folder. */
#pragma once

#include "kafka/client.h"
#include "kafka/position.h"

/* Every partition at one offset. The caller frees the array. */
struct position *positions_of_topic(const char *topic, size_t partition_count, int64_t offset);

/* The caller destroys the list. */
rd_kafka_topic_partition_list_t *list_of_positions(const struct position *positions, size_t count);

void list_set_metadata(rd_kafka_topic_partition_t *element, const char *text);
rd_kafka_resp_err_t list_first_error(const rd_kafka_topic_partition_list_t *list);

/* Asks a broker, which also refreshes what librdkafka knows of the topic. 0 on failure, with
 * ERROR_NOT_FOUND if there is no such topic. first_leader may be null. */
int32_t client_count_partitions(struct client *client, const char *topic, int32_t *first_leader,
                                struct error *error);

/* Replaces each offset, a time or RD_KAFKA_OFFSET_BEGINNING or _END, with the offset that it
 * stands for. The end is the read-committed one. A time after the last record becomes _END. */
bool client_resolve_offsets(struct client *client, struct position *positions, size_t count,
                            struct error *error);

/* For a handle that commits without joining: closing waits this long for an unanswered commit. */
#define OUTSIDER_SESSION {"session.timeout.ms", "2000"}

/* Commits for the handle's group. Unlike librdkafka's own, it gives up soon. */
rd_kafka_resp_err_t client_commit(struct client *client,
                                  const rd_kafka_topic_partition_list_t *list);
