/* What differs between the librdkafka releases that are supported. */
#pragma once

#include <rdkafka.h>

#define HAS_LEADER_EPOCHS (RD_KAFKA_VERSION >= 0x02010000)
#define HAS_FETCH_QUEUE_BACKOFF (RD_KAFKA_VERSION >= 0x02020000)
#define HAS_TOPIC_IDS (RD_KAFKA_VERSION >= 0x02030000)
#define HAS_GROUP_PROTOCOLS (RD_KAFKA_VERSION >= 0x02040000)
#define HAS_SCRAM_FOR_KAFKA_4 (RD_KAFKA_VERSION >= 0x02060100)

#if HAS_LEADER_EPOCHS
#define EPOCH_OF_MESSAGE(message) rd_kafka_message_leader_epoch(message)
#define EPOCH_OF_POSITION(position) rd_kafka_topic_partition_get_leader_epoch(position)
#else
#define EPOCH_OF_MESSAGE(message) (-1)
#define EPOCH_OF_POSITION(position) (-1)
#endif
