/* A librdkafka handle, set up as every one in the server is, and its failures put into words. For
 * one thread. Private to this folder. */
#pragma once

#include "base/error.h"
#include "base/setting.h"
#include "kafka/settings.h"
#include "kafka/statistics.h"
#include "kafka/versions.h"

/* How long a call waits for a broker. The connection is kept for the next try. */
constexpr int KAFKA_REQUEST_MS = 2000;

struct property {
    const char *name;
    const char *value; /* null leaves it unset */
};

struct client_options {
    const char *subject; /* who speaks in the log */
    rd_kafka_type_t type;
    const struct settings *settings;  /* the user's */
    const struct property *preferred; /* the user's win over these; ends at a null name */
    const struct property *required;  /* and these over the user's */
    void (*add_callbacks)(rd_kafka_conf_t *configuration);
    void *owner; /* for those callbacks, whose opaque pointer is the client */
};

struct client {
    rd_kafka_t *handle;
    void *owner;
    void (*wind_up)(void *owner);
    char *subject;
    struct error trouble; /* the last that librdkafka reported on its own, if text is not empty */
    const struct settings *settings;
    bool polls_on_failure; /* it has no callback of its own, so that is always safe */
    struct statistics statistics;
};

struct client *client_open(const struct client_options *options, struct error *error);

/* librdkafka's calls for closing have no time limit, and some never return after a topic or a
 * broker has gone. So they are made on another thread, which is left behind after some seconds.
 * That thread first calls wind_up, unless it is null, to release the owner and all that it has of
 * the handle. The client may be null. */
void client_close(struct client *client, void (*wind_up)(void *owner));

void client_note_trouble(struct client *client, rd_kafka_resp_err_t code, const char *text);

/* Fills in the error for a failed call, and returns false. A mere time-out is explained by what
 * librdkafka last reported, such as refused credentials. */
bool client_fail(struct client *client, rd_kafka_resp_err_t code, struct error *error);

/* The same for the calls that give an error object, which is freed. True if it is null. */
bool client_succeeded(rd_kafka_error_t *outcome, struct error *error);

/* False if the handle has failed for good. */
bool client_is_sound(struct client *client, struct error *error);
