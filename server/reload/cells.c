#include "reload/cells.h"

#include "base/utf8.h"
#include "store/numbers.h"

#include <sys/param.h>

#define NO_BREAK_SPACE SLICE("\xc2\xa0")

/* libcsv's buffer grows by this much at a time. */
enum { GROWTH_BYTES = 1 * MIB };

void cells_init(struct cells *cells, char separator) {
    *cells = (struct cells){};
    csv_init(&cells->parser, CSV_STRICT | CSV_REPALL_NL);
    csv_set_delim(&cells->parser, (unsigned char)separator);
    csv_set_blk_size(&cells->parser, GROWTH_BYTES);
}

void cells_free(struct cells *cells) {
    csv_free(&cells->parser);
    buffer_free(&cells->text);
    buffer_free(&cells->ends);
}

/* libcsv knows only spaces and tabs, and text pasted from a page brings no-break spaces. */
static struct slice without_padding(struct slice cell) {
    const size_t width = NO_BREAK_SPACE.size;
    for (size_t before = SIZE_MAX; cell.size != before && cell.size >= width;) {
        before = cell.size;
        if (slice_equal((struct slice){cell.data + cell.size - width, width}, NO_BREAK_SPACE))
            cell.size -= width;
        if (slice_starts_with(cell, NO_BREAK_SPACE))
            take_bytes(&cell, width);
        cell = text_trim(cell);
    }
    return cell;
}

static void on_cell(void *bytes, size_t size, void *context) {
    struct cells *cells = context;
    struct slice cell = {bytes, size};
    if (cells_count(cells) > LIMIT_EXPORT_COLUMNS)
        return;
    buffer_append_slice(&cells->text, cells->parser.quoted ? cell : without_padding(cell));
    buffer_append(&cells->ends, &cells->text.size, sizeof(size_t));
}

static void on_row(int ending, void *context) {
    struct cells *cells = context;
    cells->open = false;
}

static bool parse(struct cells *cells, struct slice text) {
    return csv_parse(&cells->parser, text.data, text.size, on_cell, on_row, cells) == text.size;
}

/* libcsv updates `quoted` only as a call returns, so whatever ends a cell begins a call. */
static bool parse_line(struct cells *cells, struct slice line) {
    int separator = csv_get_delim(&cells->parser);
    while (line.size > 0) {
        const char *next = memchr(line.data + 1, separator, line.size - 1);
        if (!parse(cells, take_bytes(&line, next ? (size_t)(next - line.data) : line.size)))
            return false;
    }
    return parse(cells, SLICE("\n"));
}

bool cells_add_line(struct cells *cells, struct slice line, struct error *error) {
    if (!cells->open)
        cells->text.size = cells->ends.size = 0;
    cells->open = true;
    if (!parse_line(cells, line))
        return fail(error, ERROR_INVALID,
                    "a double quote is misplaced or not closed; put a cell that holds one in "
                    "quotes, and write it twice");
    if (MAX(cells->text.size, cells->parser.entry_pos) > LIMIT_MESSAGE_BYTES)
        return fail(error, ERROR_TOO_LARGE, "the row is longer than %ld MiB; is a quote left open?",
                    LIMIT_MESSAGE_BYTES / MIB);
    return cells_count(cells) <= LIMIT_EXPORT_COLUMNS ||
           fail(error, ERROR_TOO_LARGE, "it has more than %d cells", LIMIT_EXPORT_COLUMNS);
}

size_t cells_count(const struct cells *cells) {
    return cells->ends.size / sizeof(size_t);
}

size_t cells_count_filled(const struct cells *cells) {
    size_t filled = 0;
    for (size_t i = 0; i < cells_count(cells); i++)
        filled += text_trim(cells_at(cells, i)).size > 0;
    return filled;
}

struct slice cells_at(const struct cells *cells, size_t index) {
    if (index >= cells_count(cells))
        return SLICE("");
    const size_t *ends = (const size_t *)cells->ends.data;
    size_t start = index ? ends[index - 1] : 0;
    return (struct slice){buffer_slice(&cells->text).data + start, ends[index] - start};
}
