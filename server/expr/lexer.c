#include "expr/lexer.h"

#include "base/memory.h"
#include "base/utf8.h"

#include <ctype.h>
#include <stdio.h>
#include <strings.h>
#include <unictype.h>
#include <unistr.h>

enum { LONGEST_QUOTE = 40 };

static const char *skip_word(const char *at) {
    ucs4_t character = 0;
    for (int size = 0; (size = u8_strmbtouc(&character, (const uint8_t *)at)) > 0; at += size)
        if (character != '_' && !uc_is_alnum(character))
            break;
    return at;
}

/* Takes in too much, such as 1x or 1.2.3, so that the whole of a bad number is refused. */
static const char *skip_number(const char *at) {
    while (isalnum((unsigned char)*at) || *at == '.' || *at == '_' ||
           ((*at == '-' || *at == '+') && tolower((unsigned char)at[-1]) == 'e'))
        at++;
    return at;
}

/* A doubled quote stands for one. Null if it is never closed. */
static const char *skip_quoted(const char *at) {
    char quote = *at;
    while ((at = strchr(at + 1, quote)))
        if (*++at != quote)
            break;
    return at;
}

static const char *skip_symbol(const char *at) {
    static const char *const pairs[] = {"<>", "!=", "<=", ">=", "||", "==", "&&", "--", "/*"};
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (strncmp(at, pairs[i], 2) == 0)
            return at + 2;
    return at + utf8_next((struct slice){at, strnlen(at, 4)}, 0);
}

static const char *scan(const char *at, bool follows_token, enum token_kind *kind) {
    const char *end = at;
    if (!*at) {
        *kind = TOKEN_END;
    } else if (*at == '\'' || *at == '"') {
        end = skip_quoted(at);
        *kind = !end ? TOKEN_UNCLOSED : *at == '"' ? TOKEN_QUOTED_NAME : TOKEN_TEXT;
    } else if (isdigit((unsigned char)at[*at == '.' && !follows_token])) {
        end = skip_number(at);
        *kind = TOKEN_NUMBER;
    } else {
        end = skip_word(at);
        *kind = end > at ? TOKEN_WORD : TOKEN_SYMBOL;
        end = end > at ? end : skip_symbol(at);
    }
    return end ? end : strchr(at, '\0');
}

void lexer_advance(struct lexer *lexer) {
    lexer->previous_end = lexer->token.data + lexer->token.size;
    const char *start = lexer->previous_end + strspn(lexer->previous_end, " \t\r\n");
    bool follows_name = start == lexer->previous_end &&
                        (lexer->kind == TOKEN_WORD || lexer->kind == TOKEN_QUOTED_NAME);
    const char *end = scan(start, follows_name, &lexer->kind);
    lexer->token = (struct slice){start, (size_t)(end - start)};
}

struct lexer lexer_start(const struct setting *setting, struct arena *arena, struct error *error) {
    struct lexer lexer = {
        .setting = setting, .token = {setting->text, 0}, .arena = arena, .error = error};
    lexer_advance(&lexer);
    return lexer;
}

bool lexer_sees(const struct lexer *lexer, const char *spelling) {
    return lexer->token.size == strlen(spelling) &&
           strncasecmp(lexer->token.data, spelling, lexer->token.size) == 0;
}

bool lexer_sees_label(const struct lexer *lexer, const char *label) {
    size_t size = strlen(label);
    return lexer->kind == TOKEN_WORD && strncasecmp(lexer->token.data, label, size) == 0 &&
           skip_word(lexer->token.data + size) == lexer->token.data + size;
}

bool lexer_accept(struct lexer *lexer, const char *spelling) {
    if (!lexer_sees(lexer, spelling))
        return false;
    lexer_advance(lexer);
    return true;
}

bool lexer_expect(struct lexer *lexer, const char *spelling) {
    char quoted[LONGEST_QUOTE];
    snprintf(quoted, sizeof quoted, "`%s`", spelling);
    return lexer_accept(lexer, spelling) || lexer_refuse(lexer, quoted);
}

bool lexer_expect_end(struct lexer *lexer) {
    return lexer->kind == TOKEN_END || lexer_refuse(lexer, "the end");
}

struct slice lexer_take(struct lexer *lexer) {
    struct slice token = lexer->token;
    bool quoted = lexer->kind == TOKEN_TEXT || lexer->kind == TOKEN_QUOTED_NAME;
    char *copy = arena_take(lexer->arena, token.size + 1);
    size_t size = 0;
    for (size_t at = quoted; at < token.size - quoted; at++) {
        copy[size++] = token.data[at];
        at += quoted && token.data[at] == token.data[0];
    }
    copy[size] = '\0';
    lexer_advance(lexer);
    return (struct slice){copy, size};
}

bool lexer_name(struct lexer *lexer, struct slice *name) {
    if (lexer->kind != TOKEN_WORD && lexer->kind != TOKEN_QUOTED_NAME)
        return lexer_refuse(lexer, "a name");
    *name = lexer_take(lexer);
    return utf8_is_valid(*name) || fail(lexer->error, ERROR_INVALID, "a name is not valid UTF-8");
}

bool lexer_label(struct lexer *lexer, struct slice *name) {
    if (lexer->kind == TOKEN_WORD || lexer->kind == TOKEN_NUMBER) {
        const char *end = skip_word(lexer->token.data);
        while (*end == '.' || *end == '-')
            end = skip_word(end + 1);
        lexer->kind = TOKEN_WORD;
        lexer->token.size = (size_t)(end - lexer->token.data);
    }
    return lexer_name(lexer, name);
}

static const char *advice_on(const struct lexer *lexer) {
    static const char *const advice[][2] = {
        {"==", "; write ="},
        {"&&", "; write and"},
        {"!", "; write not"},
        {"#", "; a comment needs a space before it"},
        {";", "; a comment needs a space before it"},
        {"--", "; a comment begins with #"},
        {"/*", "; a comment begins with #"},
        {"`", "; a name is quoted as \"name\""},
        {"\u2018", "; text is quoted with straight quotes, as 'text'"},
        {"\u201c", "; text is quoted with straight quotes, as 'text'"},
        {"\u00a0", ", a no-break space"},
    };
    for (size_t i = 0; i < COUNT_OF(advice); i++)
        if (lexer_sees(lexer, advice[i][0]))
            return advice[i][1];
    return "";
}

bool lexer_refuse(const struct lexer *lexer, const char *what) {
    struct slice shown = utf8_prefix(setting_quote(lexer->setting, lexer->token), LONGEST_QUOTE);
    if (lexer->kind == TOKEN_END)
        return fail(lexer->error, ERROR_INVALID, "expected %s, but found the end", what);
    if (lexer->kind == TOKEN_UNCLOSED)
        return fail(lexer->error, ERROR_INVALID, "the quote at %.*s is not closed",
                    SLICE_ARGS(shown));
    return fail(lexer->error, ERROR_INVALID, "expected %s, but found `%.*s`%s", what,
                SLICE_ARGS(shown), advice_on(lexer));
}

bool refuse_unknown(const char *what, const struct suggestion *suggestion, struct error *error) {
    const char *nearest = suggestion->nearest;
    return fail(error, ERROR_INVALID, "there is no %s named `%.*s`%s%s%s", what,
                SLICE_ARGS(suggestion->typed), nearest ? "; did you mean `" : "",
                nearest ? nearest : "", nearest ? "`?" : "");
}
