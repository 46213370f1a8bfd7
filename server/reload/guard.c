#include "reload/guard.h"

#include "base/utf8.h"
#include "reload/members.h"
#include "value/packed.h"

#include <inttypes.h>

static bool is_over_a_fifth(int64_t part, int64_t whole) {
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

/* Cells stay text, so a null arrives as the exporter spelled it. */
static bool spells_nothing(struct slice text) {
    return text.size == 0 || slice_equal(text, SLICE("\\N")) || names_alike(text, SLICE("null"));
}

static bool is_filled(struct value value) {
    if (value_is_container(&value))
        return items_of(&value).left > 0;
    return value.kind == VALUE_TEXT ? !spells_nothing(text_trim(value.bytes))
                                    : value.kind != VALUE_NULL;
}

void field_losses_count(struct field_losses *losses, struct slice field, struct slice before,
                        struct slice after) {
    if (!is_filled(members_find(members_of_row(before), field)))
        return;
    struct value value = members_find(members_of_row(after), field);
    losses->filled++;
    losses->emptied += !is_filled(value);
    losses->removed += value.cause == NULL_MISSING;
}

bool guard_field(const struct field_losses *losses, struct slice field, struct error *objection) {
    bool removes = losses->removed > 0;
    return !(removes || is_over_a_fifth(losses->emptied, losses->filled)) ||
           fail(objection, ERROR_INVALID,
                "this would %s the field %.*s, which a stream reads, in %" PRId64 " of %" PRId64
                " rows",
                removes ? "remove" : "empty", (int)field.size, field.data,
                removes ? losses->removed : losses->emptied, losses->filled);
}
