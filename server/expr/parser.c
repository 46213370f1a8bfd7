#include "expr/syntax.h"

#include "base/memory.h"

#include <sys/param.h>

/* From the loosest to the tightest. */
enum level {
    LEVEL_OF_OR,
    LEVEL_OF_AND,
    LEVEL_OF_NOT,
    LEVEL_OF_COMPARISON,
    LEVEL_OF_CONCATENATION,
    LEVEL_OF_SUM,
    LEVEL_OF_PRODUCT,
    LEVEL_OF_SIGN,
};

static const struct infix {
    const char *spelling;
    enum level level;
    const struct operation *operation;
} infixes[] = {
    {"or", LEVEL_OF_OR, &operation_or},
    {"and", LEVEL_OF_AND, &operation_and},
    {"=", LEVEL_OF_COMPARISON, &operation_equal},
    {"<>", LEVEL_OF_COMPARISON, &operation_unequal},
    {"!=", LEVEL_OF_COMPARISON, &operation_unequal},
    {"<", LEVEL_OF_COMPARISON, &operation_less},
    {"<=", LEVEL_OF_COMPARISON, &operation_less_or_equal},
    {">", LEVEL_OF_COMPARISON, &operation_greater},
    {">=", LEVEL_OF_COMPARISON, &operation_greater_or_equal},
    {"like", LEVEL_OF_COMPARISON, &operation_like},
    {"in", LEVEL_OF_COMPARISON, &operation_in_list},
    {"is", LEVEL_OF_COMPARISON, &operation_is_null},
    {"not", LEVEL_OF_COMPARISON, &operation_not},
    {"||", LEVEL_OF_CONCATENATION, &operation_concatenate},
    {"+", LEVEL_OF_SUM, &operation_add},
    {"-", LEVEL_OF_SUM, &operation_subtract},
    {"*", LEVEL_OF_PRODUCT, &operation_multiply},
    {"/", LEVEL_OF_PRODUCT, &operation_divide},
    {"%", LEVEL_OF_PRODUCT, &operation_remainder},
};

static struct expr *refuse_depth(struct parser *parser) {
    error_set(parser->lexer->error, ERROR_TOO_LARGE, "the expression is nested more than %d deep",
              LIMIT_EXPRESSION_DEPTH);
    return nullptr;
}

struct draft draft_start(struct parser *parser, const struct operation *operation,
                         const char *start) {
    struct expr *expr = arena_take(parser->lexer->arena, sizeof *expr);
    *expr = (struct expr){.operation = operation};
    return (struct draft){expr, &expr->operands, start};
}

bool draft_add(struct draft *draft, struct expr *operand) {
    if (!operand)
        return false;
    *draft->end = operand;
    draft->end = &operand->next;
    draft->expr->operand_count++;
    draft->expr->depth = MAX(draft->expr->depth, operand->depth + 1);
    return true;
}

bool draft_add_list(struct parser *parser, struct draft *draft) {
    do
        if (!draft_add(draft, parse_expression(parser)))
            return false;
    while (lexer_accept(parser->lexer, ","));
    return lexer_expect(parser->lexer, ")");
}

struct expr *draft_finish(struct parser *parser, struct draft *draft) {
    struct expr *expr = draft->expr;
    struct slice text = {draft->start, (size_t)(parser->lexer->previous_end - draft->start)};
    expr->text = setting_quote(parser->lexer->setting, text);
    if (expr->depth > LIMIT_EXPRESSION_DEPTH)
        return refuse_depth(parser);
    int i = 0;
    for (const struct expr *operand = expr->operands; operand; operand = operand->next, i++) {
        enum type type = expr->operation->parameters[i < MOST_ARGUMENTS ? i : 0];
        if (!expr_check_type(operand, type, parser->lexer->error))
            return nullptr;
    }
    return expr;
}

static struct expr *wrap(struct parser *parser, const struct operation *operation,
                         const char *start, struct expr *operand) {
    struct draft draft = draft_start(parser, operation, start);
    return draft_add(&draft, operand) ? draft_finish(parser, &draft) : nullptr;
}

static struct expr *parse_level(struct parser *parser, enum level level);

static bool is_null_literal(const struct expr *expr) {
    return expr->operation == &operation_literal && expr->literal.kind == VALUE_NULL;
}

/* After `in` come items in brackets, or a list. */
static bool add_candidates(struct parser *parser, struct draft *draft) {
    bool bracketed = lexer_accept(parser->lexer, "(");
    if (bracketed ? !draft_add_list(parser, draft)
                  : !draft_add(draft, parse_level(parser, LEVEL_OF_CONCATENATION)))
        return false;
    struct expr *in = draft->expr;
    if (in->operand_count == 2 && in->operands->next->operation == &operation_split)
        in->operation = &operation_in_split;
    else if (bracketed)
        in->operation = &operation_in_items;
    return true;
}

/* A chain of `and` or of `or` is one node, however long. */
static bool add_right_side(struct parser *parser, const struct infix *infix, struct draft *draft) {
    if (infix->operation == &operation_in_list)
        return add_candidates(parser, draft);
    do
        if (!draft_add(draft, parse_level(parser, infix->level + 1)))
            return false;
    while (infix->operation->most == ANY_NUMBER && lexer_accept(parser->lexer, infix->spelling));
    const struct expr *left = draft->expr->operands;
    if (infix->level == LEVEL_OF_COMPARISON &&
        (is_null_literal(left) || is_null_literal(left->next)))
        return fail(parser->lexer->error, ERROR_INVALID,
                    "a comparison with null is never true; write `is null` or `is not null`");
    return true;
}

static const struct infix *next_infix(const struct parser *parser) {
    for (size_t i = 0; i < COUNT_OF(infixes); i++)
        if (lexer_sees(parser->lexer, infixes[i].spelling))
            return &infixes[i];
    return nullptr;
}

static struct expr *parse_infix(struct parser *parser, const char *start, struct expr *left) {
    struct lexer *lexer = parser->lexer;
    bool negated = lexer_accept(lexer, "not");
    if (negated && !lexer_sees(lexer, "in") && !lexer_sees(lexer, "like")) {
        lexer_refuse(lexer, "`in` or `like`");
        return nullptr;
    }
    const struct infix *infix = next_infix(parser);
    lexer_advance(lexer);
    struct draft draft = draft_start(parser, infix->operation, start);
    draft_add(&draft, left);
    if (infix->operation == &operation_is_null) {
        negated = lexer_accept(lexer, "not");
        if (!lexer_expect(lexer, "null"))
            return nullptr;
    } else if (!add_right_side(parser, infix, &draft)) {
        return nullptr;
    }
    struct expr *expr = draft_finish(parser, &draft);
    return negated ? wrap(parser, &operation_not, start, expr) : expr;
}

static bool sees_negative_number(const struct lexer *lexer) {
    struct lexer ahead = *lexer;
    return lexer_accept(&ahead, "-") && ahead.kind == TOKEN_NUMBER &&
           ahead.token.data == ahead.previous_end;
}

static struct expr *parse_prefixed(struct parser *parser, enum level level) {
    const char *start = parser->lexer->token.data;
    if (level <= LEVEL_OF_NOT && lexer_accept(parser->lexer, "not"))
        return wrap(parser, &operation_not, start, parse_level(parser, LEVEL_OF_NOT));
    if (!sees_negative_number(parser->lexer) && lexer_accept(parser->lexer, "-"))
        return wrap(parser, &operation_negate, start, parse_level(parser, LEVEL_OF_SIGN));
    return parse_term(parser);
}

/* 'a' < name < 'm' would compare true or false with 'm'. */
static bool check_not_chained(const struct parser *parser, const struct infix *last,
                              const struct infix *next) {
    bool last_compares = last && strchr("=<>!", last->spelling[0]);
    return !last_compares || next->level != LEVEL_OF_COMPARISON ||
           fail(parser->lexer->error, ERROR_INVALID,
                "`%s` cannot follow `%s` in one comparison; join two with `and`, as in 1 < x and "
                "x < 5, or add brackets",
                next->spelling, last->spelling);
}

/* An expression whose operators, outside brackets, are of this level or tighter. */
static struct expr *parse_level(struct parser *parser, enum level level) {
    if (parser->depth > LIMIT_EXPRESSION_DEPTH)
        return refuse_depth(parser);
    parser->depth++;
    const char *start = parser->lexer->token.data;
    struct expr *expr = parse_prefixed(parser, level);
    for (const struct infix *infix = nullptr, *last = nullptr;
         expr && (infix = next_infix(parser)) && infix->level >= level; last = infix)
        expr = check_not_chained(parser, last, infix) ? parse_infix(parser, start, expr) : nullptr;
    parser->depth--;
    return expr;
}

struct expr *parse_expression(struct parser *parser) {
    return parse_level(parser, LEVEL_OF_OR);
}

const struct expr *expr_parse(struct lexer *lexer, struct binder *binder, enum type type) {
    const struct expr *expr = parse_expression(&(struct parser){.lexer = lexer, .binder = binder});
    return expr && expr_check_type(expr, type, lexer->error) ? expr : nullptr;
}
