/* What a table makes of one record: record -> row_change, with no I/O of its own. */
#pragma once

#include "base/error.h"
#include "value/record.h"

/* A table's compiled formats. It never changes, so threads share it. */
struct row_format;

/* Equal for two formats only if they make the same rows. It is stored with the table, and reads as
 * in "key_format = text; value_format = json". */
const char *row_format_signature(const struct row_format *format);

/* Whether `key` or `value` is set, so that a row is not simply its record. */
bool row_format_is_projected(const struct row_format *format);

/* Whether it has text keys and JSON values, and is not projected. */
bool row_format_is_plain(const struct row_format *format);

/* Whether it reads past the Schema Registry's prefix. */
bool row_format_has_registry(const struct row_format *format);

/* One thread's working memory for a format, which must outlive it. */
struct row_decoder;

struct row_decoder *row_decoder_new(const struct row_format *format);
void row_decoder_free(struct row_decoder *decoder);

/* A record that cannot be read still gives a change. False means that nobody can tell yet, and the
 * caller asks again later. The change borrows from the record, and from the decoder until its next
 * call. */
bool row_decode(struct row_decoder *decoder, const struct record *record, struct row_change *change,
                struct error *error);
