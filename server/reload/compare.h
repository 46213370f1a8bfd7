/* Compares stored rows with their topic, which may have moved on since they were stored. */
#pragma once

#include "store/builder.h"
#include "table/table.h"

/* Each counts keys. */
struct comparison {
    int64_t equal;
    int64_t newer;   /* written again past the stored offsets, so there is no telling */
    int64_t expired; /* stored, and since removed from the topic by retention */
    int64_t different;
    struct row first_different; /* where its record is; it has no value */
};

/* Reads the entries to their end. Fails if they cannot have come from this table's topic. */
bool compare_with_topic(const struct table_options *table, const struct manifest *manifest,
                        struct entry_source entries, struct comparison *comparison,
                        struct error *error);
