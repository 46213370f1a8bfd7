#include "pipeline/inputs.h"

#include "base/memory.h"
#include "value/json_writer.h"

#include <stdlib.h>

static void part_reader_init(struct part_reader *reader, const struct part *part) {
    reader->part = part;
    reader->reader = format_reader_new(&part->format);
    picker_init(&reader->picker, &part->picks);
}

static void part_reader_free(struct part_reader *reader) {
    format_reader_free(reader->reader);
    picker_free(&reader->picker);
}

void inputs_init(struct inputs *inputs, const struct names *names, struct error *error) {
    *inputs = (struct inputs){
        .names = names,
        .evaluation = {.inputs = inputs->groups, .error = error},
        .headers = allocate(names->headers.count, sizeof *inputs->headers),
        .rows = allocate(names->join_names.count, sizeof *inputs->rows),
    };
    part_reader_init(&inputs->key, &names->key);
    part_reader_init(&inputs->value, &names->value);
    inputs->groups[INPUTS_RECORD] = inputs->record;
    inputs->groups[INPUTS_KEY_FIELDS] = inputs->key.picker.fields;
    inputs->groups[INPUTS_VALUE_FIELDS] = inputs->value.picker.fields;
    inputs->groups[INPUTS_HEADERS] = inputs->headers;
    inputs->groups[INPUTS_ROWS] = inputs->rows;
}

void inputs_free(struct inputs *inputs) {
    evaluation_free(&inputs->evaluation);
    part_reader_free(&inputs->key);
    part_reader_free(&inputs->value);
    buffer_free(&inputs->key_json);
    free(inputs->headers);
    free(inputs->rows);
}

static struct value text_or_null(struct slice bytes) {
    return bytes.data ? value_text(bytes) : value_null(NULL_STATED);
}

static void take_headers(struct inputs *inputs, const struct record *record) {
    const struct name_set *wanted = &inputs->names->headers;
    for (size_t i = 0; i < wanted->count; i++)
        inputs->headers[i] = value_null(NULL_MISSING);
    for (size_t i = 0; i < record->header_count; i++) {
        size_t header = name_set_find(wanted, record->headers[i].name);
        if (header != NAME_ABSENT)
            inputs->headers[header] = text_or_null(record->headers[i].value);
    }
}

void inputs_start(struct inputs *inputs, const struct record *record) {
    arena_reset(&inputs->evaluation.scratch);
    if (inputs->names->headers.count)
        take_headers(inputs, record);
    if (!inputs->names->reads_metadata)
        return;
    inputs->record[RECORD_TIMESTAMP] = record->timestamp == TIMESTAMP_NONE
                                           ? value_null(NULL_MISSING)
                                           : value_integer(record->timestamp);
    inputs->record[RECORD_TOPIC] =
        record->topic ? value_text(slice_of(record->topic)) : value_null(NULL_MISSING);
    inputs->record[RECORD_PARTITION] = value_integer(record->partition);
    inputs->record[RECORD_OFFSET] = value_integer(record->offset);
}

static bool read_part(struct part_reader *reader, struct slice bytes, struct error *error) {
    struct picker *picker = &reader->picker;
    if (!bytes.data) {
        picker->sink.start(&picker->sink, bytes);
        picker->root = value_null(NULL_STATED);
        return true;
    }
    if (!format_read(reader->reader, bytes, &picker->sink, error))
        return false;
    picker_finish(picker);
    enum value_kind kind = picker->root.kind;
    return !reader->part->needs_object || kind == VALUE_OBJECT || kind == VALUE_NULL ||
           fail(error, ERROR_INVALID, "the %s is %s, not an object with fields",
                reader->part->format.is_key ? "key" : "value", value_kind_name(kind));
}

/* What bare kafka.key is. */
static struct value whole_key(struct inputs *inputs, struct slice bytes) {
    const struct format *format = &inputs->names->key.format;
    const struct value *root = &inputs->key.picker.root;
    if (bytes.data && (format->kind == FORMAT_JSON || format->kind == FORMAT_CSV))
        return value_text(format_source_text(format, bytes));
    if (!value_is_container(root) || inputs->names->key.picks.rest == REST_UNWANTED)
        return *root;
    inputs->key_json.size = 0;
    json_write_sorted(&inputs->key_json, root, &inputs->evaluation.scratch);
    return value_text(buffer_slice(&inputs->key_json));
}

bool inputs_read_key(struct inputs *inputs, struct slice key) {
    if (!read_part(&inputs->key, key, inputs->evaluation.error))
        return false;
    inputs->record[RECORD_KEY] = whole_key(inputs, key);
    return true;
}

bool inputs_read_value(struct inputs *inputs, struct slice value) {
    if (!read_part(&inputs->value, value, inputs->evaluation.error))
        return false;
    const struct picker *picker = &inputs->value.picker;
    size_t field = inputs->names->value_field;
    if (field != NAME_ABSENT)
        inputs->record[RECORD_VALUE] =
            picker->root.kind == VALUE_OBJECT ? picker->fields[field] : picker->root;
    return true;
}
