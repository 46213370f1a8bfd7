/* What keeps an empty or half-written export from unblocking everyone. No I/O happens here. */
#pragma once

#include "table/table.h"
#include "value/name_set.h"

/* How sync and prune are to go about it. */
struct caution {
    bool dry_run;
    bool force;
};

/* Whether to write. An objection, if there is one, stops a run that is neither dry nor forced, and
 * is then the error. */
bool caution_allows(struct caution caution, const struct error *objection, struct error *error);

/* In these, false comes with the objection. */

bool guard_rows(const struct table_options *table, int64_t rows, int64_t removed, int64_t added,
                struct error *objection);

/* What becomes of one field that a stream reads. Starts zeroed. */
struct field_losses {
    int64_t filled;  /* rows that have a value in it now */
    int64_t emptied; /* those that would have a null, or something empty */
    int64_t removed; /* those that would not have the field */
};

/* Takes a key's stored row as it is and as it would be. */
void field_losses_count(struct field_losses *losses, struct slice field, struct slice before,
                        struct slice after);

bool guard_field(const struct field_losses *losses, struct slice field, struct error *objection);
