/* A place in a topic. */
#pragma once

#include <stdint.h>

constexpr int PARTITION_ALL = -1;
constexpr int OFFSET_NONE = -1;

struct position {
    const char *topic;
    int32_t partition;
    int64_t offset;
};
