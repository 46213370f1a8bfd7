/* A table as it was at one commit. One thread at a time uses a view. Keys and rows point into the
 * file's map and are valid until the view is closed.
 *
 * Whatever is read is checked first. A read that finds damage fails with ERROR_DAMAGED, and marks
 * the file so that its table is rebuilt. */
#pragma once

#include "store/manifest.h"

struct view;

/* Takes null too. */
void view_close(struct view *view);

const struct manifest *view_manifest(const struct view *view);

/* A key without a row gives ROW_ABSENT. */
bool view_get(struct view *view, struct slice key, struct row *row, struct error *error);

/* Says that these keys, LIMIT_EXPECTED_KEYS at most, will probably be asked for next. Their
 * rows are fetched from memory side by side, which takes little longer than fetching one. */
void view_expect(struct view *view, const struct slice *keys, size_t count);

/* Returns false to end the scan. */
typedef bool row_visitor(void *context, struct slice key, const struct row *row);

/* Zeroed, it asks for every present or bad row. */
struct scan {
    struct slice prefix;
    struct slice after; /* the last key of an earlier scan, or null */
    bool with_deletes;  /* those still kept, for a caller that must be able to stop among them */
};

/* The order is by bytes, but among keys that share their first 478. */
bool view_scan(struct view *view, struct scan scan, row_visitor *visit, void *context,
               struct error *error);

/* Steps through every entry in key order, deletes and unreadable keys included. Start with a zeroed
 * walk. At the end the entry's key is null, and the entries seen have been compared with the
 * manifest. Nothing else may use the view meanwhile. */
struct walk {
    struct entry entry;
    struct tally seen;
};

bool view_walk(struct view *view, struct walk *walk, struct error *error);

/* The first record whose key could not be read, or ROW_ABSENT. */
bool view_first_unreadable(struct view *view, struct row *row, struct error *error);
