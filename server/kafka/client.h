/* A librdkafka handle set up as every one in the server is. Private to this folder. */
#pragma once

#include "base/error.h"
#include "base/setting.h"
#include "kafka/position.h"
#include "kafka/settings.h"
#include "kafka/versions.h"

/* How long a call waits for a broker. The connection is kept for the next try. */
#define KAFKA_REQUEST_MS 2000

struct property {
    const char *name;
    const char *value; /* null leaves it unset */
};

struct client_options {
    const char *subject; /* who speaks in the log; must outlive the client */
    rd_kafka_type_t type;
    const struct settings *settings;  /* the user's */
    const struct property *preferred; /* the user's win over these; ends at a null name */
    const struct property *required;  /* and these over the user's */
    void (*add_callbacks)(rd_kafka_conf_t *configuration);
};

/* The first member of the struct that uses it, since callbacks get its address. It must not move.
 */
struct client {
    rd_kafka_t *handle;
    const char *subject;
    struct error trouble; /* the last that librdkafka reported on its own, if text is not empty */
    const struct settings *settings;
    bool polls_on_failure; /* it has no callback but for errors, so that is always safe */
};

bool client_open(struct client *client, const struct client_options *options, struct error *error);

/* Leaves no group: a consumer that wants to has done so. */
void client_close(struct client *client);

void client_note_trouble(struct client *client, rd_kafka_resp_err_t code, const char *text);

/* Fills in the error for a failed call, and returns false. A mere time-out is explained by what
 * librdkafka last reported, such as refused credentials. */
bool client_fail(struct client *client, rd_kafka_resp_err_t code, struct error *error);

/* The same for the calls that give an error object, which is freed. True if it is null. */
bool client_succeeded(rd_kafka_error_t *outcome, struct error *error);

/* False if the handle has failed for good. */
bool client_is_sound(struct client *client, struct error *error);

/* Asks a broker, which also refreshes what librdkafka knows of the topic. 0 on failure, with
 * ERROR_NOT_FOUND if there is no such topic. first_leader may be null. */
int32_t client_count_partitions(struct client *client, const char *topic, int32_t *first_leader,
                                struct error *error);

/* Replaces each offset, a time or RD_KAFKA_OFFSET_BEGINNING or _END, with the offset that it
 * stands for. The end is the read-committed one. A time after the last record becomes _END. */
bool client_resolve_offsets(struct client *client, struct position *positions, size_t count,
                            struct error *error);

/* For a handle that commits without joining: closing waits this long for an unanswered commit. */
#define OUTSIDER_SESSION \
    { "session.timeout.ms", "2000" }

/* Commits for the handle's group. Unlike librdkafka's own, it gives up soon. */
rd_kafka_resp_err_t client_commit(struct client *client,
                                  const rd_kafka_topic_partition_list_t *list);

void list_set_metadata(rd_kafka_topic_partition_t *element, const char *text);
rd_kafka_resp_err_t list_first_error(const rd_kafka_topic_partition_list_t *list);

/* Every partition at one offset. The caller frees the array. */
struct position *positions_of_topic(const char *topic, size_t partition_count, int64_t offset);

/* The caller destroys the list. */
rd_kafka_topic_partition_list_t *list_of_positions(const struct position *positions, size_t count);
