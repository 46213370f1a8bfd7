/* Admin requests about one topic, answered on a queue. Private to this folder. */
#pragma once

#include "kafka/client.h"
#include "kafka/probe.h"

/* The broker is asked directly, which spares a connection and a wait for the controller. */
rd_kafka_AdminOptions_t *admin_options(struct client *client, int32_t broker);

/* Waits for the answer to the request made last, which the caller destroys. Null on failure. */
rd_kafka_event_t *admin_answer(struct client *client, rd_kafka_queue_t *queue, struct error *error);

/* A refusal to tell is no failure: the settings are then assumed. */
bool admin_read_settings(struct client *client, rd_kafka_queue_t *queue, const char *topic,
                         int32_t broker, struct topic_settings *settings, struct error *error);
