#include "format/json_skip.h"

#include "base/bytes.h"
#include "base/limits.h"
#include "value/json_text.h"

#include <ctype.h>

enum { DEEPEST = 64 };
_Static_assert(DEEPEST < LIMIT_NESTING, "what is too deep must be left to the reader");

/* Each function gives the end of what it stepped over, or null. */

static inline bool sees(const char *at, const char *end, char byte) {
    return at < end && *at == byte;
}

static const char *skip_escape(const char *at, const char *end) {
    if (!sees(at, end, '\\') || end - at < 2)
        return NULL;
    if (at[1] != 'u')
        return at[1] && strchr("\"\\/bfnrt", at[1]) ? at + 2 : NULL;
    for (int i = 2; i < 6; i++)
        if (at + i == end || !isxdigit((unsigned char)at[i]))
            return NULL;
    return at + 6;
}

static inline const char *skip_string(const char *at, const char *end) {
    for (at++; at; at = skip_escape(at, end)) {
        at = json_find_special(at, end);
        if (sees(at, end, '"'))
            return at + 1;
    }
    return NULL;
}

static inline const char *skip_digits(const char *at, const char *end) {
    const char *start = at;
    while (at < end && *at >= '0' && *at <= '9')
        at++;
    return at > start ? at : NULL;
}

static inline const char *skip_number(const char *at, const char *end) {
    at += *at == '-';
    at = sees(at, end, '0') ? at + 1 : skip_digits(at, end);
    if (at && sees(at, end, '.'))
        at = skip_digits(at + 1, end);
    if (at && (sees(at, end, 'e') || sees(at, end, 'E')))
        at = skip_digits(at + 1 + (sees(at + 1, end, '+') || sees(at + 1, end, '-')), end);
    return at;
}

static inline const char *skip_word(const char *at, const char *end, struct slice word) {
    return slice_starts_with((struct slice){at, (size_t)(end - at)}, word) ? at + word.size : NULL;
}

static const char *skip_container(const char *at, const char *end, int depth);

static inline const char *skip_value(const char *at, const char *end, int depth) {
    if (at == end)
        return NULL;
    switch (*at) {
    case '"':
        return skip_string(at, end);
    case '{':
    case '[':
        return depth < DEEPEST ? skip_container(at, end, depth + 1) : NULL;
    case 't':
        return skip_word(at, end, SLICE("true"));
    case 'f':
        return skip_word(at, end, SLICE("false"));
    case 'n':
        return skip_word(at, end, SLICE("null"));
    default:
        return skip_number(at, end);
    }
}

static inline const char *skip_name(const char *at, const char *end) {
    if (!sees(at, end, '"') || !(at = skip_string(at, end)))
        return NULL;
    at = json_skip_space(at, end);
    return sees(at, end, ':') ? json_skip_space(at + 1, end) : NULL;
}

__attribute__((flatten)) static const char *skip_container(const char *at, const char *end,
                                                           int depth) {
    char closer = *at == '{' ? '}' : ']';
    at = json_skip_space(at + 1, end);
    if (sees(at, end, closer))
        return at + 1;
    while ((closer == ']' || (at = skip_name(at, end))) && (at = skip_value(at, end, depth))) {
        at = json_skip_space(at, end);
        if (!sees(at, end, ','))
            return sees(at, end, closer) ? at + 1 : NULL;
        at = json_skip_space(at + 1, end);
    }
    return NULL;
}

const char *json_skip_value(const char *at, const char *end) {
    return skip_value(at, end, 0);
}
