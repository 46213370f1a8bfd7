/* What keeps an empty or half-written export from unblocking everyone. No I/O happens here. */
#pragma once

#include "table/table.h"

/* How sync and prune are to go about it. */
struct caution {
    bool dry_run;
    bool force;
};

/* Whether to write. An objection, if there is one, stops a run that is neither dry nor forced, and
 * is then the error. */
bool caution_allows(struct caution caution, const struct error *objection, struct error *error);

/* Whether a loss is large enough to object to. */
bool is_over_a_fifth(int64_t part, int64_t whole);

/* False comes with the objection. */
bool guard_rows(const struct table_options *table, int64_t rows, int64_t removed, int64_t added,
                struct error *objection);
