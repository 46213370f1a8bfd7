#include "reload/lines.h"

#include "base/files.h"
#include "base/utf8.h"
#include "reload/interrupt.h"

enum { READ_BYTES = 256 * KIB };

/* Sets *ended if there is no more. */
static bool read_more(struct lines *lines, bool *ended, struct error *error) {
    struct buffer *read = &lines->read;
    size_t kept = read->size - lines->used;
    if (kept > LIMIT_MESSAGE_BYTES)
        return fail_on_line(error, lines->number + 1, "it is longer than %ld MiB",
                            LIMIT_MESSAGE_BYTES / MIB);
    if (lines->used)
        memmove(read->data, read->data + lines->used, kept);
    read->size = kept;
    lines->used = 0;
    if (!file_read_some(lines->file, READ_BYTES, interrupt_flag(), read, error))
        return false;
    *ended = read->size == kept;
    return true;
}

/* How far it is to a line's ending, a NUL, or the end of what has been read. */
static size_t span_from(struct lines *lines, size_t at) {
    *buffer_reserve(&lines->read, 1) = '\0';
    return strcspn(lines->read.data + at, "\r\n");
}

static bool find_ending(struct lines *lines, size_t *length, struct error *error) {
    for (bool ended = false; !ended;) {
        if (lines->after_return && lines->used < lines->read.size) {
            lines->used += lines->read.data[lines->used] == '\n';
            lines->after_return = false;
        }
        *length += span_from(lines, lines->used + *length);
        if (lines->used + *length < lines->read.size)
            return true;
        if (!read_more(lines, &ended, error))
            return false;
    }
    return true;
}

bool lines_next(struct lines *lines, struct slice *line, struct error *error) {
    *line = (struct slice){};
    size_t length = 0;
    if (!find_ending(lines, &length, error))
        return false;
    if (lines->used == lines->read.size)
        return true;
    struct slice text = {lines->read.data + lines->used, length};
    bool has_ending = lines->used + length < lines->read.size;
    lines->number++;
    if ((has_ending && text.data[length] == '\0') || !utf8_is_valid(text))
        return fail_on_line(
            error, lines->number,
            "it is not UTF-8 text, or holds a NUL; save the file as UTF-8, and uncompressed");
    lines->after_return = has_ending && text.data[length] == '\r';
    lines->used += length + has_ending;
    *line = utf8_without_mark(text);
    return true;
}
