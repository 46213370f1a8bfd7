/* Integers stay exact or fail. Anything else is computed in doubles. */
#include "expr/node.h"

#include "value/number.h"

#include <math.h>
#include <stdckdint.h>

static bool is_written_whole(const struct value *number) {
    if (number->kind != VALUE_DIGITS)
        return number->kind == VALUE_INTEGER;
    for (size_t i = 0; i < number->bytes.size; i++)
        if (strchr(".eE", number->bytes.data[i]))
            return false;
    return true;
}

static bool compute_integer(int symbol, int64_t a, int64_t b, int64_t *result) {
    switch (symbol) {
    case '+':
        return !ckd_add(result, a, b);
    case '-':
        return !ckd_sub(result, a, b);
    case '*':
        return !ckd_mul(result, a, b);
    case '/':
        if (b == -1)
            return !ckd_sub(result, 0, a);
        *result = a / b;
        return true;
    default:
        *result = b == -1 ? 0 : a % b;
        return true;
    }
}

static double compute_real(int symbol, double a, double b) {
    switch (symbol) {
    case '+':
        return a + b;
    case '-':
        return a - b;
    case '*':
        return a * b;
    case '/':
        return a / b;
    default:
        return fmod(a, b);
    }
}

static bool compute(const struct call *call, const struct value *a, const struct value *b,
                    struct value *result) {
    int symbol = (unsigned char)call->expr->operation->name[0];
    struct value zero = value_integer(0);
    if ((symbol == '/' || symbol == '%') && number_compare(b, &zero) == 0)
        return refuse(call->expr, call->evaluation, "divides by zero");

    if (is_written_whole(a) && is_written_whole(b)) {
        int64_t left = 0;
        int64_t right = 0;
        *result = zero;
        return (number_to_integer(a, &left) && number_to_integer(b, &right) &&
                compute_integer(symbol, left, right, &result->integer)) ||
               refuse(call->expr, call->evaluation, "does not fit in 64 bits");
    }
    *result = value_real(compute_real(symbol, number_to_real(a), number_to_real(b)));
    return isfinite(result->real) ||
           refuse(call->expr, call->evaluation, "does not fit in a double");
}

static bool apply_binary(const struct call *call, struct value *result) {
    return compute(call, &call->arguments[0], &call->arguments[1], result);
}

static bool apply_negate(const struct call *call, struct value *result) {
    struct value zero = value_integer(0);
    return compute(call, &zero, &call->arguments[0], result);
}

#define ARITHMETIC(name) \
    {name, 2, 2, TYPE_NUMBER, {TYPE_NUMBER, TYPE_NUMBER}, .apply = apply_binary}

/* clang-format off */
const struct operation
    operation_add = ARITHMETIC("+"),
    operation_subtract = ARITHMETIC("-"),
    operation_multiply = ARITHMETIC("*"),
    operation_divide = ARITHMETIC("/"),
    operation_remainder = ARITHMETIC("%"),
    operation_negate = {"-", 1, 1, TYPE_NUMBER, {TYPE_NUMBER}, .apply = apply_negate};
/* clang-format on */
