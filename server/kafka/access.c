#include "kafka/access.h"

#include "base/clock.h"
#include "kafka/admin.h"
#include "kafka/reader.h"
#include "kafka/requests.h"

#define SUBJECT "check"

bool access_try_reading(const struct settings *settings, const char *topic,
                        int64_t first_partition_end, struct error *error) {
    struct reader *reader = reader_open(SUBJECT, settings, topic, error);
    struct batch *batch = batch_new();
    bool allowed = reader && reader_add_partition(reader, first_partition_end, -1, error);
    int64_t deadline_ms = clock_steady_ms() + KAFKA_REQUEST_MS;
    while (allowed && batch_size(batch) == 0 && !reader_has_seen_an_end(reader))
        allowed = clock_steady_ms() < deadline_ms
                      ? reader_fetch(reader, batch, 100, error)
                      : fail(error, ERROR_UNAVAILABLE, "no fetch was answered");
    batch_free(batch);
    reader_close(reader);
    return allowed;
}

#if HAS_TOPIC_IDS

static bool lists_write(const rd_kafka_TopicDescription_t *topic, struct error *error) {
    size_t count = 0;
    const rd_kafka_AclOperation_t *operations =
        rd_kafka_TopicDescription_authorized_operations(topic, &count);
    if (!operations)
        return fail(error, ERROR_UNSUPPORTED, "the broker does not say");
    for (size_t i = 0; i < count; i++)
        if (operations[i] == RD_KAFKA_ACL_OPERATION_WRITE)
            return true;
    return fail(error, ERROR_DENIED, "authorization failed: no ACL allows Write");
}

bool access_try_writing(const struct settings *settings, const char *topic, struct error *error) {
    struct client_options options = {SUBJECT, RD_KAFKA_CONSUMER, .settings = settings};
    struct client *client = client_open(&options, error);
    if (!client)
        return false;
    rd_kafka_queue_t *queue = rd_kafka_queue_new(client->handle);
    admin_request_description(client, queue, topic, -1, true);
    rd_kafka_event_t *answer = admin_answer(client, queue, error);
    const rd_kafka_TopicDescription_t *description =
        answer ? admin_description(client, answer, error) : nullptr;
    bool allowed = description && lists_write(description, error);
    rd_kafka_event_destroy(answer);
    rd_kafka_queue_destroy(queue);
    client_close(client, nullptr);
    return allowed;
}

#else

bool access_try_writing(const struct settings *settings, const char *topic, struct error *error) {
    return fail(error, ERROR_UNSUPPORTED, "librdkafka %s cannot ask without writing",
                rd_kafka_version_str());
}

#endif

/* A broker checks the permission first, and only then finds that there is no such partition. */
bool access_try_group(const struct settings *settings, const char *group, const char *topic,
                      struct error *error) {
    const struct property required[] = {{"group.id", group}, OUTSIDER_SESSION, {}};
    struct client_options options = {SUBJECT, RD_KAFKA_CONSUMER, settings, .required = required};
    struct client *client = client_open(&options, error);
    if (!client)
        return false;
    rd_kafka_topic_partition_list_t *list =
        list_of_positions(&(struct position){topic, INT32_MAX, 0}, 1);
    rd_kafka_resp_err_t code = client_commit(client, list);
    rd_kafka_topic_partition_list_destroy(list);
    bool allowed =
        code == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART || client_fail(client, code, error);
    client_close(client, nullptr);
    return allowed;
}
