#include "format/csv_reader.h"

#include "base/memory.h"
#include "base/utf8.h"

#include <csv.h>
#include <stdlib.h>

struct csv_reader {
    struct csv_parser parser;
    const struct name_set *columns;
    struct sink *sink;
    size_t field_count;
    size_t line_count;
};

static int is_never_padding(unsigned char byte) {
    return false;
}

static void start_parser(struct csv_parser *parser) {
    csv_init(parser, CSV_STRICT | CSV_STRICT_FINI);
    csv_set_space_func(parser, is_never_padding);
}

struct csv_reader *csv_reader_new(const struct name_set *columns) {
    struct csv_reader *reader = allocate(1, sizeof *reader);
    reader->columns = columns;
    start_parser(&reader->parser);
    return reader;
}

void csv_reader_free(struct csv_reader *reader) {
    if (reader)
        csv_free(&reader->parser);
    free(reader);
}

static void on_field(void *bytes, size_t size, void *context) {
    struct csv_reader *reader = context;
    size_t column = reader->field_count++;
    struct value field = value_text((struct slice){size ? bytes : "", size});
    if (column < reader->columns->count &&
        reader->sink->member(reader->sink, reader->columns->names[column]))
        reader->sink->scalar(reader->sink, &field);
}

static void on_line(int terminator, void *context) {
    struct csv_reader *reader = context;
    reader->line_count++;
}

static bool parse(struct csv_reader *reader, struct slice text) {
    /* libcsv's buffer grows by this much at a time, so a long field takes one step. */
    csv_set_blk_size(&reader->parser, text.size + 1);
    if (csv_parse(&reader->parser, text.data, text.size, on_field, on_line, reader) == text.size &&
        csv_fini(&reader->parser, on_field, on_line, reader) == 0)
        return true;
    csv_free(&reader->parser);
    start_parser(&reader->parser);
    return false;
}

bool csv_read(struct csv_reader *reader, struct slice text, struct sink *sink,
              struct error *error) {
    text = utf8_without_mark(text);
    if (!utf8_is_valid(text))
        return fail(error, ERROR_INVALID, "is not CSV: it is not valid UTF-8");
    reader->sink = sink;
    reader->field_count = reader->line_count = 0;
    sink->start(sink, text);
    sink->open(sink, VALUE_OBJECT);
    if (!parse(reader, text))
        return fail(error, ERROR_INVALID, "is not CSV: a double quote is misplaced or not closed");
    if (reader->line_count > 1)
        return fail(error, ERROR_INVALID, "holds %zu lines of CSV, not one", reader->line_count);
    if (!reader->field_count)
        on_field(nullptr, 0, reader);
    if (reader->field_count != reader->columns->count)
        return fail(error, ERROR_INVALID, "has %zu comma-separated field%s, but csv(...) names %zu",
                    reader->field_count, reader->field_count == 1 ? "" : "s",
                    reader->columns->count);
    sink->close(sink);
    return true;
}
