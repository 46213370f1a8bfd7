/* Tells one topic from another of the same name. Private to this folder.
 *
 * An identity is "CLUSTER/ID", where ID is the topic's id. Where librdkafka cannot read ids, a
 * table uses a random marker instead, kept as an offset of a group that never has members: deleting
 * the topic erases it. All instances share the marker, so that their snapshots suit each other. */
#pragma once

#include "kafka/client.h"
#include "kafka/probe.h"

#define MARKER_GROUP "ktabled-identity"

struct inquiry {
    struct client *client;
    rd_kafka_queue_t *queue;
    enum probe_purpose purpose;
    const char *topic;
    struct topic_facts *facts;
};

/* Sends what it can without waiting. identity_receive must follow. */
void identity_request(const struct inquiry *inquiry);

/* Sets the identity. Fails if the topic no longer has the facts' partition count. */
bool identity_receive(const struct inquiry *inquiry, struct error *error);
