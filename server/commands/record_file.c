#include "commands/record_file.h"

#include "base/clock.h"
#include "base/utf8.h"
#include "format/json_document.h"
#include "value/json_writer.h"
#include "value/packed.h"

#include <stdio.h>

struct record_file {
    FILE *file;
    struct buffer text;
    struct arena arena;
    struct record_line line;
};

/* kcat prints what it has decoded itself, such as Avro, as JSON rather than as text. */
static struct slice bytes_of(struct value value, struct arena *arena) {
    if (value.kind == VALUE_NULL)
        return (struct slice){};
    if (value.kind == VALUE_TEXT)
        return value.bytes;
    struct buffer json = {};
    json_write(&json, &value);
    struct slice copy = arena_copy(arena, buffer_slice(&json));
    buffer_free(&json);
    return copy;
}

static int64_t integer_or(const struct value *object, const char *name, int64_t absent) {
    struct value member = packed_member(object, slice_of(name));
    return member.kind == VALUE_INTEGER ? member.integer : absent;
}

/* Names and values by turns, in an array or an object. */
static void take_headers(struct value list, struct arena *arena, struct record *record) {
    if (!value_is_container(&list))
        return;
    struct items items = items_of(&list);
    struct header *headers = arena_take(arena, items.left / 2 * sizeof *headers);
    record->headers = headers;
    for (struct value name, value; items_next(&items, &name) && items_next(&items, &value);)
        headers[record->header_count++] =
            (struct header){bytes_of(name, arena), bytes_of(value, arena)};
}

static void read_envelope(struct value line, struct arena *arena, struct record *record) {
    struct slice topic = json_text_member(&line, "topic");
    if (topic.data)
        record->topic = arena_copy(arena, topic).data;
    record->partition = (int32_t)integer_or(&line, "partition", record->partition);
    record->offset = integer_or(&line, "offset", record->offset);
    record->timestamp = integer_or(&line, "ts", record->timestamp);
    record->key = bytes_of(packed_member(&line, SLICE("key")), arena);
    record->value = bytes_of(packed_member(&line, SLICE("payload")), arena);
    take_headers(packed_member(&line, SLICE("headers")), arena, record);
}

static void read_pair(struct slice text, struct record_line *line) {
    const char *bar = memchr(text.data, '|', text.size);
    line->lacks_separator = !bar;
    line->record.value = text;
    if (!bar)
        return;
    line->record.key = (struct slice){text.data, (size_t)(bar - text.data)};
    line->record.value = (struct slice){bar + 1, text.size - line->record.key.size - 1};
    if (text_trim(line->record.key).size != line->record.key.size)
        fprintf(stderr, "%s:%zu: note: the spaces around the key are part of it\n", line->file,
                line->number);
}

static bool has_member(const struct value *object, const char *name) {
    return packed_member(object, slice_of(name)).cause != NULL_MISSING;
}

static bool begins_like_envelope(struct slice text) {
    struct slice offset = SLICE("\"offset\":");
    return text.data && slice_starts_with(text, SLICE("{\"topic\":")) &&
           memmem(text.data, text.size, offset.data, offset.size);
}

static bool read_line(struct record_file *in, struct slice text, struct error *error) {
    struct value line;
    bool is_json =
        slice_starts_with(text, SLICE("{")) && json_parse_any_bytes(text, &in->arena, &line, error);
    if (is_json && has_member(&line, "key") && has_member(&line, "payload")) {
        read_envelope(line, &in->arena, &in->line.record);
    } else if (!is_json && begins_like_envelope(text)) {
        error_lead(error, "the line begins as kcat -J's do, but");
        return false;
    } else {
        read_pair(text, &in->line);
    }
    return true;
}

static bool check_first_line(struct slice text, bool is_last, struct error *error) {
    if (slice_starts_with(text, SLICE("\xff\xfe")) || slice_starts_with(text, SLICE("\xfe\xff")))
        return fail(error, ERROR_INVALID, "the file is UTF-16; save it as UTF-8");
    if (is_last && text.size && memchr(text.data, '\r', text.size) &&
        !memchr(text.data, '\0', text.size))
        return fail(error, ERROR_INVALID,
                    "the lines end in CR alone; save the file with LF or CRLF");
    return true;
}

/* Unlike getline, it stops at a limit. At the end of the file the text is null. */
static bool next_text(struct record_file *in, struct slice *text, struct error *error) {
    int byte = 0;
    in->text.size = 0;
    in->line.number++;
    while ((byte = getc_unlocked(in->file)) != EOF && byte != '\n') {
        if (in->text.size == 2 * LIMIT_MESSAGE_BYTES)
            return fail(error, ERROR_TOO_LARGE, "the line is longer than %ld MiB",
                        2 * LIMIT_MESSAGE_BYTES / MIB);
        buffer_append_byte(&in->text, (char)byte);
    }
    if (ferror(in->file))
        return fail_errno(error, "cannot read");
    *text = byte == EOF && !in->text.size ? (struct slice){} : buffer_slice(&in->text);
    text->size -= text->size && text->data[text->size - 1] == '\r';
    *text = utf8_without_mark(*text); /* files that were joined have one each */
    return in->line.number > 1 || check_first_line(*text, byte == EOF, error);
}

static bool visit_all(struct record_file *in, const char *topic, record_line_visitor *visit,
                      void *context, struct error *error) {
    int64_t offset = 0;
    for (struct slice text; next_text(in, &text, error);) {
        if (!text.data)
            return true;
        if (!text_trim(text).size)
            continue;
        arena_reset(&in->arena);
        in->line.lacks_separator = false;
        in->line.record =
            (struct record){.topic = topic, .offset = offset++, .timestamp = clock_wall_ms()};
        if (!read_line(in, text, error) || !visit(context, &in->line, error))
            break;
    }
    return fail_within(error, "%s:%zu", in->line.file, in->line.number);
}

bool record_file_read(const char *path, const char *topic, record_line_visitor *visit,
                      void *context, struct error *error) {
    struct record_file in = {.file = path ? fopen(path, "re") : stdin,
                             .line.file = path ? path : "stdin"};
    if (!in.file)
        return fail_errno(error, "cannot open %s", path);
    bool done = visit_all(&in, topic, visit, context, error);
    if (path)
        fclose(in.file);
    buffer_free(&in.text);
    arena_free(&in.arena);
    return done;
}
