#include "expr/syntax.h"

#include "base/memory.h"
#include "value/number.h"

#include <ctype.h>

static const struct operation *const functions[] = {
    &operation_split,  &operation_lower,  &operation_upper,       &operation_trim,
    &operation_length, &operation_substr, &operation_coalesce,    &operation_if,
    &operation_text,   &operation_long,   &operation_double,      &operation_millis,
    &operation_sha1,   &operation_sha256, &operation_hmac_sha256, &operation_iso8601,
};

static struct expr *make_literal(struct parser *parser, const char *start, struct value literal) {
    struct draft draft = draft_start(parser, &operation_literal, start);
    draft.expr->literal = literal;
    return draft_finish(parser, &draft);
}

/* SQL allows 007, .5 and 5., which JSON does not. */
static struct slice as_json_number(bool negative, struct slice digits, struct arena *arena) {
    char *json = arena_take(arena, digits.size + sizeof "-0.0");
    char *end = json;
    size_t at = 0;
    if (negative)
        *end++ = '-';
    while (at + 1 < digits.size && digits.data[at] == '0' && isdigit(digits.data[at + 1]))
        at++;
    if (digits.data[at] == '.')
        *end++ = '0';
    for (; at < digits.size; at++) {
        *end++ = digits.data[at];
        if (digits.data[at] == '.' && (at + 1 == digits.size || !isdigit(digits.data[at + 1])))
            *end++ = '0';
    }
    return (struct slice){json, (size_t)(end - json)};
}

static struct expr *parse_number(struct parser *parser) {
    struct lexer *lexer = parser->lexer;
    const char *start = lexer->token.data;
    bool negative = lexer_accept(lexer, "-");
    if (!number_is_valid(lexer->token)) {
        lexer_refuse(lexer, "a number");
        return nullptr;
    }
    struct slice digits = as_json_number(negative, lexer->token, lexer->arena);
    lexer_advance(lexer);
    int64_t integer = 0;
    return make_literal(parser, start,
                        integer_parse(digits, &integer) ? value_integer(integer)
                                                        : value_digits(digits));
}

static bool parse_index(struct lexer *lexer, size_t *index) {
    int64_t integer = 0;
    if (lexer->kind != TOKEN_NUMBER || !integer_parse(lexer->token, &integer))
        return lexer_refuse(lexer, "an index, counted from 0");
    *index = (size_t)integer;
    lexer_advance(lexer);
    return lexer_expect(lexer, "]");
}

static bool parse_steps(struct lexer *lexer, struct path_step **end) {
    bool indexed = false;
    do {
        struct path_step *step = *end = arena_take(lexer->arena, sizeof *step);
        *step = (struct path_step){.quoted = lexer->kind == TOKEN_QUOTED_NAME};
        if (indexed ? !parse_index(lexer, &step->index) : !lexer_name(lexer, &step->name))
            return false;
        end = &step->next;
        indexed = lexer_accept(lexer, "[");
    } while (indexed || lexer_accept(lexer, "."));
    return true;
}

/* Nobody subtracts from a header: the dash is part of its name. */
static bool check_dash(const struct lexer *lexer, const char *path) {
    if (strncmp(path, "kafka.header.", strlen("kafka.header.")) != 0 || *lexer->previous_end != '-')
        return true;
    return fail(lexer->error, ERROR_INVALID,
                "a header's name needs quotes if it has a dash, as in kafka.header.\"trace-id\"");
}

static struct expr *parse_path(struct parser *parser) {
    struct lexer *lexer = parser->lexer;
    struct draft draft = draft_start(parser, &operation_path, lexer->token.data);
    struct path_step *path = nullptr;
    if (!parse_steps(lexer, &path) || !draft_finish(parser, &draft) ||
        !check_dash(lexer, draft.start) ||
        !parser->binder->bind(parser->binder, path, &draft.expr->binding, lexer->error))
        return nullptr;
    draft.expr->path = path;
    return draft.expr;
}

/* This is the one place where a secret can enter an expression. */
static struct expr *parse_secret(struct parser *parser) {
    struct lexer *lexer = parser->lexer;
    const char *start = lexer->token.data;
    struct slice name;
    struct slice secret;
    if (!lexer_accept(lexer, "secret") || !lexer_accept(lexer, ".")) {
        error_set(lexer->error, ERROR_INVALID,
                  "the first argument of hmac_sha256 must be secret.NAME, from [secrets]");
        return nullptr;
    }
    if (!lexer_label(lexer, &name) ||
        !parser->binder->find_secret(parser->binder, name, &secret, lexer->error))
        return nullptr;
    return make_literal(parser, start, value_text(secret));
}

static const struct operation *find_function(const struct lexer *lexer) {
    struct suggestion suggestion = {.typed = lexer->token};
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        if (lexer_sees(lexer, functions[i]->name))
            return functions[i];
        suggestion_offer(&suggestion, functions[i]->name);
    }
    refuse_unknown("function", &suggestion, lexer->error);
    return nullptr;
}

/* A separator that never matches leaves one long item, in which nothing is found. */
static bool check_separator(const struct expr *separator, struct error *error) {
    if (separator->path && separator->path->quoted && !separator->path->next)
        return fail(error, ERROR_INVALID, "%.*s names a field; text has single quotes, as in ','",
                    SLICE_ARGS(separator->text));
    if (separator->operation != &operation_literal || separator->literal.kind != VALUE_TEXT)
        return true;
    struct slice text = separator->literal.bytes;
    if (!text.size)
        return fail(error, ERROR_INVALID, "split needs a separator that is not empty");
    return !memchr(text.data, '\\', text.size - 1) ||
           fail(error, ERROR_INVALID,
                "a separator is plain text, with no patterns or escapes: write the character "
                "itself, as in '|', or '\\' || 'n' if the backslash is meant");
}

static bool check_arguments(const struct expr *call, struct error *error) {
    const struct operation *function = call->operation;
    int count = call->operand_count;
    if (count < function->fewest || count > function->most) {
        int nearest = count < function->fewest ? function->fewest : function->most;
        const char *bound = function->fewest == function->most ? ""
                            : count < function->fewest         ? "at least "
                                                               : "at most ";
        return fail(error, ERROR_INVALID, "%s takes %s%d argument%s, not %d", function->name, bound,
                    nearest, nearest == 1 ? "" : "s", count);
    }
    return function != &operation_split || check_separator(call->operands->next, error);
}

static struct expr *parse_call(struct parser *parser) {
    struct lexer *lexer = parser->lexer;
    const struct operation *function = find_function(lexer);
    if (!function)
        return nullptr;
    struct draft draft = draft_start(parser, function, lexer->token.data);
    lexer_advance(lexer);
    lexer_advance(lexer);
    if (function == &operation_hmac_sha256 &&
        !(draft_add(&draft, parse_secret(parser)) && lexer_expect(lexer, ",")))
        return nullptr;
    if (!(lexer_accept(lexer, ")") || draft_add_list(parser, &draft)) ||
        !check_arguments(draft.expr, lexer->error))
        return nullptr;
    return draft_finish(parser, &draft);
}

static bool sees_keyword(const struct lexer *lexer) {
    static const char *const keywords[] = {"and", "or", "not", "in", "is", "like", "as"};
    for (size_t i = 0; i < COUNT_OF(keywords); i++)
        if (lexer_sees(lexer, keywords[i]))
            return true;
    return false;
}

static struct expr *parse_word(struct parser *parser) {
    struct lexer *lexer = parser->lexer;
    const char *start = lexer->token.data;
    bool is_true = lexer_accept(lexer, "true");
    if (is_true || lexer_accept(lexer, "false"))
        return make_literal(parser, start, value_boolean(is_true));
    if (lexer_accept(lexer, "null"))
        return make_literal(parser, start, value_null(NULL_STATED));
    struct lexer ahead = *lexer;
    lexer_advance(&ahead);
    return lexer_sees(&ahead, "(") ? parse_call(parser) : parse_path(parser);
}

struct expr *parse_term(struct parser *parser) {
    struct lexer *lexer = parser->lexer;
    const char *start = lexer->token.data;
    if (lexer->kind == TOKEN_WORD && !sees_keyword(lexer))
        return parse_word(parser);
    if (lexer->kind == TOKEN_QUOTED_NAME)
        return parse_path(parser);
    if (lexer->kind == TOKEN_NUMBER || lexer_sees(lexer, "-"))
        return parse_number(parser);
    if (lexer->kind == TOKEN_TEXT)
        return make_literal(parser, start, value_text(lexer_take(lexer)));
    if (!lexer_accept(lexer, "(")) {
        lexer_refuse(lexer, "a value");
        return nullptr;
    }
    struct expr *inner = parse_expression(parser);
    return inner && lexer_expect(lexer, ")") ? inner : nullptr;
}
