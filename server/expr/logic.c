/* Three-valued logic, in which unknown is null, and the operations that settle a null. */
#include "expr/node.h"

/* `variant` is the value that decides: false for and, true for or. */
static bool evaluate_chain(const struct expr *expr, struct evaluation *evaluation,
                           struct value *result) {
    bool decisive = expr->operation->variant;
    *result = value_boolean(!decisive);
    for (const struct expr *operand = expr->operands; operand; operand = operand->next) {
        struct value value;
        if (!expr_evaluate(operand, TYPE_BOOLEAN, evaluation, &value))
            return false;
        if (value.kind == VALUE_NULL) {
            keep_worse_null(result, &value);
        } else if (value.boolean == decisive) {
            *result = value;
            break;
        }
    }
    return true;
}

static bool apply_not(const struct call *call, struct value *result) {
    *result = value_boolean(!call->arguments[0].boolean);
    return true;
}

static bool evaluate_is_null(const struct expr *expr, struct evaluation *evaluation,
                             struct value *result) {
    if (!expr_evaluate(expr->operands, TYPE_ANY, evaluation, result))
        return false;
    *result = value_boolean(result->kind == VALUE_NULL);
    return true;
}

static bool evaluate_coalesce(const struct expr *expr, struct evaluation *evaluation,
                              struct value *result) {
    struct value worst = value_boolean(false);
    for (const struct expr *operand = expr->operands; operand; operand = operand->next) {
        if (!expr_evaluate(operand, TYPE_ANY, evaluation, result))
            return false;
        /* A last resort of null says that null is meant, whatever was missing before it. */
        if (result->kind != VALUE_NULL ||
            (!operand->next && operand->operation == &operation_literal))
            return true;
        keep_worse_null(&worst, result);
    }
    *result = worst;
    return true;
}

static bool evaluate_if(const struct expr *expr, struct evaluation *evaluation,
                        struct value *result) {
    if (!expr_evaluate(expr->operands, TYPE_BOOLEAN, evaluation, result))
        return false;
    if (result->kind == VALUE_NULL && result->cause >= evaluation->intolerable)
        return true;
    const struct expr *then = expr->operands->next;
    bool holds = result->kind == VALUE_BOOLEAN && result->boolean;
    return expr_evaluate(holds ? then : then->next, TYPE_ANY, evaluation, result);
}

/* clang-format off */
const struct operation
    operation_and = {"and", 2, ANY_NUMBER, TYPE_BOOLEAN, {TYPE_BOOLEAN, TYPE_BOOLEAN, TYPE_BOOLEAN}, .evaluate = evaluate_chain, .variant = false},
    operation_or = {"or", 2, ANY_NUMBER, TYPE_BOOLEAN, {TYPE_BOOLEAN, TYPE_BOOLEAN, TYPE_BOOLEAN}, .evaluate = evaluate_chain, .variant = true},
    operation_not = {"not", 1, 1, TYPE_BOOLEAN, {TYPE_BOOLEAN}, .apply = apply_not},
    operation_is_null = {"is", 1, 1, TYPE_BOOLEAN, .evaluate = evaluate_is_null},
    operation_coalesce = {"coalesce", 1, ANY_NUMBER, TYPE_ANY, .evaluate = evaluate_coalesce},
    operation_if = {"if", 3, 3, TYPE_ANY, {TYPE_BOOLEAN}, .evaluate = evaluate_if};
/* clang-format on */
