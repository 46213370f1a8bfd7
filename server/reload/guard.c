#include "reload/guard.h"

#include <inttypes.h>

bool is_over_a_fifth(int64_t part, int64_t whole) {
    return 5 * part > whole;
}

bool caution_allows(struct caution caution, const struct error *objection, struct error *error) {
    return !objection->text[0] || caution.dry_run || caution.force ||
           fail(error, ERROR_INVALID, "%s; nothing was written. If that is meant, add --force",
                objection->text);
}

bool guard_rows(const struct table_options *table, int64_t rows, int64_t removed, int64_t added,
                struct error *objection) {
    if (is_over_a_fifth(removed, rows))
        return fail(objection, ERROR_INVALID,
                    "this would remove %" PRId64 " of the %" PRId64
                    " rows, which is more than a fifth",
                    removed, rows);
    int64_t left = rows - removed + added;
    return rows < table->min_rows || left >= table->min_rows ||
           fail(objection, ERROR_INVALID,
                "this would leave %" PRId64 " rows, and min_rows is %" PRId64, left,
                table->min_rows);
}
