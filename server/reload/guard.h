/* What keeps an empty or half-written export from unblocking everyone. No I/O happens here. */
#pragma once

#include "expr/expr.h"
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

/* What any stream reads of a table's rows. It borrows the paths, and starts zeroed. */
struct read_fields {
    struct name_set names; /* at the top level */
    const struct path_step **paths;
    size_t path_count;
};

void read_fields_add(struct read_fields *fields, const struct path_step *path);
void read_fields_free(struct read_fields *fields);

/* What becomes of the fields of the rows that stay. */
struct field_watch {
    const struct name_set *fields;
    const struct read_fields *read;
    struct field_losses *by_field;
    struct path_losses *by_path;
    int64_t rows;
};

/* Both must outlive the watch. A zeroed one may be freed too. */
void field_watch_init(struct field_watch *watch, const struct name_set *fields,
                      const struct read_fields *read);
void field_watch_free(struct field_watch *watch);

/* Takes a key's stored row as it is and as it would be. */
void field_watch_count(struct field_watch *watch, struct slice before, struct slice after);

bool guard_fields(const struct field_watch *watch, struct error *objection);
