#include "format/format.h"

#include "base/memory.h"
#include "format/csv_reader.h"
#include "format/envelope.h"

#include <stdlib.h>

struct reader {
    const struct format *format;
    struct json_reader *json;
    struct csv_reader *csv;
};

const char *format_kind_name(enum format_kind kind) {
    static const char *const names[] = {
        [FORMAT_TEXT] = "text",   [FORMAT_JSON] = "json",   [FORMAT_CSV] = "csv",
        [FORMAT_INT32] = "int32", [FORMAT_INT64] = "int64",
    };
    return kind < COUNT_OF(names) ? names[kind] : NULL;
}

struct reader *reader_new(const struct format *format) {
    struct reader *reader = allocate(1, sizeof *reader);
    reader->format = format;
    reader->json = json_reader_new();
    reader->csv = csv_reader_new(&format->columns);
    return reader;
}

void reader_free(struct reader *reader) {
    json_reader_free(reader->json);
    csv_reader_free(reader->csv);
    free(reader);
}

static bool send_scalar(struct slice source, struct value scalar, struct sink *sink) {
    sink->start(sink, source);
    sink->scalar(sink, &scalar);
    return true;
}

/* Big-endian two's complement, as Java's serializers write it. */
static bool read_integer(struct slice bytes, size_t width, struct sink *sink, struct error *error) {
    if (bytes.size != width)
        return fail(error, ERROR_INVALID, "has %zu bytes, but an int%zu has %zu", bytes.size,
                    8 * width, width);
    uint64_t bits = bytes.data[0] & 0x80 ? UINT64_MAX : 0;
    for (size_t i = 0; i < width; i++)
        bits = bits << 8 | (uint8_t)bytes.data[i];
    return send_scalar(bytes, value_integer((int64_t)bits), sink);
}

static bool read_by_kind(struct reader *reader, struct slice bytes, struct sink *sink,
                         struct error *error) {
    if (bytes.size > LIMIT_MESSAGE_BYTES)
        return fail(error, ERROR_TOO_LARGE, "is larger than %ld MiB", LIMIT_MESSAGE_BYTES / MIB);
    switch (reader->format->kind) {
    case FORMAT_JSON:
        return envelope_read(reader->json, bytes, sink, error);
    case FORMAT_CSV:
        return csv_read(reader->csv, bytes, sink, error);
    case FORMAT_INT32:
        return read_integer(bytes, sizeof(int32_t), sink, error);
    case FORMAT_INT64:
        return read_integer(bytes, sizeof(int64_t), sink, error);
    default:
        return send_scalar(bytes, value_text(bytes), sink);
    }
}

bool reader_read(struct reader *reader, struct slice bytes, struct sink *sink,
                 struct error *error) {
    if (read_by_kind(reader, bytes, sink, error))
        return true;
    struct error cause = *error;
    return fail(error, cause.code, "the %s %s", reader->format->is_key ? "key" : "value",
                cause.text);
}

struct slice format_source_text(const struct format *format, struct slice bytes) {
    return bytes;
}
