/* Records from a file, one a line: `key|value` as kcat -K '|' takes them, or as kcat -J prints
 * them. Blank lines are passed over, and CRLF ends a line too. */
#pragma once

#include "base/error.h"
#include "value/record.h"

struct record_line {
    const char *file; /* for messages */
    size_t number;
    bool lacks_separator; /* as with kcat, the key is then null and the line is the value */
    struct record record;
};

/* The line lasts as long as the call. */
typedef bool record_line_visitor(void *context, const struct record_line *line,
                                 struct error *error);

/* A null path is standard input. What a line does not say is made up: the given topic, partition 0,
 * offsets from 0, and the present time. It stops at the first failure, and says at which line. */
bool record_file_read(const char *path, const char *topic, record_line_visitor *visit,
                      void *context, struct error *error);
