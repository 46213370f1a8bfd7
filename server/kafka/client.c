#include "kafka/client.h"

#include "base/log.h"
#include "base/memory.h"
#include "kafka/brokers.h"
#include "kafka/errand.h"
#include "kafka/fixed.h"

#include <stdlib.h>
#include <string.h>
#include <syslog.h>

enum { CLOSE_MS = 5000 };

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
    {},
};

/* Shallow queues are faster as well as smaller: records are used while still in the cache. */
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
    {},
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

static int on_statistics(rd_kafka_t *handle, char *json, size_t size, void *client) {
    statistics_take(&((struct client *)client)->statistics, json);
    return 0;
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
                 set_all(configuration, consumer ? consumer_defaults : nullptr, error) &&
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

static void client_free(void *argument) {
    struct client *client = argument;
    statistics_free(&client->statistics);
    free(client->subject);
    free(client);
}

struct client *client_open(const struct client_options *options, struct error *error) {
    struct client *client = allocate(1, sizeof *client);
    *client = (struct client){.owner = options->owner,
                              .subject = text_of("%s", options->subject),
                              .settings = options->settings,
                              .polls_on_failure = !options->add_callbacks};
    rd_kafka_conf_t *configuration = rd_kafka_conf_new();
    rd_kafka_conf_set_opaque(configuration, client);
    rd_kafka_conf_set_log_cb(configuration, on_log);
    rd_kafka_conf_set_error_cb(configuration, on_error);
    rd_kafka_conf_set_stats_cb(configuration, on_statistics);
    if (options->add_callbacks)
        options->add_callbacks(configuration);
    if (configure(configuration, options, error)) {
        char cause[512];
        client->handle = rd_kafka_new(options->type, configuration, cause, sizeof cause);
        if (client->handle) {
            brokers_introduce(client);
            return client;
        }
        error_set(error, ERROR_INVALID, "librdkafka %s: %s", rd_kafka_version_str(), cause);
    }
    rd_kafka_conf_destroy(configuration);
    client_free(client);
    return nullptr;
}

static void destroy(void *argument) {
    struct client *client = argument;
    if (client->wind_up)
        client->wind_up(client->owner);
    rd_kafka_destroy_flags(client->handle, RD_KAFKA_DESTROY_F_NO_CONSUMER_CLOSE);
}

void client_close(struct client *client, void (*wind_up)(void *owner)) {
    if (!client)
        return;
    client->wind_up = wind_up;
    struct errand *stuck = errand_run(destroy, client, CLOSE_MS);
    if (!stuck) {
        client_free(client);
        return;
    }
    log_warning(client->subject, "going on without a client that librdkafka %s is slow to close",
                rd_kafka_version_str());
    errand_leave(stuck, client_free, client);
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
