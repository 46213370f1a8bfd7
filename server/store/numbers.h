/* Little-endian numbers in stored bytes. Whoever takes one has checked that it is there. */
#pragma once

#include "base/bytes.h"

#include <endian.h>
#include <stdint.h>

static inline void put_number(struct buffer *bytes, int64_t number, size_t width) {
    uint64_t little = htole64((uint64_t)number);
    buffer_append(bytes, &little, width);
}

static inline struct slice take_bytes(struct slice *rest, size_t size) {
    struct slice taken = {rest->data, size};
    *rest = (struct slice){rest->data + size, rest->size - size};
    return taken;
}

/* Unsigned below a width of 8. */
static inline int64_t take_number(struct slice *rest, size_t width) {
    uint64_t little = 0;
    memcpy(&little, take_bytes(rest, width).data, width);
    return (int64_t)le64toh(little);
}

static inline void put_sized(struct buffer *bytes, struct slice text) {
    put_number(bytes, (int64_t)text.size, 4);
    buffer_append_slice(bytes, text);
}

static inline struct slice take_sized(struct slice *rest) {
    return take_bytes(rest, (size_t)take_number(rest, 4));
}

/* Whether take_sized would stay within the bytes, after `skip` others. */
static inline bool holds_sized(struct slice rest, size_t skip) {
    if (rest.size < skip + 4)
        return false;
    take_bytes(&rest, skip);
    size_t size = (size_t)take_number(&rest, 4);
    return size <= rest.size;
}
