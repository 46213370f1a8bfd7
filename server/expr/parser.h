/* Compiles an expression. What its names mean is the caller's business. */
#pragma once

#include "expr/expr.h"
#include "expr/lexer.h"

/* Where a path's value will be: at `rest` within evaluation->inputs[group][index]. */
struct binding {
    size_t group;
    size_t index;
    const struct path_step *rest;
    bool is_row; /* an input of the wrong shape is an error, not a missing field */
};

/* The first member of the struct that knows the names. */
struct binder {
    bool (*bind)(struct binder *binder, const struct path_step *path, struct binding *binding,
                 struct error *error);
    bool (*find_secret)(struct binder *binder, struct slice name, struct slice *secret,
                        struct error *error);
};

/* Takes one expression, and leaves the lexer at what follows. It lives in the lexer's arena. Null
 * on failure, or if it could never have the type. */
const struct expr *expr_parse(struct lexer *lexer, struct binder *binder, enum type type);
