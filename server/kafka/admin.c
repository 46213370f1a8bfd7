#include "kafka/admin.h"

#include <stdlib.h>
#include <string.h>

static rd_kafka_AdminOptions_t *options_for(struct client *client, int32_t broker) {
    rd_kafka_AdminOptions_t *options =
        rd_kafka_AdminOptions_new(client->handle, RD_KAFKA_ADMIN_OP_ANY);
    char unused[128];
    rd_kafka_AdminOptions_set_request_timeout(options, KAFKA_REQUEST_MS, unused, sizeof unused);
    if (broker >= 0)
        rd_kafka_AdminOptions_set_broker(options, broker, unused, sizeof unused);
    return options;
}

rd_kafka_event_t *admin_answer(struct client *client, rd_kafka_queue_t *queue,
                               struct error *error) {
    rd_kafka_event_t *answer = rd_kafka_queue_poll(queue, 2 * KAFKA_REQUEST_MS);
    if (answer && !rd_kafka_event_error(answer))
        return answer;
    client_fail(client, answer ? rd_kafka_event_error(answer) : RD_KAFKA_RESP_ERR__TIMED_OUT,
                error);
    rd_kafka_event_destroy(answer);
    return nullptr;
}

static void take_setting(struct topic_settings *settings, const char *name, const char *value) {
    if (strcmp(name, "cleanup.policy") == 0) {
        settings->known = true;
        settings->compacted = strstr(value, "compact") != nullptr;
        settings->expires = strstr(value, "delete") != nullptr;
    } else if (strcmp(name, "delete.retention.ms") == 0) {
        settings->tombstone_retention_ms = strtoll(value, nullptr, 10);
    } else if (strcmp(name, "max.message.bytes") == 0) {
        settings->max_message_bytes = strtoll(value, nullptr, 10);
    }
}

bool admin_read_settings(struct client *client, rd_kafka_queue_t *queue, const char *topic,
                         int32_t broker, struct topic_settings *settings, struct error *error) {
    rd_kafka_ConfigResource_t *asked = rd_kafka_ConfigResource_new(RD_KAFKA_RESOURCE_TOPIC, topic);
    rd_kafka_AdminOptions_t *options = options_for(client, broker);
    rd_kafka_DescribeConfigs(client->handle, &asked, 1, options, queue);
    rd_kafka_AdminOptions_destroy(options);
    rd_kafka_ConfigResource_destroy(asked);

    *settings = (struct topic_settings){.compacted = true,
                                        .tombstone_retention_ms = DEFAULT_TOMBSTONE_RETENTION_MS,
                                        .max_message_bytes = 1000000};
    rd_kafka_event_t *answer = admin_answer(client, queue, error);
    if (!answer)
        return error->code == ERROR_DENIED;
    size_t count = 0;
    const rd_kafka_ConfigResource_t **resources = rd_kafka_DescribeConfigs_result_resources(
        rd_kafka_event_DescribeConfigs_result(answer), &count);
    rd_kafka_resp_err_t code = count ? rd_kafka_ConfigResource_error(resources[0]) : 0;
    const rd_kafka_ConfigEntry_t **entries =
        count ? rd_kafka_ConfigResource_configs(resources[0], &count) : nullptr;
    for (size_t i = 0; entries && i < count; i++)
        if (rd_kafka_ConfigEntry_value(entries[i]))
            take_setting(settings, rd_kafka_ConfigEntry_name(entries[i]),
                         rd_kafka_ConfigEntry_value(entries[i]));
    rd_kafka_event_destroy(answer);
    return code != RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART || client_fail(client, code, error);
}

#if HAS_TOPIC_IDS
void admin_request_description(struct client *client, rd_kafka_queue_t *queue, const char *topic,
                               int32_t broker, bool with_permissions) {
    rd_kafka_TopicCollection_t *topics = rd_kafka_TopicCollection_of_topic_names(&topic, 1);
    rd_kafka_AdminOptions_t *options = options_for(client, broker);
    if (with_permissions)
        rd_kafka_AdminOptions_set_include_authorized_operations(options, 1);
    rd_kafka_DescribeTopics(client->handle, topics, options, queue);
    rd_kafka_AdminOptions_destroy(options);
    rd_kafka_TopicCollection_destroy(topics);
}

const rd_kafka_TopicDescription_t *
admin_description(struct client *client, rd_kafka_event_t *answer, struct error *error) {
    size_t count = 0;
    const rd_kafka_TopicDescription_t **topics =
        rd_kafka_DescribeTopics_result_topics(rd_kafka_event_DescribeTopics_result(answer), &count);
    rd_kafka_resp_err_t code = count
                                   ? rd_kafka_error_code(rd_kafka_TopicDescription_error(topics[0]))
                                   : RD_KAFKA_RESP_ERR__UNKNOWN_TOPIC;
    return !code || client_fail(client, code, error) ? topics[0] : nullptr;
}
#endif
