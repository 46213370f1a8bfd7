/* Literals and paths. */
#include "expr/node.h"

#include "value/packed.h"

static bool evaluate_literal(const struct expr *expr, struct evaluation *evaluation,
                             struct value *result) {
    *result = expr->literal;
    return true;
}

struct value path_step_take(const struct path_step *step, const struct value *from) {
    return step->name.data ? packed_member(from, step->name) : packed_item(from, step->index);
}

/* Apart, so that a plain field pays for none of this. */
[[gnu::noinline]] static bool follow_path(const struct expr *expr, struct evaluation *evaluation,
                                          struct value *result) {
    const struct binding *binding = &expr->binding;
    const struct path_step *step = binding->rest;
    if (binding->is_row && step && result->kind != VALUE_NULL &&
        result->kind != (step->name.data ? VALUE_OBJECT : VALUE_ARRAY))
        return refuse(expr, evaluation, "cannot be read from a row that is %s",
                      value_kind_name(result->kind));

    for (; step && result->kind != VALUE_NULL; step = step->next)
        *result = path_step_take(step, result);
    if (result->kind == VALUE_NULL)
        result->bytes = expr->text;
    return true;
}

static bool evaluate_path(const struct expr *expr, struct evaluation *evaluation,
                          struct value *result) {
    const struct binding *binding = &expr->binding;
    *result = evaluation->inputs[binding->group][binding->index];
    return (!binding->rest && result->kind != VALUE_NULL) || follow_path(expr, evaluation, result);
}

const struct operation operation_literal = {.evaluate = evaluate_literal};
const struct operation operation_path = {.evaluate = evaluate_path};
