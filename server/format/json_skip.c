#include "format/json_skip.h"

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

/* From the first byte in it that is not plain text. */
static inline const char *finish_string(const char *at, const char *end) {
    while (!sees(at, end, '"')) {
        if (!(at = skip_escape(at, end)))
            return NULL;
        at = json_find_special(at, end);
    }
    return at + 1;
}

static inline const char *skip_string(const char *at, const char *end) {
    return finish_string(json_find_special(at + 1, end), end);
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

static inline const char *skip_colon(const char *at, const char *end) {
    at = at ? json_skip_space(at, end) : end;
    return sees(at, end, ':') ? json_skip_space(at + 1, end) : NULL;
}

static inline const char *skip_name(const char *at, const char *end) {
    return sees(at, end, '"') ? skip_colon(skip_string(at, end), end) : NULL;
}

__attribute__((flatten, noinline)) static const char *skip_container(const char *at,
                                                                     const char *end, int depth) {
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

struct json_skipper json_skipper_of(struct slice text, const struct name_set *wanted) {
    const char *end = text.data + text.size;
    const char *at = json_skip_space(text.data, end);
    return (struct json_skipper){wanted, wanted && sees(at, end, '{') ? at + 1 : NULL, end};
}

struct root_member {
    bool unwanted;
    struct slice value;
};

static bool next_member(struct json_skipper *skipper, struct root_member *member) {
    const char *end = skipper->end;
    const char *name = json_skip_space(skipper->at, end);
    if (!sees(name, end, '"'))
        return false;
    const char *name_end = json_find_special(++name, end);
    const char *value = skip_colon(finish_string(name_end, end), end);
    const char *value_end = value ? skip_value(value, end, 1) : NULL;
    const char *after = value_end ? json_skip_space(value_end, end) : end;
    skipper->at = sees(after, end, ',') ? after + 1 : NULL;
    if (!skipper->at && !sees(after, end, '}'))
        return false;
    /* A name with an escape in it may be any. */
    struct slice plain = {name, (size_t)(name_end - name)};
    member->unwanted = *name_end == '"' && name_set_find(skipper->wanted, plain) == NAME_ABSENT;
    member->value = (struct slice){value, (size_t)(value_end - value)};
    return true;
}

__attribute__((flatten)) bool json_next_unwanted(struct json_skipper *skipper,
                                                 struct slice *stretch) {
    *stretch = (struct slice){0};
    for (struct root_member member; skipper->at && next_member(skipper, &member);) {
        if (member.unwanted) {
            stretch->data = stretch->data ? stretch->data : member.value.data;
            stretch->size = (size_t)(member.value.data - stretch->data) + member.value.size;
        } else if (stretch->data) {
            break;
        }
    }
    return stretch->data != NULL;
}
