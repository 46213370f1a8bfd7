/* What the two halves of the parser share: parser.c reads operators, and terms.c what lies between
 * them. Each function returns null on failure. */
#pragma once

#include "expr/node.h"

struct parser {
    struct lexer *lexer;
    struct binder *binder;
    int depth;
};

/* An expression whose operands are still being added. */
struct draft {
    struct expr *expr;
    struct expr **end;
    const char *start; /* in the setting's text */
};

struct draft draft_start(struct parser *parser, const struct operation *operation,
                         const char *start);

/* False if the operand is null, so that it can be given a parse as it comes. */
bool draft_add(struct draft *draft, struct expr *operand);

/* Adds `a, b, c)`. */
bool draft_add_list(struct parser *parser, struct draft *draft);

/* Ends it at the last token taken, and checks its operands. */
struct expr *draft_finish(struct parser *parser, struct draft *draft);

struct expr *parse_expression(struct parser *parser);

/* A literal, a path, a call, or an expression in brackets. */
struct expr *parse_term(struct parser *parser);
