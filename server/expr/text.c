/* Operations on text. They count in characters, not bytes. */
#include "expr/node.h"

#include "base/utf8.h"
#include "value/packed.h"

#include <stdlib.h>
#include <unicase.h>

static bool apply_concatenate(const struct call *call, struct value *result) {
    struct slice a = call->arguments[0].bytes;
    struct slice b = call->arguments[1].bytes;
    if (a.size + b.size > LIMIT_MESSAGE_BYTES)
        return refuse(call->expr, call->evaluation, "is larger than %ld MiB",
                      LIMIT_MESSAGE_BYTES / MIB);
    char *both = arena_take(&call->evaluation->scratch, a.size + b.size);
    memcpy(mempcpy(both, a.data, a.size), b.data, b.size);
    *result = value_text((struct slice){both, a.size + b.size});
    return true;
}

/* Moves both positions past one character if it matches, which `%` is never asked to. */
static bool match_one(struct slice text, size_t *at, struct slice pattern, size_t *next) {
    if (*next == pattern.size)
        return false;
    if (pattern.data[*next] == '_') {
        *at = utf8_next(text, *at);
    } else {
        *next += pattern.data[*next] == '\\' && *next + 1 < pattern.size;
        if (pattern.data[*next] != text.data[(*at)++])
            return false;
    }
    ++*next;
    return true;
}

/* After a mismatch only the latest `%` needs to take more, so nothing is tried twice. */
static bool matches(struct slice text, struct slice pattern) {
    size_t next = 0;
    size_t after_wildcard = 0;
    size_t wildcard_end = 0;
    for (size_t at = 0; at < text.size;) {
        if (next < pattern.size && pattern.data[next] == '%') {
            after_wildcard = ++next;
            wildcard_end = at;
            if (next == pattern.size)
                return true;
        } else if (!match_one(text, &at, pattern, &next)) {
            if (!after_wildcard)
                return false;
            next = after_wildcard;
            at = wildcard_end = utf8_next(text, wildcard_end);
        }
    }
    while (next < pattern.size && pattern.data[next] == '%')
        next++;
    return next == pattern.size;
}

static bool apply_like(const struct call *call, struct value *result) {
    if (call->arguments[1].bytes.size > LIMIT_PATTERN_BYTES)
        return refuse(call->expr, call->evaluation, "has a pattern of more than %d bytes",
                      LIMIT_PATTERN_BYTES);
    *result = value_boolean(matches(call->arguments[0].bytes, call->arguments[1].bytes));
    return true;
}

static struct slice change_ascii_case(struct slice text, bool upper, struct arena *scratch) {
    char *changed = arena_take(scratch, text.size);
    for (size_t i = 0; i < text.size; i++) {
        bool flips = (unsigned)(text.data[i] - (upper ? 'a' : 'A')) < 26;
        changed[i] = (char)(flips ? text.data[i] ^ ('a' - 'A') : text.data[i]);
    }
    return (struct slice){changed, text.size};
}

/* `variant` is true for upper. */
static bool apply_case(const struct call *call, struct value *result) {
    enum { MOST_GROWTH = 3 }; /* of any character's UTF-8, by Unicode's case mappings */
    struct slice text = call->arguments[0].bytes;
    struct arena *scratch = &call->evaluation->scratch;
    bool upper = call->expr->operation->variant;
    if (utf8_is_ascii(text)) {
        *result = value_text(change_ascii_case(text, upper, scratch));
        return true;
    }
    if (!utf8_is_valid(text))
        return refuse(call->expr->operands, call->evaluation, "is not valid UTF-8");
    size_t size = MOST_GROWTH * text.size + 8;
    uint8_t *room = arena_take(scratch, size);
    uint8_t *changed = (upper ? u8_toupper : u8_tolower)((const uint8_t *)text.data, text.size,
                                                         nullptr, nullptr, room, &size);
    *result = value_text((struct slice){(const char *)room, size});
    if (changed == room)
        return true;
    free(changed);
    return refuse(call->expr, call->evaluation, "grows too much");
}

static bool apply_trim(const struct call *call, struct value *result) {
    *result = value_text(text_trim(call->arguments[0].bytes));
    return true;
}

static bool apply_length(const struct call *call, struct value *result) {
    const struct value *value = &call->arguments[0];
    if (value->kind == VALUE_OBJECT)
        return refuse(call->expr->operands, call->evaluation,
                      "is an object, where text or a list is needed");
    if (value->kind == VALUE_ARRAY) {
        *result = value_integer((int64_t)items_of(value).left);
        return true;
    }
    struct spelling room;
    struct slice text = value_spell(value, &room);
    *result = value_integer(0);
    for (size_t at = 0; at < text.size; at = utf8_next(text, at))
        result->integer++;
    return true;
}

/* Where the character at a position, counted from 1, starts. */
static size_t start_of(struct slice text, int64_t position) {
    size_t at = 0;
    for (; position > 1 && at < text.size; position--)
        at = utf8_next(text, at);
    return at;
}

static bool apply_substr(const struct call *call, struct value *result) {
    struct slice text = call->arguments[0].bytes;
    int64_t first = call->arguments[1].integer;
    int64_t end = INT64_MAX;
    if (first < 0)
        return refuse(call->expr, call->evaluation, "has a negative start");
    if (call->expr->operand_count == 3) {
        if (call->arguments[2].integer < 0)
            return refuse(call->expr, call->evaluation, "has a negative length");
        if (call->arguments[2].integer < INT64_MAX - first)
            end = first + call->arguments[2].integer;
    }
    size_t start = start_of(text, first);
    *result = value_text((struct slice){text.data + start, start_of(text, end) - start});
    return true;
}

/* clang-format off */
const struct operation
    operation_concatenate = {"||", 2, 2, TYPE_TEXT, {TYPE_TEXT, TYPE_TEXT}, .apply = apply_concatenate},
    operation_like = {"like", 2, 2, TYPE_BOOLEAN, {TYPE_TEXT, TYPE_TEXT}, .apply = apply_like},
    operation_lower = {"lower", 1, 1, TYPE_TEXT, {TYPE_TEXT}, apply_case, .variant = false},
    operation_upper = {"upper", 1, 1, TYPE_TEXT, {TYPE_TEXT}, apply_case, .variant = true},
    operation_trim = {"trim", 1, 1, TYPE_TEXT, {TYPE_TEXT}, .apply = apply_trim},
    operation_length = {"length", 1, 1, TYPE_NUMBER, {TYPE_ANY}, .apply = apply_length},
    operation_substr = {"substr", 2, 3, TYPE_TEXT, {TYPE_TEXT, TYPE_INTEGER, TYPE_INTEGER}, .apply = apply_substr};
/* clang-format on */
