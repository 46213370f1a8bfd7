/* What export.c, which sorts the lines, shares with export_rows.c, which makes rows of them.
 *
 * A sorted line is an entry whose value is the text of each collected column, after its size, and
 * then the line's other members. For a snapshot it is already the row's JSON. */
#pragma once

#include "reload/collection.h"
#include "reload/export.h"
#include "reload/members.h"
#include "store/sorter.h"

struct export {
    const struct export_options *options;
    const char *key_column;
    struct manifest manifest; /* zeroed unless it is a snapshot */
    struct sorter *sorter;
    struct stored_key key;
    struct buffer bytes;
    struct buffer value;

    struct spellings *spellings;
    struct entry ahead;  /* the next sorted line */
    struct buffer first; /* a copy of one line of the present key */
    struct buffer joined;
    struct collection *collections;
    struct member_index index;
};
