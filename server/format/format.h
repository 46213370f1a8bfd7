/* How a topic's keys or values are written, and the reader that turns them into events. */
#pragma once

#include "base/error.h"
#include "format/sink.h"
#include "value/name_set.h"

enum format_kind { FORMAT_TEXT, FORMAT_JSON, FORMAT_CSV, FORMAT_INT32, FORMAT_INT64, FORMAT_AVRO };

struct format {
    enum format_kind kind;
    bool is_key;
    bool may_be_avro;                    /* a key beside Avro values, whose format nobody stated */
    struct name_set columns;             /* of csv */
    const struct schema_source *schemas; /* null without a [registry] */
};

/* As a setting spells it. Null past the last. */
const char *format_kind_name(enum format_kind kind);

/* Whether what it reads can have fields. */
static inline bool format_has_fields(const struct format *format) {
    return format->kind == FORMAT_JSON || format->kind == FORMAT_CSV || format->kind == FORMAT_AVRO;
}

/* One thread's working memory for a format, which must outlive it. */
struct format_reader;

struct format_reader *format_reader_new(const struct format *format);
void format_reader_free(struct format_reader *reader);

/* The bytes are not null. ERROR_UNAVAILABLE means that nobody can tell yet; any other error is the
 * fault of the bytes. */
bool format_read(struct format_reader *reader, struct slice bytes, struct sink *sink,
                 struct error *error);

/* Bytes that were read as JSON or CSV, without the registry's prefix. */
struct slice format_source_text(const struct format *format, struct slice bytes);
