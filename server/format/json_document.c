#include "format/json_document.h"

#include "format/json_reader.h"
#include "format/picker.h"
#include "value/packed.h"

static bool parse_and_free(struct json_reader *reader, struct slice text, struct arena *arena,
                           struct value *value, struct error *error) {
    static const struct picks everything = {.rest = REST_TO_READ};
    struct picker picker;
    picker_init(&picker, &everything);
    bool parsed = json_read(reader, text, &picker.sink, error);
    if (parsed) {
        picker_finish(&picker);
        *value = picker.root;
        if (value_has_bytes(value))
            value->bytes = arena_copy(arena, value->bytes);
    }
    picker_free(&picker);
    json_reader_free(reader);
    return parsed;
}

bool json_parse(struct slice text, struct arena *arena, struct value *value, struct error *error) {
    return parse_and_free(json_reader_new(), text, arena, value, error);
}

bool json_parse_any_bytes(struct slice text, struct arena *arena, struct value *value,
                          struct error *error) {
    struct json_reader *reader = json_reader_new();
    json_reader_accept_any_bytes(reader);
    return parse_and_free(reader, text, arena, value, error);
}

struct slice json_text_member(const struct value *object, const char *name) {
    struct value member = packed_member(object, slice_of(name));
    return member.kind == VALUE_TEXT ? member.bytes : (struct slice){};
}
