/* Expressions, compiled once (parser.h) and evaluated for each message. */
#pragma once

#include "base/error.h"
#include "value/arena.h"
#include "value/packer.h"

/* It never changes, so threads share it. */
struct expr;

/* One thread's inputs and working memory. Zero it, then set the first three. */
struct evaluation {
    const struct value *const *inputs; /* by a binding's group, then its index */
    struct error *error;
    /* if() takes an unknown condition for false, unless its cause is this one or worse. */
    enum null_cause intolerable;
    struct arena scratch; /* holds results; the owner resets it when they are done with */
    struct packer packer;
    struct buffer json;
    struct hmac *hmac;
};

void evaluation_free(struct evaluation *evaluation);

/* What a result must be, unless it is null. */
enum type {
    TYPE_ANY,
    TYPE_SCALAR,
    TYPE_TEXT, /* any scalar, given as its text */
    TYPE_NUMBER,
    TYPE_INTEGER, /* any whole number that fits, given as a VALUE_INTEGER */
    TYPE_BOOLEAN,
    TYPE_LIST,
};

/* The result borrows from the inputs, the expression and the scratch arena. An error quotes the
 * expression as the file has it, and never the data. */
bool expr_evaluate(const struct expr *expr, enum type type, struct evaluation *evaluation,
                   struct value *result);

/* Fails if no input could give the expression this type. */
bool expr_check_type(const struct expr *expr, enum type type, struct error *error);

/* Fails with "FIELD is missing, CONSEQUENCE", for a null that cannot be accepted. */
bool refuse_null(const struct value *null, const char *consequence, struct error *error);

/* One of the parts of a.b[0]. */
struct path_step {
    struct slice name; /* ends in a NUL; null for an index */
    size_t index;
    bool quoted;
    struct path_step *next;
};

/* What one step leads to: a NULL_MISSING null if there is no such part. */
struct value path_step_take(const struct path_step *step, const struct value *from);

/* The first step if the expression is just a path, else null. */
const struct path_step *expr_path(const struct expr *expr);
