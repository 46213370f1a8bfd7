#include "format/json_skip.h"

#include "base/limits.h"
#include "value/json_text.h"

#include <ctype.h>

/* Each function gives the end of what it stepped over, or null. */

static inline bool sees(const char *at, const char *end, char byte) {
    return at < end && *at == byte;
}

/* With any space before it, which most texts do not have. */
static inline const char *skip_sign(const char *at, const char *end, char sign) {
    if (__builtin_expect(sees(at, end, sign), true))
        return at + 1;
    at = json_skip_space(at, end);
    return sees(at, end, sign) ? at + 1 : nullptr;
}

static const char *skip_escape(const char *at, const char *end) {
    if (!sees(at, end, '\\') || end - at < 2)
        return nullptr;
    if (at[1] != 'u')
        return at[1] && strchr("\"\\/bfnrt", at[1]) ? at + 2 : nullptr;
    for (int i = 2; i < 6; i++)
        if (at + i == end || !isxdigit((unsigned char)at[i]))
            return nullptr;
    return at + 6;
}

/* From the first byte in it that is not plain text. */
static inline const char *finish_string(const char *at, const char *end) {
    while (!sees(at, end, '"')) {
        if (!(at = skip_escape(at, end)))
            return nullptr;
        at = json_find_special(at, end);
    }
    return at + 1;
}

static inline const char *skip_digits(const char *at, const char *end) {
    const char *start = at;
    while (at < end && *at >= '0' && *at <= '9')
        at++;
    return at > start ? at : nullptr;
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
    return slice_starts_with((struct slice){at, (size_t)(end - at)}, word) ? at + word.size
                                                                           : nullptr;
}

static const char *skip_container(const char *at, const char *end, int depth);

static inline const char *skip_value(const char *at, const char *end, int depth) {
    if (at == end)
        return nullptr;
    switch (*at) {
    case '"':
        return finish_string(json_find_special(at + 1, end), end);
    case '{':
    case '[':
        return depth < LIMIT_NESTING ? skip_container(at, end, depth + 1) : nullptr;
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

static inline const char *skip_colon(const char *at, const char *end) {
    at = at ? skip_sign(at, end, ':') : nullptr;
    return at ? json_skip_space(at, end) : nullptr;
}

static inline const char *skip_name(const char *at, const char *end) {
    at = skip_sign(at, end, '"');
    return at ? skip_colon(finish_string(json_find_special_in_name(at, end), end), end) : nullptr;
}

[[gnu::flatten, gnu::noinline]] static const char *skip_container(const char *at, const char *end,
                                                                  int depth) {
    char closer = *at++ == '{' ? '}' : ']';
    const char *next = skip_sign(at, end, closer);
    if (next)
        return next;
    for (next = at; next; next = skip_sign(at, end, ',')) {
        at = closer == ']' ? json_skip_space(next, end) : skip_name(next, end);
        if (!at || !(at = skip_value(at, end, depth)))
            return nullptr;
    }
    return skip_sign(at, end, closer);
}

struct json_skipper json_skipper_of(struct slice text) {
    const char *end = text.data + text.size;
    return (struct json_skipper){skip_sign(text.data, end, '{'), .end = end};
}

bool json_next_member(struct json_skipper *skipper, struct json_member *member) {
    const char *end = skipper->end;
    const char *name = skipper->at ? skip_sign(skipper->at, end, '"') : nullptr;
    skipper->at = nullptr;
    if (!name)
        return false;
    const char *plain_end = json_find_special_in_name(name, end);
    const char *name_end = finish_string(plain_end, end);
    const char *value = skip_colon(name_end, end);
    const char *value_end = value ? skip_value(value, end, 1) : nullptr;
    if (!value_end)
        return false;
    *member = (struct json_member){{name, (size_t)(name_end - 1 - name)},
                                   {value, (size_t)(value_end - value)},
                                   name_end - 1 != plain_end};
    if ((skipper->at = skip_sign(value_end, end, ',')))
        return true;
    const char *after = skip_sign(value_end, end, '}');
    return skipper->vouches = after && json_skip_space(after, end) == end;
}
