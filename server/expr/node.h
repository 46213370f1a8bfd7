/* The inside of an expression, for the files of this folder. */
#pragma once

#include "expr/parser.h"

enum { MOST_ARGUMENTS = 3, ANY_NUMBER = 1 << 30 };

struct call {
    const struct expr *expr;
    struct evaluation *evaluation;
    struct value arguments[MOST_ARGUMENTS];
};

/* An operator or a function. It has one of `apply` and `evaluate`. */
struct operation {
    const char *name;
    int fewest;
    int most;
    enum type result;
    enum type parameters[MOST_ARGUMENTS]; /* those past the last have the type of the first */
    /* Gets its arguments with their types checked. If one is null, so is the result, unasked. */
    bool (*apply)(const struct call *call, struct value *result);
    /* Evaluates its operands as it sees fit. */
    bool (*evaluate)(const struct expr *expr, struct evaluation *evaluation, struct value *result);
    int variant; /* tells apart operations that share their code */
};

struct expr {
    const struct operation *operation;
    struct slice text; /* as the file has it, so fit to be shown */
    struct expr *operands;
    struct expr *next; /* the next operand of the parent */
    int operand_count;
    int depth;
    struct value literal;
    const struct path_step *path;
    struct binding binding;
};

/* Of two nulls, keeps the more suspect. `worst` may start as anything but null. */
static inline void keep_worse_null(struct value *worst, const struct value *null) {
    if (worst->kind != VALUE_NULL || null->cause > worst->cause)
        *worst = *null;
}

/* Fails with "EXPRESSION COMPLAINT". */
[[gnu::format(printf, 3, 4)]] bool refuse(const struct expr *expr, struct evaluation *evaluation,
                                          const char *complaint, ...);

/* leaves.c */
extern const struct operation operation_literal, operation_path;

/* logic.c */
extern const struct operation operation_and, operation_or, operation_not, operation_is_null,
    operation_coalesce, operation_if;

/* compare.c */
extern const struct operation operation_equal, operation_unequal, operation_less,
    operation_less_or_equal, operation_greater, operation_greater_or_equal, operation_in_items,
    operation_in_list;

/* split.c */
extern const struct operation operation_split, operation_in_split;

/* arithmetic.c */
extern const struct operation operation_add, operation_subtract, operation_multiply,
    operation_divide, operation_remainder, operation_negate;

/* text.c */
extern const struct operation operation_concatenate, operation_like, operation_lower,
    operation_upper, operation_trim, operation_length, operation_substr;

/* casts.c */
extern const struct operation operation_text, operation_long, operation_double, operation_millis,
    operation_iso8601;

/* digests.c */
extern const struct operation operation_sha1, operation_sha256, operation_hmac_sha256;

void hmac_free(struct hmac *hmac);
