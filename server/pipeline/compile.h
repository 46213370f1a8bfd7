/* Turns the settings of a [stream] or [table] section into what runs. Nothing here does I/O. */
#pragma once

#include "base/setting.h"
#include "pipeline/pipeline.h"
#include "pipeline/row_decoder.h"

struct schema_source;

/* What a section may refer to. All of it must outlive what is compiled. */
struct compile_scope {
    const char *const *tables;
    size_t table_count;
    struct settings secrets;
    const struct schema_source *schemas; /* null without a [registry] */
};

/* Reads keep_if, drop_if, join, key, timestamp, select, headers, key_format and value_format, in
 * the order written, and passes over other settings. All but the first three may appear once.
 *
 * On failure it returns null, and `fault` points to the setting to blame. The sentence leaves the
 * file, the line and the setting's name to the caller. */
struct pipeline *pipeline_compile(struct settings section, const struct compile_scope *scope,
                                  const struct setting **fault, struct error *error);
void pipeline_free(struct pipeline *pipeline);

/* Likewise for a table's key_format, value_format, key and value. */
struct row_format *row_format_compile(struct settings section, const struct compile_scope *scope,
                                      const struct setting **fault, struct error *error);
void row_format_free(struct row_format *format);
