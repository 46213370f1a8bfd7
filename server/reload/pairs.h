/* Walks two sets of entries side by side. Private to this folder. */
#pragma once

#include "store/builder.h"

/* The entries have the same key, or one is zeroed because only the other set has the key. */
typedef bool pair_visitor(void *context, struct entry left, struct entry right,
                          struct error *error);

/* Visits every key of either, in order, and reads both to their ends. */
bool pairs_visit(struct entry_source left, struct entry_source right, pair_visitor *visit,
                 void *context, struct error *error);

/* The winning version of an entry that may be zeroed. */
static inline struct row row_or_absent(struct entry entry) {
    return entry.key.data ? entry_row(entry) : (struct row){.kind = ROW_ABSENT};
}
