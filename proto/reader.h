/* Reads MessagePack in place, one token at a time. msgpack-c's unpacker is not used because it
 * allocates whatever a header declares, and stops at 32 levels of nesting.
 *
 * Nothing here allocates or recurses. What is read points into the reader's bytes. */
#pragma once

#include "ktable/ktable.h"

#include <string.h>

struct wire_reader {
    const char *at;
    const char *end;
};

static inline struct wire_reader wire_reader_of(struct ktable_bytes bytes) {
    return (struct wire_reader){bytes.data, bytes.size ? bytes.data + bytes.size : bytes.data};
}

enum wire_type {
    WIRE_NIL,
    WIRE_BOOL,
    WIRE_NATURAL,  /* an integer from 0 up */
    WIRE_NEGATIVE, /* an integer below 0 */
    WIRE_REAL,
    WIRE_ARRAY,
    WIRE_MAP,
    WIRE_STR, /* this and the following have a body */
    WIRE_BIN,
    WIRE_EXT, /* its body starts with its type */
};

struct wire_token {
    enum wire_type type;
    union {
        uint64_t natural; /* also a bool, the items or pairs to follow, or the size of a body */
        int64_t negative;
        double real;
    };
    const char *body;
};

enum wire_status { WIRE_OK, WIRE_INCOMPLETE, WIRE_MALFORMED, WIRE_OVERSIZED };

/* The rest of wire_head: the forms whose first byte holds no value. */
enum wire_status wire_long_head(struct wire_reader *reader, struct wire_token *token);

/* Reads a token as far as its body, which need not have arrived. Moves only on WIRE_OK. */
static inline enum wire_status wire_head(struct wire_reader *reader, struct wire_token *token) {
    if (reader->at == reader->end)
        return WIRE_INCOMPLETE;
    uint8_t first = (uint8_t)*reader->at;
    if (first > 0xc0)
        return wire_long_head(reader, token);
    token->type = first == 0xc0   ? WIRE_NIL
                  : first >= 0xa0 ? WIRE_STR
                  : first >= 0x90 ? WIRE_ARRAY
                  : first >= 0x80 ? WIRE_MAP
                                  : WIRE_NATURAL;
    token->natural = first & (first >= 0xa0 ? 0x1f : first >= 0x80 ? 0x0f : 0x7f);
    token->body = ++reader->at;
    return WIRE_OK;
}

static inline uint64_t wire_body_size(const struct wire_token *token) {
    return token->type >= WIRE_STR ? token->natural : 0;
}

/* The values directly inside an array or a map, keys included. */
static inline uint64_t wire_children(const struct wire_token *token) {
    return token->type == WIRE_ARRAY ? token->natural
           : token->type == WIRE_MAP ? 2 * token->natural
                                     : 0;
}

/* Reads a token and its body. */
static inline bool wire_next(struct wire_reader *reader, struct wire_token *token) {
    if (wire_head(reader, token) != WIRE_OK ||
        wire_body_size(token) > (size_t)(reader->end - reader->at))
        return false;
    reader->at += wire_body_size(token);
    return true;
}

static inline struct ktable_bytes wire_body(const struct wire_token *token) {
    return (struct ktable_bytes){token->body, token->natural};
}

/* Each of these reads one thing, or is false and leaves the reader where it was. */

static inline bool wire_read(struct wire_reader *reader, enum wire_type type,
                             struct wire_token *token) {
    struct wire_reader ahead = *reader;
    if (!wire_next(&ahead, token) || token->type != type)
        return false;
    *reader = ahead;
    return true;
}

/* A str or a bin. */
static inline bool wire_read_bytes(struct wire_reader *reader, struct ktable_bytes *bytes) {
    struct wire_reader ahead = *reader;
    struct wire_token token;
    if (!wire_next(&ahead, &token) || (token.type != WIRE_STR && token.type != WIRE_BIN))
        return false;
    *reader = ahead;
    *bytes = wire_body(&token);
    return true;
}

/* The head of an array or a map. */
static inline bool wire_read_count(struct wire_reader *reader, enum wire_type type, size_t *count) {
    struct wire_token token;
    if (!wire_read(reader, type, &token))
        return false;
    *count = token.natural;
    return true;
}

static inline bool wire_read_nil(struct wire_reader *reader) {
    struct wire_token token;
    return wire_read(reader, WIRE_NIL, &token);
}

bool wire_read_integer(struct wire_reader *reader, int64_t *integer);

/* A whole value of any type, still encoded. */
bool wire_read_value(struct wire_reader *reader, struct ktable_bytes *value);

/* A reader of the value that a map holds under this name; of nothing, if it holds none. */
struct wire_reader wire_field(struct wire_reader map, const char *name);

/* The integer that a map holds under this name, or -1. */
int64_t wire_figure(struct wire_reader map, const char *name);

static inline bool wire_is(struct ktable_bytes bytes, const char *text) {
    return bytes.size == strlen(text) && memcmp(bytes.data, text, bytes.size) == 0;
}

/* Finds where a value ends as its bytes arrive, looking at each once. Starts zeroed. */
struct wire_framer {
    uint64_t scanned;
    uint64_t unseen; /* values declared and not reached yet */
};

/* Pass all of the value that has arrived. WIRE_OK gives its size and resets the framer.
 * WIRE_OVERSIZED comes as soon as the headers promise more than the limit. */
enum wire_status wire_frame(struct wire_framer *framer, struct ktable_bytes arrived, size_t limit,
                            size_t *size);
