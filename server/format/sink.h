/* The events into which every format reads a key or a value.
 *
 * A reader sends one value: a scalar, or open, the contents and close. It nests no deeper than
 * LIMIT_NESTING, and text within a container is valid UTF-8. Bytes that lie outside the source last
 * only as long as the call. A reader that fails may stop anywhere. */
#pragma once

#include "value/name_set.h"
#include "value/value.h"

/* The first member of the struct that receives the events. */
struct sink {
    /* Comes first, and drops whatever an earlier read left. */
    void (*start)(struct sink *sink, struct slice source);
    void (*scalar)(struct sink *sink, const struct value *scalar);
    void (*open)(struct sink *sink, enum value_kind kind);
    /* Names the next value of an object. False asks for that value not to be sent. */
    bool (*member)(struct sink *sink, struct slice name);
    void (*close)(struct sink *sink);
    /* If set, no other member of a root object is wanted, so a reader need not name the others. */
    const struct name_set *only_members;
    /* If set too, the others are wanted after all, but as text. A JSON reader either lists every
     * member here, as a struct json_member, or leaves it empty and sends them all. */
    struct buffer *written_members;
};

/* All the events of a source that is one scalar. Always true. */
static inline bool sink_send_scalar(struct sink *sink, struct slice source, struct value scalar) {
    sink->start(sink, source);
    sink->scalar(sink, &scalar);
    return true;
}
