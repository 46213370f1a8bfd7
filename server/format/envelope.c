#include "format/envelope.h"

#include "base/utf8.h"
#include "format/json_skip.h"

/* Passes the payload on in the hope that this is a wrapper, and notes whether it was. */
struct envelope {
    struct sink sink;
    struct sink *inner; /* null when only the shape is of interest */
    struct slice source;
    size_t depth;
    bool in_payload;
    bool has_payload;
    bool has_schema;
    bool has_other;
};

static void on_start(struct sink *sink, struct slice source) {
    ((struct envelope *)sink)->source = source;
}

static void on_scalar(struct sink *sink, const struct value *scalar) {
    struct envelope *envelope = (struct envelope *)sink;
    if (envelope->in_payload)
        envelope->inner->scalar(envelope->inner, scalar);
    else if (envelope->depth == 1)
        envelope->has_schema = scalar->kind == VALUE_NULL;
}

static void on_open(struct sink *sink, enum value_kind kind) {
    struct envelope *envelope = (struct envelope *)sink;
    envelope->depth++;
    if (envelope->in_payload)
        envelope->inner->open(envelope->inner, kind);
}

/* As with any repeated name, the last schema and the last payload win. */
static bool on_outer_member(struct envelope *envelope, struct slice name) {
    envelope->in_payload = false;
    if (slice_equal(name, SLICE("schema"))) {
        envelope->has_schema = false;
        return !envelope->has_other;
    }
    if (slice_equal(name, SLICE("payload")))
        envelope->has_payload = true;
    else
        envelope->has_other = true;
    envelope->in_payload = envelope->inner && !envelope->has_other;
    if (envelope->in_payload)
        envelope->inner->start(envelope->inner, envelope->source);
    return envelope->in_payload;
}

static bool on_member(struct sink *sink, struct slice name) {
    struct envelope *envelope = (struct envelope *)sink;
    if (envelope->depth == 1)
        return on_outer_member(envelope, name);
    if (envelope->in_payload)
        return envelope->inner->member(envelope->inner, name);
    envelope->has_schema |= envelope->depth == 2 && slice_equal(name, SLICE("type"));
    return false;
}

static void on_close(struct sink *sink) {
    struct envelope *envelope = (struct envelope *)sink;
    if (--envelope->depth && envelope->in_payload)
        envelope->inner->close(envelope->inner);
}

static bool begins_like_wrapper(struct slice text) {
    const char *end = text.data + text.size;
    const char *at = json_skip_space(utf8_without_mark(text).data, end);
    if (at == end || *at != '{')
        return false;
    at = json_skip_space(at + 1, end);
    text = (struct slice){at, (size_t)(end - at)};
    return slice_starts_with(text, SLICE("\"schema\"")) ||
           slice_starts_with(text, SLICE("\"payload\""));
}

enum reading { READ_WRAPPER, READ_OTHER, READ_FAILED };

static enum reading read_as_wrapper(struct json_reader *reader, struct slice text,
                                    struct sink *inner, struct error *error) {
    struct envelope envelope = {{on_start, on_scalar, on_open, on_member, .close = on_close},
                                .inner = inner};
    if (!json_read(reader, text, &envelope.sink, error))
        return READ_FAILED;
    return envelope.has_schema && envelope.has_payload && !envelope.has_other ? READ_WRAPPER
                                                                              : READ_OTHER;
}

bool envelope_read(struct json_reader *reader, struct slice text, struct sink *sink,
                   struct error *error) {
    if (begins_like_wrapper(text)) {
        enum reading reading = read_as_wrapper(reader, text, sink, error);
        if (reading == READ_WRAPPER)
            return true;
        /* As a plain object, a wrapper with a faulty payload would only seem to lack fields. */
        struct error ignored;
        if (reading == READ_FAILED && read_as_wrapper(reader, text, NULL, &ignored) == READ_WRAPPER)
            return false;
    }
    return json_read(reader, text, sink, error);
}
