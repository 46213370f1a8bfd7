/* Comparisons, and `in` over anything but split(). */
#include "expr/node.h"

#include "value/number.h"
#include "value/packed.h"

/* A comparison's `variant` is the outcomes that make it true. */
enum { LESS = 1, EQUAL = 2, GREATER = 4 };

static bool compare(const struct expr *expr, struct evaluation *evaluation, const struct value *a,
                    const struct value *b, int *order) {
    struct spelling rooms[2];
    bool scalars = !value_is_container(a) && !value_is_container(b);
    if (value_is_number(a) && value_is_number(b))
        *order = number_compare(a, b);
    else if (scalars && (a->kind == VALUE_TEXT || b->kind == VALUE_TEXT || a->kind == b->kind))
        *order = slice_compare(value_spell(a, &rooms[0]), value_spell(b, &rooms[1]));
    else
        return refuse(expr, evaluation, "compares %s with %s", value_kind_name(a->kind),
                      value_kind_name(b->kind));
    return true;
}

static bool apply_comparison(const struct call *call, struct value *result) {
    int order = 0;
    if (!compare(call->expr, call->evaluation, &call->arguments[0], &call->arguments[1], &order))
        return false;
    int outcome = order < 0 ? LESS : order ? GREATER : EQUAL;
    *result = value_boolean(call->expr->operation->variant & outcome);
    return true;
}

static bool is_true(const struct value *value) {
    return value->kind == VALUE_BOOLEAN && value->boolean;
}

/* Adds `or sought = item` to a result that starts as false. */
static bool try_item(const struct expr *expr, struct evaluation *evaluation,
                     const struct value *sought, const struct value *item, struct value *result) {
    int order = 0;
    if (sought->kind == VALUE_NULL)
        keep_worse_null(result, sought);
    if (item->kind == VALUE_NULL)
        keep_worse_null(result, item);
    if (sought->kind == VALUE_NULL || item->kind == VALUE_NULL)
        return true;
    if (!compare(expr, evaluation, sought, item, &order))
        return false;
    if (!order)
        *result = value_boolean(true);
    return true;
}

/* A number's digits are read again for each item. */
static bool evaluate_sought(const struct expr *in, struct evaluation *evaluation,
                            struct value *sought) {
    return expr_evaluate(in->operands, TYPE_SCALAR, evaluation, sought) &&
           (sought->kind != VALUE_DIGITS || sought->bytes.size <= LIMIT_SOUGHT_DIGITS ||
            refuse(in->operands, evaluation,
                   "is a number of more than %d digits, too long for `in`", LIMIT_SOUGHT_DIGITS));
}

static bool evaluate_in_items(const struct expr *expr, struct evaluation *evaluation,
                              struct value *result) {
    struct value sought;
    struct value item;
    if (!evaluate_sought(expr, evaluation, &sought))
        return false;
    *result = value_boolean(false);
    for (const struct expr *next = expr->operands->next; next && !is_true(result);
         next = next->next)
        if (!expr_evaluate(next, TYPE_SCALAR, evaluation, &item) ||
            !try_item(expr, evaluation, &sought, &item, result))
            return false;
    return true;
}

static bool evaluate_in_list(const struct expr *expr, struct evaluation *evaluation,
                             struct value *result) {
    struct value sought;
    struct value list;
    struct value item;
    if (!evaluate_sought(expr, evaluation, &sought) ||
        !expr_evaluate(expr->operands->next, TYPE_LIST, evaluation, &list))
        return false;
    *result = value_boolean(false);
    if (list.kind == VALUE_NULL)
        return list.cause == NULL_NO_ROW || try_item(expr, evaluation, &sought, &list, result);

    for (struct items items = items_of(&list); !is_true(result) && items_next(&items, &item);) {
        if (item.kind == VALUE_NULL)
            item.bytes = SLICE("an item of the list");
        if (!try_item(expr, evaluation, &sought, &item, result))
            return false;
    }
    return true;
}

#define COMPARISON(name, outcomes) \
    {name, 2, 2, TYPE_BOOLEAN, {TYPE_SCALAR, TYPE_SCALAR}, apply_comparison, .variant = (outcomes)}

/* clang-format off */
const struct operation
    operation_equal = COMPARISON("=", EQUAL),
    operation_unequal = COMPARISON("<>", LESS | GREATER),
    operation_less = COMPARISON("<", LESS),
    operation_less_or_equal = COMPARISON("<=", LESS | EQUAL),
    operation_greater = COMPARISON(">", GREATER),
    operation_greater_or_equal = COMPARISON(">=", GREATER | EQUAL),
    operation_in_items = {"in", 2, ANY_NUMBER, TYPE_BOOLEAN, {TYPE_SCALAR, TYPE_SCALAR, TYPE_SCALAR}, .evaluate = evaluate_in_items},
    operation_in_list = {"in", 2, 2, TYPE_BOOLEAN, {TYPE_SCALAR, TYPE_LIST}, .evaluate = evaluate_in_list};
/* clang-format on */
