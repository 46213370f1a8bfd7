/* The lines of a UTF-8 file or pipe, whichever way they end. Private to this folder. */
#pragma once

#include "base/bytes.h"
#include "base/error.h"

#include <inttypes.h>

/* Start with the file set. `read` may hold its first bytes, and is the caller's to free. */
struct lines {
    int file;
    struct buffer read;
    size_t used;
    bool after_return;
    int64_t number; /* of the line last given */
};

/* The line has no ending or byte-order mark, and lasts until the next call. Null at the end. */
bool lines_next(struct lines *lines, struct slice *line, struct error *error);

#define fail_on_line(error, line, ...) \
    (error_set(error, ERROR_INVALID, __VA_ARGS__), fail_within(error, "line %" PRId64, line))
