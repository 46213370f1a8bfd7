/* A table as it was at one commit. One thread at a time uses a view. Keys and rows point into the
 * file's map and are valid until the view is closed.
 *
 * Whatever is read is checked first. A read that finds damage fails with ERROR_DAMAGED, and marks
 * the file so that its table is rebuilt. */
#pragma once

#include "base/error.h"
#include "value/record.h"

struct view;

void view_close(struct view *view);

/* A key without a row gives ROW_ABSENT. */
bool view_get(struct view *view, struct slice key, struct row *row, struct error *error);

/* Returns false to end the scan. */
typedef bool row_visitor(void *context, struct slice key, const struct row *row);

/* Visits the present and bad rows whose keys start with the prefix, resuming beyond `after` unless
 * that is null. The order is by bytes, but among keys that share their first 478. */
bool view_scan(struct view *view, struct slice prefix, struct slice after, row_visitor *visit,
               void *context, struct error *error);
