#include "kafka/requests.h"

#include "base/memory.h"
#include "kafka/brokers.h"

#include <string.h>

struct position *positions_of_topic(const char *topic, size_t partition_count, int64_t offset) {
    struct position *positions = allocate(partition_count, sizeof *positions);
    for (size_t i = 0; i < partition_count; i++)
        positions[i] = (struct position){topic, (int32_t)i, offset};
    return positions;
}

rd_kafka_topic_partition_list_t *list_of_positions(const struct position *positions, size_t count) {
    rd_kafka_topic_partition_list_t *list = rd_kafka_topic_partition_list_new((int)count);
    for (size_t i = 0; i < count; i++)
        rd_kafka_topic_partition_list_add(list, positions[i].topic, positions[i].partition)
            ->offset = positions[i].offset;
    return list;
}

rd_kafka_resp_err_t list_first_error(const rd_kafka_topic_partition_list_t *list) {
    for (int i = 0; i < list->cnt; i++)
        if (list->elems[i].err)
            return list->elems[i].err;
    return RD_KAFKA_RESP_ERR_NO_ERROR;
}

void list_set_metadata(rd_kafka_topic_partition_t *element, const char *text) {
    element->metadata_size = strlen(text);
    element->metadata = rd_kafka_mem_malloc(nullptr, element->metadata_size + 1);
    memcpy(element->metadata, text, element->metadata_size + 1);
}

int32_t client_count_partitions(struct client *client, const char *topic, int32_t *first_leader,
                                struct error *error) {
    rd_kafka_topic_t *named = rd_kafka_topic_new(client->handle, topic, nullptr);
    const rd_kafka_metadata_t *metadata = nullptr;
    rd_kafka_resp_err_t code =
        named ? rd_kafka_metadata(client->handle, 0, named, &metadata, KAFKA_REQUEST_MS)
              : rd_kafka_last_error();
    if (named)
        rd_kafka_topic_destroy(named);
    int32_t count = 0;
    if (metadata) {
        code = metadata->topic_cnt ? metadata->topics[0].err : RD_KAFKA_RESP_ERR__UNKNOWN_TOPIC;
        count = code ? 0 : metadata->topics[0].partition_cnt;
        if (count && first_leader)
            *first_leader = metadata->topics[0].partitions[0].leader;
        brokers_remember(client, metadata);
        rd_kafka_metadata_destroy(metadata);
        client->trouble.text[0] = '\0';
    }
    if (count == 0)
        client_fail(client, code ? code : RD_KAFKA_RESP_ERR__UNKNOWN_TOPIC, error);
    return count;
}

bool client_resolve_offsets(struct client *client, struct position *positions, size_t count,
                            struct error *error) {
    if (count == 0)
        return true;
    rd_kafka_topic_partition_list_t *list = list_of_positions(positions, count);
    rd_kafka_resp_err_t code = rd_kafka_offsets_for_times(client->handle, list, KAFKA_REQUEST_MS);
    code = code ? code : list_first_error(list);
    for (size_t i = 0; !code && i < count; i++) {
        bool asked_for_a_time = positions[i].offset >= 0;
        positions[i].offset = list->elems[i].offset;
        if (positions[i].offset < 0 && !asked_for_a_time)
            code = RD_KAFKA_RESP_ERR_OFFSET_NOT_AVAILABLE;
    }
    rd_kafka_topic_partition_list_destroy(list);
    return !code || client_fail(client, code, error);
}

rd_kafka_resp_err_t client_commit(struct client *client,
                                  const rd_kafka_topic_partition_list_t *list) {
    rd_kafka_queue_t *queue = rd_kafka_queue_new(client->handle);
    rd_kafka_resp_err_t code = rd_kafka_commit_queue(client->handle, list, queue, nullptr, nullptr);
    rd_kafka_event_t *answer = code ? nullptr : rd_kafka_queue_poll(queue, KAFKA_REQUEST_MS);
    if (answer) {
        const rd_kafka_topic_partition_list_t *results =
            rd_kafka_event_topic_partition_list(answer);
        code = rd_kafka_event_error(answer);
        code = code || !results ? code : list_first_error(results);
        rd_kafka_event_destroy(answer);
    } else if (!code) {
        code = RD_KAFKA_RESP_ERR__TIMED_OUT;
    }
    rd_kafka_queue_destroy(queue);
    return code;
}
