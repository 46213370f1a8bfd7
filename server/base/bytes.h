/* Borrowed bytes (slice) and owned, growing bytes (buffer). Neither ends in a NUL. */
#pragma once

#include <stddef.h>
#include <string.h>

/* Null data is Kafka's null, which differs from empty. */
struct slice {
    const char *data;
    size_t size;
};

#define SLICE(literal) ((struct slice){"" literal, sizeof(literal) - 1})

/* For printing a slice with "%.*s". */
#define SLICE_ARGS(slice) (int)(slice).size, (slice).data

static inline struct slice slice_of(const char *text) {
    return (struct slice){text, strlen(text)};
}

static inline bool slice_starts_with(struct slice whole, struct slice prefix) {
    return whole.size >= prefix.size &&
           (prefix.size == 0 || memcmp(whole.data, prefix.data, prefix.size) == 0);
}

static inline bool slice_equal(struct slice a, struct slice b) {
    return a.size == b.size && slice_starts_with(a, b);
}

/* Byte order, a prefix first. */
static inline int slice_compare(struct slice a, struct slice b) {
    size_t shared = a.size < b.size ? a.size : b.size;
    int order = shared ? memcmp(a.data, b.data, shared) : 0;
    return order ? order : (a.size > b.size) - (a.size < b.size);
}

/* Starts zeroed. Setting size to 0 empties it and keeps the room. */
struct buffer {
    char *data;
    size_t size;
    size_t capacity;
};

void buffer_grow(struct buffer *buffer, size_t extra);
void buffer_free(struct buffer *buffer);
[[gnu::format(printf, 2, 3)]] void buffer_printf(struct buffer *buffer, const char *format, ...);

/* Room for extra bytes at the end. The caller adds what it wrote to size. */
static inline char *buffer_reserve(struct buffer *buffer, size_t extra) {
    if (buffer->capacity - buffer->size <= extra)
        buffer_grow(buffer, extra);
    return buffer->data + buffer->size;
}

static inline void buffer_append(struct buffer *buffer, const void *data, size_t size) {
    char *end = buffer_reserve(buffer, size);
    if (size)
        memcpy(end, data, size);
    buffer->size += size;
}

static inline void buffer_append_slice(struct buffer *buffer, struct slice bytes) {
    buffer_append(buffer, bytes.data, bytes.size);
}

static inline void buffer_append_byte(struct buffer *buffer, char byte) {
    *buffer_reserve(buffer, 1) = byte;
    buffer->size++;
}

/* buffer_append as a callback, for msgpack-c's packer. Always 0. */
int buffer_write(void *buffer, const char *data, size_t size);

/* Valid until the buffer next changes. Never null. */
static inline struct slice buffer_slice(const struct buffer *buffer) {
    return (struct slice){buffer->data ? buffer->data : "", buffer->size};
}

/* Room for a number or a time as text. */
struct spelling {
    char bytes[32];
};
