#include "format/envelope.h"

#include "base/utf8.h"
#include "format/json_skip.h"

static bool is_schema(struct slice value) {
    struct json_skipper skipper = json_skipper_of(value);
    for (struct json_member member; json_next_member(&skipper, &member);)
        if (slice_equal(member.name, SLICE("type")))
            return true;
    return slice_equal(value, SLICE("null"));
}

/* Spares other objects the skipping of their first member. */
static bool begins_like_wrapper(struct json_skipper skipper) {
    const char *at = skipper.at ? json_skip_space(skipper.at, skipper.end) : skipper.end;
    struct slice rest = {at, (size_t)(skipper.end - at)};
    return slice_starts_with(rest, SLICE("\"schema\"")) ||
           slice_starts_with(rest, SLICE("\"payload\""));
}

/* Null unless the text is a wrapper. As with any repeated name, the last of each wins. */
static struct slice payload_of(struct slice text) {
    struct json_skipper skipper = json_skipper_of(utf8_without_mark(text));
    struct slice none = {}, payload = none;
    bool has_schema = false;
    if (!begins_like_wrapper(skipper))
        return none;
    for (struct json_member member; json_next_member(&skipper, &member);) {
        if (slice_equal(member.name, SLICE("schema")))
            has_schema = is_schema(member.value);
        else if (slice_equal(member.name, SLICE("payload")))
            payload = member.value;
        else
            return none;
    }
    return skipper.vouches && has_schema && utf8_is_valid(text) ? payload : none;
}

bool envelope_read(struct json_reader *reader, struct slice text, struct sink *sink,
                   struct error *error) {
    struct slice payload = payload_of(text);
    return json_read(reader, payload.data ? payload : text, sink, error);
}
