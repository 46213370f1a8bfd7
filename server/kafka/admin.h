/* Admin requests about one topic, answered on a queue. Naming a broker, rather than -1, spares a
 * connection and a wait for the controller. Private to this folder. */
#pragma once

#include "kafka/client.h"
#include "kafka/probe.h"

/* Waits for the answer to the request made last, which the caller destroys. Null on failure, after
 * which the queue is unfit for more: the answer may yet come. */
rd_kafka_event_t *admin_answer(struct client *client, rd_kafka_queue_t *queue, struct error *error);

/* A refusal to tell is no failure: the settings are then assumed. */
bool admin_read_settings(struct client *client, rd_kafka_queue_t *queue, const char *topic,
                         int32_t broker, struct topic_settings *settings, struct error *error);

#if HAS_TOPIC_IDS
void admin_request_description(struct client *client, rd_kafka_queue_t *queue, const char *topic,
                               int32_t broker, bool with_permissions);

/* It lasts as long as the answer. Null on failure. */
const rd_kafka_TopicDescription_t *admin_description(struct client *client,
                                                     rd_kafka_event_t *answer, struct error *error);
#endif
