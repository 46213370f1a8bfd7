/* The words and symbols of a setting. Keywords match in any letter case. */
#pragma once

#include "base/setting.h"
#include "base/suggest.h"
#include "value/arena.h"

enum token_kind {
    TOKEN_END,
    TOKEN_WORD,
    TOKEN_QUOTED_NAME,
    TOKEN_TEXT,
    TOKEN_NUMBER,
    TOKEN_SYMBOL,
    TOKEN_UNCLOSED, /* a quote that runs to the end */
};

struct lexer {
    const struct setting *setting;
    enum token_kind kind;
    struct slice token;       /* the next one, with any quotes */
    const char *previous_end; /* of the last one taken */
    struct arena *arena;      /* holds the names and texts that are taken */
    struct error *error;
};

/* The setting must outlive the lexer, and its text all that is made from it. */
struct lexer lexer_start(const struct setting *setting, struct arena *arena, struct error *error);
void lexer_advance(struct lexer *lexer);

/* Whether this keyword or symbol is next; `accept` takes it, and `expect` fails without it. */
bool lexer_sees(const struct lexer *lexer, const char *spelling);
bool lexer_accept(struct lexer *lexer, const char *spelling);
bool lexer_expect(struct lexer *lexer, const char *spelling);
bool lexer_expect_end(struct lexer *lexer);

/* Whether this label comes next, unquoted and in any letter case. It may span several tokens. */
bool lexer_sees_label(const struct lexer *lexer, const char *label);

/* Takes the next token without its quotes. The copy ends in a NUL. */
struct slice lexer_take(struct lexer *lexer);

/* Takes a word or a quoted name. */
bool lexer_name(struct lexer *lexer, struct slice *name);

/* Likewise where no operator can follow, so that a bare name may hold dots and dashes. */
bool lexer_label(struct lexer *lexer, struct slice *name);

/* Fails with "expected WHAT, but found ...". */
bool lexer_refuse(const struct lexer *lexer, const char *what);

/* Fails with "there is no WHAT named ...; did you mean ...?". */
bool refuse_unknown(const char *what, const struct suggestion *suggestion, struct error *error);
