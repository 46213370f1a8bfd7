#include "expr/node.h"

#include "base/utf8.h"
#include "value/number.h"

#include <stdarg.h>
#include <stdio.h>

enum { LONGEST_QUOTE = 200 };

static const char *const type_names[] = {
    [TYPE_SCALAR] = "a single value", [TYPE_TEXT] = "text",
    [TYPE_NUMBER] = "a number",       [TYPE_INTEGER] = "a whole number",
    [TYPE_BOOLEAN] = "true or false", [TYPE_LIST] = "a list",
};

void evaluation_free(struct evaluation *evaluation) {
    arena_free(&evaluation->scratch);
    packer_free(&evaluation->packer);
    buffer_free(&evaluation->json);
    hmac_free(evaluation->hmac);
}

bool refuse(const struct expr *expr, struct evaluation *evaluation, const char *complaint, ...) {
    char text[LIMIT_ERROR_TEXT];
    va_list arguments;
    va_start(arguments, complaint);
    vsnprintf(text, sizeof text, complaint, arguments);
    va_end(arguments);
    struct slice quote = utf8_prefix(expr->text, LONGEST_QUOTE);
    return fail(evaluation->error, ERROR_INVALID, "%.*s %s", SLICE_ARGS(quote), text);
}

bool refuse_null(const struct value *null, const char *consequence, struct error *error) {
    static const char *const states[] = {"has no row", "is null", "is missing"};
    struct slice name = null->bytes.size ? null->bytes : SLICE("the result");
    return fail(error, ERROR_INVALID, "%.*s %s, %s", SLICE_ARGS(name),
                states[null->cause - NULL_NO_ROW], consequence);
}

[[gnu::noinline]] static bool apply(const struct expr *expr, struct evaluation *evaluation,
                                    struct value *result) {
    struct call call;
    call.expr = expr;
    call.evaluation = evaluation;
    result->kind = VALUE_BOOLEAN; /* anything but null, until an argument is */
    int i = 0;
    for (const struct expr *operand = expr->operands; operand; operand = operand->next, i++) {
        if (!expr_evaluate(operand, expr->operation->parameters[i], evaluation, &call.arguments[i]))
            return false;
        if (call.arguments[i].kind == VALUE_NULL)
            keep_worse_null(result, &call.arguments[i]);
    }
    return result->kind == VALUE_NULL || expr->operation->apply(&call, result);
}

static bool convert_to_text(struct value *value, struct arena *scratch) {
    if (value_is_container(value))
        return false;
    if (value->kind == VALUE_DIGITS)
        value->kind = VALUE_TEXT;
    else
        *value = value_text(value_spell(value, arena_take(scratch, sizeof(struct spelling))));
    return true;
}

static bool convert_to_integer(struct value *value) {
    int64_t integer = 0;
    if (!value_is_number(value) || !number_to_integer(value, &integer))
        return false;
    *value = value_integer(integer);
    return true;
}

/* Of a value that is not of the type as it stands. */
[[gnu::noinline]] static bool convert(const struct expr *expr, enum type type,
                                      struct evaluation *evaluation, struct value *result) {
    if (type == TYPE_TEXT ? convert_to_text(result, &evaluation->scratch)
                          : type == TYPE_INTEGER && convert_to_integer(result))
        return true;
    if (type == TYPE_INTEGER && value_is_number(result))
        return refuse(expr, evaluation, "is not a whole number that fits in 64 bits");
    return refuse(expr, evaluation, "is %s, where %s is needed", value_kind_name(result->kind),
                  type_names[type]);
}

bool expr_evaluate(const struct expr *expr, enum type type, struct evaluation *evaluation,
                   struct value *result) {
    enum { NUMBERS = 1 << VALUE_INTEGER | 1 << VALUE_REAL | 1 << VALUE_DIGITS };
    static const uint8_t kinds_of[] = {
        [TYPE_ANY] = UINT8_MAX,
        [TYPE_SCALAR] = 1 << VALUE_BOOLEAN | NUMBERS | 1 << VALUE_TEXT,
        [TYPE_TEXT] = 1 << VALUE_TEXT,
        [TYPE_NUMBER] = NUMBERS,
        [TYPE_INTEGER] = 1 << VALUE_INTEGER,
        [TYPE_BOOLEAN] = 1 << VALUE_BOOLEAN,
        [TYPE_LIST] = 1 << VALUE_ARRAY,
    };
    if (!(expr->operation->apply ? apply : expr->operation->evaluate)(expr, evaluation, result))
        return false;
    return (kinds_of[type] | 1 << VALUE_NULL) >> result->kind & 1 ||
           convert(expr, type, evaluation, result);
}

static enum type type_of(const struct expr *expr) {
    static const enum type literal_types[] = {
        [VALUE_NULL] = TYPE_ANY,      [VALUE_BOOLEAN] = TYPE_BOOLEAN, [VALUE_INTEGER] = TYPE_NUMBER,
        [VALUE_DIGITS] = TYPE_NUMBER, [VALUE_TEXT] = TYPE_TEXT,
    };
    return expr->operation == &operation_literal ? literal_types[expr->literal.kind]
                                                 : expr->operation->result;
}

static bool may_serve_as(enum type given, enum type needed) {
    if (given == TYPE_ANY || needed == TYPE_ANY)
        return true;
    if (needed == TYPE_SCALAR || needed == TYPE_TEXT)
        return given != TYPE_LIST;
    return given == (needed == TYPE_INTEGER ? TYPE_NUMBER : needed);
}

bool expr_check_type(const struct expr *expr, enum type type, struct error *error) {
    return may_serve_as(type_of(expr), type) ||
           refuse(expr, &(struct evaluation){.error = error}, "is %s, where %s is needed",
                  type_names[type_of(expr)], type_names[type]);
}

const struct path_step *expr_path(const struct expr *expr) {
    return expr->path;
}
