/* Keys and values behind the Schema Registry's prefix: a zero byte, then a schema id of four bytes.
 * Errors complete a sentence that begins "the value", except ERROR_UNAVAILABLE, which is whole. */
#pragma once

#include "format/json_reader.h"
#include "format/schema.h"

#include <endian.h>

enum { FRAME_PREFIX_BYTES = 5, RECENT_SCHEMAS = 64 };

static inline bool is_framed(struct slice bytes) {
    return bytes.size >= FRAME_PREFIX_BYTES && bytes.data[0] == 0;
}

static inline uint32_t frame_schema_id(struct slice framed) {
    uint32_t id = 0;
    memcpy(&id, framed.data + 1, sizeof id);
    return be32toh(id);
}

static inline struct slice frame_contents(struct slice framed) {
    return (struct slice){framed.data + FRAME_PREFIX_BYTES, framed.size - FRAME_PREFIX_BYTES};
}

/* One thread's. Zero it, set the first two, and free `room` at the end. */
struct framed_reader {
    const struct schema_source *schemas; /* null without a [registry] */
    struct json_reader *json;
    const struct schema *recent[RECENT_SCHEMAS]; /* by id, so that most records take no lock */
    struct buffer room;
};

/* Takes any bytes. */
bool framed_read_avro(struct framed_reader *reader, struct slice bytes, struct sink *sink,
                      struct error *error);

bool framed_read_json(struct framed_reader *reader, struct slice framed, struct sink *sink,
                      struct error *error);

/* A text key that is the prefix and JSON becomes that JSON's text, or the text within its quotes.
 * Any other is left as it is. One that could be an int64 too is an error, unless the registry has a
 * JSON schema with its id. */
bool framed_read_text_key(struct framed_reader *reader, struct slice framed, struct sink *sink,
                          struct error *error);
