#include "format/json_document.h"

#include "format/json_reader.h"
#include "format/picker.h"
#include "value/packed.h"

bool json_parse(struct slice text, struct arena *arena, struct value *value, struct error *error) {
    static const struct picks everything = {.whole = true};
    struct json_reader *reader = json_reader_new();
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

struct slice json_text_member(const struct value *object, const char *name) {
    struct value member = packed_member(object, slice_of(name));
    return member.kind == VALUE_TEXT ? member.bytes : (struct slice){0};
}
