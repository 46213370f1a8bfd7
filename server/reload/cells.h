/* Lines of delimited text split into cells, by libcsv. Private to this folder. */
#pragma once

#include "base/bytes.h"
#include "base/error.h"

#include <csv.h>

struct cells {
    struct csv_parser parser;
    struct buffer text;
    struct buffer ends; /* where each cell ends in the text */
    bool open;          /* a quoted cell goes on in the next line */
};

void cells_init(struct cells *cells, char separator);
void cells_free(struct cells *cells);

/* Begins a row, or goes on with one that is open. After a failure the cells can only be freed. */
bool cells_add_line(struct cells *cells, struct slice line, struct error *error);

size_t cells_count(const struct cells *cells);
size_t cells_count_filled(const struct cells *cells);

/* Without the spaces around it, but for those within quotes. Empty past the last. */
struct slice cells_at(const struct cells *cells, size_t index);
