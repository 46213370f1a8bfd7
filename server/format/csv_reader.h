/* One line of comma-separated fields as an object of text, through libcsv. A reader serves one
 * thread. */
#pragma once

#include "base/error.h"
#include "format/sink.h"
#include "value/name_set.h"

struct csv_reader;

/* The columns must outlive it. */
struct csv_reader *csv_reader_new(const struct name_set *columns);
void csv_reader_free(struct csv_reader *reader);

/* The error completes a sentence that begins "the value". */
bool csv_read(struct csv_reader *reader, struct slice text, struct sink *sink, struct error *error);
