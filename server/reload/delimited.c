/* The header is the first line with a cell that names the key column, and the separator is the one
 * that makes it so. */
#include "base/memory.h"
#include "base/utf8.h"
#include "reload/cells.h"
#include "reload/intake.h"
#include "reload/members.h"
#include "value/packer.h"

#include <ctype.h>
#include <sys/param.h>

/* The last is Hive's default. */
static const char separators[] = {',', '\t', ';', '|', '\1'};

struct sheet {
    struct intake *intake;
    char separator;
    struct cells header;
    size_t key_column;
    size_t width; /* up to the last column with a name */
    struct cells row;
    struct buffer members;
    struct buffer above;    /* the line before the header */
    int64_t doubtful_title; /* its number, if only a space in its key tells it from a row */
};

static struct slice column_name(const struct sheet *sheet, size_t column) {
    return text_trim(cells_at(&sheet->header, column));
}

/* Reads one line by itself. What cannot be read has no cells. */
static void split(struct cells *cells, char separator, struct slice line) {
    cells_free(cells);
    cells_init(cells, separator);
    if (!cells_add_line(cells, line, &(struct error){}) || cells->open)
        cells->ends.size = 0;
}

static bool split_as_header(struct sheet *sheet, char separator, struct slice line) {
    split(&sheet->header, separator, line);
    sheet->separator = separator;
    sheet->key_column = SIZE_MAX;
    sheet->width = 0;
    for (size_t i = 0; i < cells_count(&sheet->header); i++) {
        if (names_alike(column_name(sheet, i), slice_of(sheet->intake->key_column)))
            sheet->key_column = i;
        if (column_name(sheet, i).size > 0)
            sheet->width = i + 1;
    }
    return sheet->key_column != SIZE_MAX;
}

/* Sets *found if the line is the header. */
static bool try_as_header(struct sheet *sheet, struct slice line, bool *found,
                          struct error *error) {
    char best = 0;
    size_t most_cells = 0;
    for (size_t i = 0; i < COUNT_OF(separators); i++) {
        if (!split_as_header(sheet, separators[i], line))
            continue;
        size_t cells = cells_count(&sheet->header);
        if (cells > 1 && most_cells > 1)
            return fail_on_line(error, sheet->intake->lines.number,
                                "the header can be split by more than one separator");
        if (cells > most_cells) {
            best = separators[i];
            most_cells = cells;
        }
    }
    *found = best && split_as_header(sheet, best, line);
    return true;
}

static bool starts_with(struct slice line, char first) {
    return slice_starts_with(text_trim(line), (struct slice){&first, 1});
}

static bool find_header(struct sheet *sheet, struct slice line, struct error *error) {
    struct lines *lines = &sheet->intake->lines;
    bool is_array = starts_with(line, '[');
    int64_t first_line = lines->number;
    while (line.data && lines->number - first_line <= LIMIT_EXPORT_TITLE_LINES) {
        bool found = false;
        if (!try_as_header(sheet, line, &found, error))
            return false;
        if (found)
            return true;
        if (starts_with(line, '{'))
            break;
        sheet->above.size = 0;
        buffer_append_slice(&sheet->above, line);
        if (!lines_next(lines, &line, error))
            return false;
    }
    if (is_array || (line.data && starts_with(line, '{')))
        return fail_on_line(error, first_line,
                            "%s; write one object on each line, as jq -c '.[]' does",
                            is_array ? "it looks like a JSON array" : "text comes before the JSON");
    return fail_on_line(error, first_line,
                        "no header here or just below has a column named %s; add a header, or name "
                        "the key's column with --key",
                        sheet->intake->key_column);
}

static bool refuse_title(int64_t line, struct error *error) {
    return fail_on_line(error, line,
                        "it is above the header but looks like a row; move the "
                        "header to the top, or put an empty line below a title");
}

static bool has_space(struct slice text) {
    return memchr(text.data, ' ', text.size) != nullptr;
}

/* Sorting a file can move its header down among the rows, which must not be lost as a title. */
static bool check_title(struct sheet *sheet, struct error *error) {
    split(&sheet->row, sheet->separator, buffer_slice(&sheet->above));
    struct slice key = cells_at(&sheet->row, sheet->key_column);
    if (key.size == 0 || key.data[0] == '#' || cells_count(&sheet->row) < sheet->width ||
        cells_count_filled(&sheet->row) < MIN(2, cells_count_filled(&sheet->header)))
        return true;
    sheet->doubtful_title = sheet->intake->lines.number - 1;
    return has_space(key) || refuse_title(sheet->doubtful_title, error);
}

/* Hive quotes nothing, so two cells that happen to hold a quote can enclose whole rows. */
static bool swallows_rows(const struct sheet *sheet, struct slice cell) {
    return iscntrl(sheet->separator) && memchr(cell.data, '\n', cell.size) &&
           memchr(cell.data, sheet->separator, cell.size);
}

static bool check_names(const struct sheet *sheet, struct error *error) {
    for (size_t i = 0; i < sheet->width; i++)
        for (size_t j = 0; j < i && column_name(sheet, i).size > 0; j++)
            if (names_alike(column_name(sheet, i), column_name(sheet, j)))
                return fail_on_line(error, sheet->intake->lines.number,
                                    "columns %zu and %zu have the same name", j + 1, i + 1);
    return true;
}

static bool has_cell(const struct cells *row, struct slice name) {
    for (size_t i = 0; i < cells_count(row); i++)
        if (names_alike(text_trim(cells_at(row, i)), name))
            return true;
    return false;
}

/* In any order, since another export may have had its columns in another. */
static bool repeats_header(const struct sheet *sheet) {
    bool same = sheet->width > 1 && has_cell(&sheet->row, column_name(sheet, sheet->key_column));
    for (size_t i = 0; same && i < sheet->width; i++)
        same = has_cell(&sheet->row, column_name(sheet, i));
    return same;
}

static void add_text(struct buffer *members, struct slice text) {
    struct value value = value_text(text);
    pack_scalar(members, &value);
}

static bool take_row(struct sheet *sheet, int64_t line, struct error *error) {
    size_t count = cells_count(&sheet->row);
    if (cells_count_filled(&sheet->row) == 0)
        return true;
    if (count < sheet->width)
        return fail_on_line(error, line,
                            "it has %zu of the header's %zu cells; is the file cut off, or the "
                            "separator another?",
                            count, sheet->width);
    if (cells_at(&sheet->row, sheet->key_column).size == 0)
        return fail_on_line(error, line, "its key is empty");
    if (repeats_header(sheet))
        return fail_on_line(error, line, "it repeats the header; were two exports joined?");
    if (sheet->doubtful_title && has_space(cells_at(&sheet->row, sheet->key_column)))
        return refuse_title(sheet->doubtful_title, error);
    sheet->members.size = 0;
    for (size_t i = 0; i < count; i++) {
        struct slice cell = cells_at(&sheet->row, i);
        struct slice name = column_name(sheet, i);
        if (name.size == 0 && cell.size > 0)
            return fail_on_line(error, line,
                                "cell %zu has no name in the header; a cell that holds the "
                                "separator needs double quotes around it",
                                i + 1);
        if (swallows_rows(sheet, cell))
            return fail_on_line(
                error, line,
                "a double quote in cell %zu takes in the rows below it; export JSON Lines instead",
                i + 1);
        if (name.size == 0)
            continue;
        add_text(&sheet->members, name);
        add_text(&sheet->members, cell);
    }
    return sheet->intake->take(sheet->intake->context, line, buffer_slice(&sheet->members), error);
}

static bool read_rows(struct sheet *sheet, struct error *error) {
    struct lines *lines = &sheet->intake->lines;
    split(&sheet->row, sheet->separator, SLICE(""));
    int64_t first_line = 0;
    for (struct slice line; lines_next(lines, &line, error);) {
        if (!line.data)
            return !sheet->row.open ||
                   fail_on_line(error, first_line, "a quote is never closed; is the file cut off?");
        first_line = sheet->row.open ? first_line : lines->number;
        if (!cells_add_line(&sheet->row, line, error))
            return fail_within(error, "line %" PRId64, first_line);
        if (!sheet->row.open && !take_row(sheet, first_line, error))
            return false;
    }
    return false;
}

bool intake_delimited(struct intake *intake, struct slice first, struct error *error) {
    struct sheet sheet = {.intake = intake};
    cells_init(&sheet.header, 0);
    cells_init(&sheet.row, 0);
    bool read = find_header(&sheet, first, error) && check_title(&sheet, error) &&
                check_names(&sheet, error) && read_rows(&sheet, error);
    cells_free(&sheet.header);
    cells_free(&sheet.row);
    buffer_free(&sheet.members);
    buffer_free(&sheet.above);
    return read;
}
