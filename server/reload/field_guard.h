/* What keeps an export that has the keys, but has lost their values, from unblocking everyone. No
 * I/O happens here. */
#pragma once

#include "expr/expr.h"
#include "value/name_set.h"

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

/* False comes with the objection. */
bool guard_fields(const struct field_watch *watch, struct error *objection);
