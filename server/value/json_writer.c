#include "value/json_writer.h"

#include "base/limits.h"
#include "base/utf8.h"
#include "value/json_text.h"
#include "value/packed.h"

#include <stdlib.h>

static void write_escape(struct buffer *json, uint8_t byte) {
    static const char letters[] = {['\b'] = 'b', ['\t'] = 't', ['\n'] = 'n', ['\f'] = 'f',
                                   ['\r'] = 'r', ['"'] = '"',  ['\\'] = '\\'};
    static const char hex[] = "0123456789abcdef";
    if (letters[byte])
        buffer_append(json, (char[]){'\\', letters[byte]}, 2);
    else
        buffer_append(json, (char[]){'\\', 'u', '0', '0', hex[byte >> 4], hex[byte & 15]}, 6);
}

/* Names and short values are mostly plain ASCII, and are then checked and copied in one pass. */
static inline bool write_short_and_plain(struct buffer *json, struct slice text) {
    enum { SHORT = 16 };
    if (text.size > SHORT)
        return false;
    char *out = buffer_reserve(json, SHORT + 2);
    *out++ = '"';
    for (size_t i = 0; i < text.size; i++) {
        signed char byte = (signed char)text.data[i];
        if (byte < ' ' || byte == '"' || byte == '\\')
            return false;
        *out++ = byte;
    }
    *out = '"';
    json->size += text.size + 2;
    return true;
}

bool json_write_text(struct buffer *json, struct slice text) {
    if (write_short_and_plain(json, text))
        return true;
    const char *end = text.data + text.size;
    buffer_append_byte(json, '"');
    for (const char *at = text.data;; at++) {
        const char *special = json_find_special(at, end);
        buffer_append(json, at, (size_t)(special - at));
        if ((at = special) == end)
            break;
        write_escape(json, (uint8_t)*at);
    }
    buffer_append_byte(json, '"');
    return utf8_is_valid(text);
}

static bool write_scalar(struct buffer *json, const struct value *scalar) {
    if (scalar->kind == VALUE_TEXT)
        return json_write_text(json, scalar->bytes);
    struct spelling room;
    buffer_append_slice(json, value_spell(scalar, &room));
    return true;
}

static bool write_next(struct buffer *json, struct slice *rest, int depth);

[[gnu::flatten]] static bool write_members(struct buffer *json, struct slice *rest, size_t children,
                                           const struct name_set *left_out, int depth) {
    for (; children; children -= 2) {
        struct value name;
        size_t none = 0;
        if (!packed_next(rest, &name, &none) || name.kind != VALUE_TEXT)
            return false;
        if (left_out && name_set_find(left_out, name.bytes) != NAME_ABSENT) {
            if (!packed_skip(rest, 1))
                return false;
            continue;
        }
        if (!json_write_text(json, name.bytes))
            return false;
        buffer_append_byte(json, ':');
        if (!write_next(json, rest, depth))
            return false;
        buffer_append_byte(json, ',');
    }
    return true;
}

static bool write_items(struct buffer *json, struct slice *rest, size_t children, int depth) {
    for (; children; children--) {
        if (!write_next(json, rest, depth))
            return false;
        buffer_append_byte(json, ',');
    }
    return true;
}

static bool write_next(struct buffer *json, struct slice *rest, int depth) {
    struct value value;
    size_t children = 0;
    if (!packed_next(rest, &value, &children))
        return false;
    if (!value_is_container(&value))
        return write_scalar(json, &value);
    if (depth == LIMIT_NESTING)
        return false;

    bool is_object = value.kind == VALUE_OBJECT;
    buffer_append_byte(json, is_object ? '{' : '[');
    bool written = is_object ? write_members(json, rest, children, nullptr, depth + 1)
                             : write_items(json, rest, children, depth + 1);
    json_close(json, is_object ? '}' : ']');
    return written;
}

bool json_write(struct buffer *json, const struct value *value) {
    if (!value_is_container(value))
        return write_scalar(json, value);
    struct slice rest = value->bytes;
    return write_next(json, &rest, 0);
}

bool json_write_members(struct buffer *json, const struct value *object,
                        const struct name_set *left_out) {
    struct items items = items_of(object);
    return write_members(json, &items.rest, items.left, left_out, 1);
}

struct member {
    struct value name;
    struct value value;
};

static int compare_names(const void *a, const void *b) {
    return slice_compare(((const struct member *)a)->name.bytes,
                         ((const struct member *)b)->name.bytes);
}

bool json_write_sorted(struct buffer *json, const struct value *value, struct arena *scratch) {
    if (value->kind != VALUE_OBJECT)
        return json_write(json, value);
    struct items items = items_of(value);
    struct member *members = arena_take(scratch, items.left / 2 * sizeof *members);
    size_t count = 0;
    while (items_next(&items, &members[count].name) && items_next(&items, &members[count].value))
        count++;
    qsort(members, count, sizeof *members, compare_names);

    buffer_append_byte(json, '{');
    for (size_t i = 0; i < count; i++) {
        if (!json_write(json, &members[i].name))
            return false;
        buffer_append_byte(json, ':');
        if (!json_write_sorted(json, &members[i].value, scratch))
            return false;
        buffer_append_byte(json, ',');
    }
    json_close(json, '}');
    return true;
}
