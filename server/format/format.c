#include "format/format.h"

#include "base/memory.h"
#include "format/csv_reader.h"
#include "format/envelope.h"
#include "format/framed.h"

#include <stdlib.h>

struct format_reader {
    const struct format *format;
    struct json_reader *json;
    struct csv_reader *csv;
    struct framed_reader framed;
};

const char *format_kind_name(enum format_kind kind) {
    static const char *const names[] = {
        [FORMAT_TEXT] = "text",   [FORMAT_JSON] = "json",   [FORMAT_CSV] = "csv",
        [FORMAT_INT32] = "int32", [FORMAT_INT64] = "int64", [FORMAT_AVRO] = "avro",
    };
    return kind < COUNT_OF(names) ? names[kind] : nullptr;
}

struct format_reader *format_reader_new(const struct format *format) {
    struct format_reader *reader = allocate(1, sizeof *reader);
    reader->format = format;
    reader->json = json_reader_new();
    reader->csv = csv_reader_new(&format->columns);
    reader->framed = (struct framed_reader){.schemas = format->schemas, .json = reader->json};
    return reader;
}

void format_reader_free(struct format_reader *reader) {
    json_reader_free(reader->json);
    csv_reader_free(reader->csv);
    buffer_free(&reader->framed.room);
    free(reader);
}

/* Big-endian two's complement, as Java's serializers write it. */
static bool read_integer(struct slice bytes, size_t width, struct sink *sink, struct error *error) {
    if (bytes.size != width)
        return fail(error, ERROR_INVALID, "has %zu bytes, but an int%zu has %zu", bytes.size,
                    8 * width, width);
    uint64_t bits = bytes.data[0] & 0x80 ? UINT64_MAX : 0;
    for (size_t i = 0; i < width; i++)
        bits = bits << 8 | (uint8_t)bytes.data[i];
    return sink_send_scalar(sink, bytes, value_integer((int64_t)bits));
}

/* Taken as text, an Avro key would match no row, or only those with its own schema id. */
static bool read_text(struct format_reader *reader, struct slice bytes, struct sink *sink,
                      struct error *error) {
    /* No registry gives the id 0, with which every small int64 begins. */
    if (!reader->format->is_key || !is_framed(bytes) || frame_schema_id(bytes) == 0)
        return sink_send_scalar(sink, bytes, value_text(bytes));
    if (reader->format->may_be_avro)
        return fail(error, ERROR_INVALID,
                    "looks like Avro, as the values are; set key_format to avro, or else to int64 "
                    "or text");
    return framed_read_text_key(&reader->framed, bytes, sink, error);
}

static bool read_by_kind(struct format_reader *reader, struct slice bytes, struct sink *sink,
                         struct error *error) {
    if (bytes.size > LIMIT_MESSAGE_BYTES)
        return fail(error, ERROR_TOO_LARGE, "is larger than %ld MiB", LIMIT_MESSAGE_BYTES / MIB);
    switch (reader->format->kind) {
    case FORMAT_JSON:
        if (is_framed(bytes))
            return framed_read_json(&reader->framed, bytes, sink, error);
        return envelope_read(reader->json, bytes, sink, error);
    case FORMAT_CSV:
        return csv_read(reader->csv, bytes, sink, error);
    case FORMAT_INT32:
        return read_integer(bytes, sizeof(int32_t), sink, error);
    case FORMAT_INT64:
        return read_integer(bytes, sizeof(int64_t), sink, error);
    case FORMAT_AVRO:
        return framed_read_avro(&reader->framed, bytes, sink, error);
    default:
        return read_text(reader, bytes, sink, error);
    }
}

bool format_read(struct format_reader *reader, struct slice bytes, struct sink *sink,
                 struct error *error) {
    if (read_by_kind(reader, bytes, sink, error))
        return true;
    if (error->code != ERROR_UNAVAILABLE)
        error_lead(error, reader->format->is_key ? "the key" : "the value");
    return false;
}

struct slice format_source_text(const struct format *format, struct slice bytes) {
    return format->kind == FORMAT_JSON && is_framed(bytes) ? frame_contents(bytes) : bytes;
}
