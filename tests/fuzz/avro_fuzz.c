/* The input is a schema, a newline and a record. Each is refused, or the record becomes JSON. */
#include "fuzz.h"

#include "format/avro_reader.h"
#include "format/json_document.h"
#include "format/picker.h"
#include "value/json_writer.h"

static void read_record(const struct avro_type *type, struct slice record, struct arena *arena) {
    static const struct picks everything = {.rest = REST_TO_READ};
    struct picker picker;
    struct buffer room = {};
    struct error error;
    picker_init(&picker, &everything);
    if (avro_read(type, record, &picker.sink, &room, &error)) {
        struct buffer json = {};
        struct value reread;
        picker_finish(&picker);
        require(json_write_sorted(&json, &picker.root, arena));
        require(json_parse(buffer_slice(&json), arena, &reread, &error));
        buffer_free(&json);
    }
    picker_free(&picker);
    buffer_free(&room);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *text = (const char *)data;
    const char *newline = memchr(text, '\n', size);
    if (!newline)
        return 0;
    struct slice schema = {text, (size_t)(newline - text)};
    struct arena arena = {};
    struct error error;
    const struct avro_type *type = avro_compile(schema, &arena, &error);
    if (type)
        read_record(type, (struct slice){newline + 1, size - schema.size - 1}, &arena);
    arena_free(&arena);
    return 0;
}
