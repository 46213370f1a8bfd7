/* A place in a topic. */
#pragma once

#include <stdint.h>

#define PARTITION_ALL (-1)
#define OFFSET_NONE (-1)

struct position {
    const char *topic;
    int32_t partition;
    int64_t offset;
};
