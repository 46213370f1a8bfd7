/* The brokers last seen in each cluster, for any thread. A new handle starts from them too, so it
 * does not depend on the bootstrap servers still being up. Private to this folder. */
#pragma once

#include "kafka/client.h"

void brokers_remember(const struct client *client, const rd_kafka_metadata_t *metadata);
void brokers_introduce(const struct client *client);
