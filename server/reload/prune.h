/* Deletes the rows that recent loads did not rewrite, while a load may be running.
 *
 * Tombstones go in short transactions. Before each is committed, the topic is read up to and past
 * it, open transactions included. So a new row is either seen, and then the transaction is aborted
 * and tried again without that key, or it comes after the tombstone and replaces it. It is never
 * deleted, not even for a moment, and not even if this is killed. */
#pragma once

#include "reload/guard.h"

struct prune_options {
    const struct table_options *table;
    int64_t before_ms; /* rows with earlier timestamps go */
    struct caution caution;
};

struct prune_outcome {
    int64_t rows;
    int64_t old;
    int64_t deleted;
    int64_t spared;         /* old rows that were rewritten meanwhile */
    struct error objection; /* empty text if the guard has none */
};

/* The outcome also counts what was deleted before a failure. */
bool prune_table(const struct prune_options *options, struct prune_outcome *outcome,
                 struct error *error);
