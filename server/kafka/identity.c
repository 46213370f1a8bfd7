#include "kafka/identity.h"

#include "base/clock.h"
#include "base/random.h"
#include "kafka/admin.h"
#include "kafka/requests.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void set_identity(const struct inquiry *inquiry, const char *id) {
    rd_kafka_t *handle = inquiry->client->handle;
    char *cluster = rd_kafka_clusterid(handle, 0);
    snprintf(inquiry->facts->identity, sizeof inquiry->facts->identity, "%.80s/%.60s",
             cluster ? cluster : "", id);
    rd_kafka_mem_free(handle, cluster);
}

static bool same_partitions(const struct inquiry *inquiry, int64_t count, struct error *error) {
    return count == inquiry->facts->partition_count ||
           fail(error, ERROR_UNAVAILABLE, "its partitions are changing");
}

#if HAS_TOPIC_IDS

void identity_request(const struct inquiry *inquiry) {
    admin_request_description(inquiry->client, inquiry->queue, inquiry->topic,
                              inquiry->facts->first_leader, false);
}

bool identity_receive(const struct inquiry *inquiry, struct error *error) {
    rd_kafka_event_t *answer = admin_answer(inquiry->client, inquiry->queue, error);
    const rd_kafka_TopicDescription_t *topic =
        answer ? admin_description(inquiry->client, answer, error) : nullptr;
    size_t count = 0;
    if (topic) {
        set_identity(inquiry, rd_kafka_Uuid_base64str(rd_kafka_TopicDescription_topic_id(topic)));
        rd_kafka_TopicDescription_partitions(topic, &count);
    }
    rd_kafka_event_destroy(answer);
    return topic && same_partitions(inquiry, (int64_t)count, error);
}

#else

/* Offsets expire, after a week by default. */
enum { MARKER_RENEWAL_MS = 10 * 60 * 1000 };

static rd_kafka_resp_err_t read_marker(const struct inquiry *inquiry, struct token *marker) {
    rd_kafka_topic_partition_list_t *list =
        list_of_positions(&(struct position){inquiry->topic, 0, 0}, 1);
    rd_kafka_resp_err_t code = rd_kafka_committed(inquiry->client->handle, list, KAFKA_REQUEST_MS);
    code = code ? code : list_first_error(list);
    const rd_kafka_topic_partition_t *stored = &list->elems[0];
    bool found = !code && stored->offset >= 0 && stored->metadata;
    snprintf(marker->text, sizeof marker->text, "%.*s", found ? (int)stored->metadata_size : 0,
             found ? (const char *)stored->metadata : "");
    rd_kafka_topic_partition_list_destroy(list);
    return code;
}

static rd_kafka_resp_err_t write_marker(const struct inquiry *inquiry, struct token marker) {
    rd_kafka_topic_partition_list_t *list =
        list_of_positions(&(struct position){inquiry->topic, 0, 0}, 1);
    list_set_metadata(&list->elems[0], marker.text);
    rd_kafka_resp_err_t code = client_commit(inquiry->client, list);
    rd_kafka_topic_partition_list_destroy(list);
    if (!code)
        inquiry->facts->marker_due_ms = clock_steady_ms() + MARKER_RENEWAL_MS;
    return code;
}

/* Only a marker just read is renewed, so one that was erased does not come back. */
static bool keep_marker(const struct inquiry *inquiry, struct token *marker, struct error *error) {
    rd_kafka_resp_err_t code = read_marker(inquiry, marker);
    if (!code && !marker->text[0]) {
        code = write_marker(inquiry, random_token());
        code = code ? code : read_marker(inquiry, marker);
    } else if (!code && clock_steady_ms() >= inquiry->facts->marker_due_ms) {
        code = write_marker(inquiry, *marker);
    }
    if (!code && marker->text[0])
        return true;
    client_fail(inquiry->client, code ? code : RD_KAFKA_RESP_ERR__UNKNOWN_TOPIC, error);
    return fail_within(error, "librdkafka %s needs the group " MARKER_GROUP " to tell topics apart",
                       rd_kafka_version_str());
}

void identity_request(const struct inquiry *inquiry) {}

bool identity_receive(const struct inquiry *inquiry, struct error *error) {
    int32_t count = client_count_partitions(inquiry->client, inquiry->topic, nullptr, error);
    struct token marker = {};
    if (count == 0 || !same_partitions(inquiry, count, error) ||
        (inquiry->purpose != PROBE_FOR_STREAM && !keep_marker(inquiry, &marker, error)))
        return false;
    set_identity(inquiry, marker.text);
    return true;
}

#endif
