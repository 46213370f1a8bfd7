#include "kafka/client.h"

#include "base/log.h"
#include "base/memory.h"
#include "kafka/brokers.h"
#include "kafka/fixed.h"

#include <stdlib.h>
#include <string.h>
#include <syslog.h>

static const struct property defaults[] = {
    {"client.id", "ktabled"},
    {"socket.nagle.disable", "true"},
    {"socket.keepalive.enable", "true"},
    {"reconnect.backoff.ms", "20"},
    {"reconnect.backoff.max.ms", "1000"},
    {"retry.backoff.ms", "20"},
    {"topic.metadata.refresh.interval.ms", "5000"},
    {"metadata.max.age.ms", "900000"},
    {"log.connection.close", "false"},
    {0},
};

/* Shallow queues are faster as well as smaller: records are still in the cache when they are used.
 */
static const struct property consumer_defaults[] = {
    {"queued.min.messages", "10000"},
    {"enable.partition.eof", "true"},
    {"queued.max.messages.kbytes", "4096"},
    {"fetch.max.bytes", "2000000"},
    {"max.partition.fetch.bytes", "2000000"},
    {"fetch.wait.max.ms", "100"},
    {"fetch.error.backoff.ms", "100"},
#if HAS_FETCH_QUEUE_BACKOFF
    {"fetch.queue.backoff.ms", "5"},
#endif
    {0},
};

static void on_log(const rd_kafka_t *handle, int level, const char *facility, const char *text) {
    const struct client *client = rd_kafka_opaque(handle);
    /* One set of properties serves consumers and producers, so each finds some that it has no use
     * for. A new coordinator is busy for a moment. */
    bool routine = level > LOG_WARNING || strcmp(facility, "CONFWARN") == 0 ||
                   strstr(text, "Coordinator load in progress");
    log_event(routine ? LEVEL_DEBUG : LEVEL_WARNING, client->subject, "librdkafka: %s", text);
}

static enum error_code code_for(rd_kafka_resp_err_t code) {
    switch (code) {
    case RD_KAFKA_RESP_ERR__AUTHENTICATION:
    case RD_KAFKA_RESP_ERR__SSL:
    case RD_KAFKA_RESP_ERR_SASL_AUTHENTICATION_FAILED:
    case RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED:
    case RD_KAFKA_RESP_ERR_GROUP_AUTHORIZATION_FAILED:
    case RD_KAFKA_RESP_ERR_CLUSTER_AUTHORIZATION_FAILED:
    case RD_KAFKA_RESP_ERR_TRANSACTIONAL_ID_AUTHORIZATION_FAILED:
        return ERROR_DENIED;
    case RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART:
    case RD_KAFKA_RESP_ERR__UNKNOWN_TOPIC:
        return ERROR_NOT_FOUND;
    default:
        return ERROR_UNAVAILABLE;
    }
}

void client_note_trouble(struct client *client, rd_kafka_resp_err_t code, const char *text) {
    if (code == RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN)
        return; /* it follows the cause, and says less */
    error_set(&client->trouble, code_for(code), "%s", text);
    if (code == RD_KAFKA_RESP_ERR_INCONSISTENT_GROUP_PROTOCOL)
        error_set(&client->trouble, ERROR_UNAVAILABLE,
                  "its members speak another protocol, as a running Kafka Streams application "
                  "does; the stream starts by itself once that has stopped");
    if (!HAS_SCRAM_FOR_KAFKA_4 && code == RD_KAFKA_RESP_ERR__AUTHENTICATION &&
        strstr(text, "SCRAM"))
        error_prefix(&client->trouble,
                     "librdkafka %s cannot log in to Kafka 4 with SCRAM, whatever the password "
                     "(2.6.1 can)",
                     rd_kafka_version_str());
}

static void on_error(rd_kafka_t *handle, int code, const char *text, void *client) {
    client_note_trouble(client, code, text);
}

static bool set(rd_kafka_conf_t *configuration, const char *name, const char *value,
                struct error *error) {
    char cause[256];
    return !value ||
           rd_kafka_conf_set(configuration, name, value, cause, sizeof cause) == RD_KAFKA_CONF_OK ||
           fail(error, ERROR_INVALID, "%s", cause);
}

static bool set_all(rd_kafka_conf_t *configuration, const struct property *properties,
                    struct error *error) {
    for (; properties && properties->name; properties++)
        if (!set(configuration, properties->name, properties->value, error))
            return false;
    return true;
}

static bool configure(rd_kafka_conf_t *configuration, const struct client_options *options,
                      struct error *error) {
    bool consumer = options->type == RD_KAFKA_CONSUMER;
    bool valid = set_all(configuration, defaults, error) &&
                 set_all(configuration, consumer ? consumer_defaults : NULL, error) &&
                 set_all(configuration, options->preferred, error);
    for (size_t i = 0; valid && i < options->settings->count; i++) {
        const struct setting *setting = &options->settings->items[i];
        if (strcmp(setting->name, INSTANCE_ID_PROPERTY) != 0)
            valid = set(configuration, setting->name, setting->text, error);
    }
    /* librdkafka refuses a fetch size below the message size, which only producers need raised. */
    if (consumer && !settings_property(options->settings, "fetch.max.bytes"))
        valid = valid && set(configuration, "message.max.bytes", "1000000", error);
    for (const struct fixed_property *fixed = fixed_properties; valid && fixed->name; fixed++)
        valid = set(configuration, fixed->name, fixed->value, error);
    return valid && set_all(configuration, options->required, error);
}

bool client_open(struct client *client, const struct client_options *options, struct error *error) {
    *client = (struct client){.subject = options->subject,
                              .settings = options->settings,
                              .polls_on_failure = !options->add_callbacks};
    rd_kafka_conf_t *configuration = rd_kafka_conf_new();
    rd_kafka_conf_set_opaque(configuration, client);
    rd_kafka_conf_set_log_cb(configuration, on_log);
    rd_kafka_conf_set_error_cb(configuration, on_error);
    if (options->add_callbacks)
        options->add_callbacks(configuration);
    if (configure(configuration, options, error)) {
        char cause[512];
        client->handle = rd_kafka_new(options->type, configuration, cause, sizeof cause);
        if (client->handle) {
            brokers_introduce(client);
            return true;
        }
        error_set(error, ERROR_INVALID, "librdkafka %s: %s", rd_kafka_version_str(), cause);
    }
    rd_kafka_conf_destroy(configuration);
    return false;
}

void client_close(struct client *client) {
    if (client->handle)
        rd_kafka_destroy_flags(client->handle, RD_KAFKA_DESTROY_F_NO_CONSUMER_CLOSE);
    client->handle = NULL;
}

/* What concerns a group, such as a missing ACL, comes on a queue of its own. */
static void collect_troubles(struct client *client) {
    rd_kafka_poll(client->handle, 0);
    rd_kafka_queue_t *queue = rd_kafka_queue_get_consumer(client->handle);
    if (!queue)
        return;
    for (rd_kafka_message_t *event; (event = rd_kafka_consume_queue(queue, 0));
         rd_kafka_message_destroy(event))
        client_note_trouble(client, event->err, rd_kafka_message_errstr(event));
    rd_kafka_queue_destroy(queue);
}

bool client_fail(struct client *client, rd_kafka_resp_err_t code, struct error *error) {
    bool unreachable =
        code == RD_KAFKA_RESP_ERR__TIMED_OUT || code == RD_KAFKA_RESP_ERR__TRANSPORT ||
        code == RD_KAFKA_RESP_ERR__TIMED_OUT_QUEUE || code == RD_KAFKA_RESP_ERR__MSG_TIMED_OUT ||
        code == RD_KAFKA_RESP_ERR__WAIT_COORD || code == RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN;
    if (!unreachable)
        return fail(error, code_for(code), "%s", rd_kafka_err2str(code));
    if (client->polls_on_failure)
        collect_troubles(client);
    if (!client->trouble.text[0])
        return fail(error, ERROR_UNAVAILABLE, "no broker answered in time");
    bool denied = client->trouble.code == ERROR_DENIED;
    return fail(error, denied ? ERROR_DENIED : ERROR_UNAVAILABLE, "%s", client->trouble.text);
}

bool client_succeeded(rd_kafka_error_t *outcome, struct error *error) {
    if (!outcome)
        return true;
    error_set(error, code_for(rd_kafka_error_code(outcome)), "%s", rd_kafka_error_string(outcome));
    rd_kafka_error_destroy(outcome);
    return false;
}

bool client_is_sound(struct client *client, struct error *error) {
    char cause[512];
    rd_kafka_resp_err_t code = rd_kafka_fatal_error(client->handle, cause, sizeof cause);
    return !code || fail(error, code_for(code), "%s", cause);
}

int32_t client_count_partitions(struct client *client, const char *topic, int32_t *first_leader,
                                struct error *error) {
    rd_kafka_topic_t *named = rd_kafka_topic_new(client->handle, topic, NULL);
    const rd_kafka_metadata_t *metadata = NULL;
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

void list_set_metadata(rd_kafka_topic_partition_t *element, const char *text) {
    element->metadata_size = strlen(text);
    element->metadata = rd_kafka_mem_malloc(NULL, element->metadata_size + 1);
    memcpy(element->metadata, text, element->metadata_size + 1);
}

rd_kafka_resp_err_t client_commit(struct client *client,
                                  const rd_kafka_topic_partition_list_t *list) {
    rd_kafka_queue_t *queue = rd_kafka_queue_new(client->handle);
    rd_kafka_resp_err_t code = rd_kafka_commit_queue(client->handle, list, queue, NULL, NULL);
    rd_kafka_event_t *answer = code ? NULL : rd_kafka_queue_poll(queue, KAFKA_REQUEST_MS);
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
