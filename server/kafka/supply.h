/* Notices when brokers last sent a consumer records. Private to this folder.
 *
 * librdkafka can be left waiting for a leader that is gone, and never say so. It is as silent while
 * it reads past a large aborted transaction. Only its traffic tells the two apart. */
#pragma once

#include "kafka/client.h"

/* Keeps the client's supplied_ms up to date, once it is made from this configuration. */
void supply_watch(rd_kafka_conf_t *configuration, struct client *client);
