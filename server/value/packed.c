#include "value/packed.h"

#include <math.h>

static bool take_bytes(struct slice *rest, size_t size, struct slice *bytes) {
    if (rest->size < size)
        return false;
    *bytes = (struct slice){rest->data, size};
    *rest = (struct slice){rest->data + size, rest->size - size};
    return true;
}

static bool take_unsigned(struct slice *rest, size_t width, uint64_t *number) {
    struct slice bytes;
    if (!take_bytes(rest, width, &bytes))
        return false;
    *number = 0;
    for (size_t i = 0; i < width; i++)
        *number = *number << 8 | (uint8_t)bytes.data[i];
    return true;
}

static bool take_text(struct slice *rest, size_t size, struct value *value) {
    *value = value_text((struct slice){});
    return take_bytes(rest, size, &value->bytes);
}

static bool take_digits(struct slice *rest, size_t size, struct value *value) {
    uint64_t extension = 0;
    *value = value_digits((struct slice){});
    return take_unsigned(rest, 1, &extension) && extension == PACKED_DIGITS_EXTENSION &&
           take_bytes(rest, size, &value->bytes);
}

static bool take_signed(struct slice *rest, size_t width, struct value *value) {
    uint64_t bits = 0;
    if (!take_unsigned(rest, width, &bits))
        return false;
    uint64_t sign = UINT64_C(1) << (8 * width - 1);
    *value = value_integer((int64_t)((bits ^ sign) - sign));
    return true;
}

static bool take_real(struct slice *rest, struct value *value) {
    uint64_t bits = 0;
    if (!take_unsigned(rest, sizeof bits, &bits))
        return false;
    *value = value_real(0);
    memcpy(&value->real, &bits, sizeof bits);
    return isfinite(value->real);
}

/* The tags are MessagePack's. Those of several widths are consecutive, narrowest first. */
static bool take_scalar(uint8_t tag, struct slice *rest, struct value *value) {
    uint64_t number = 0;
    switch (tag) {
    case 0x00 ... 0x7f:
    case 0xe0 ... 0xff:
        *value = value_integer((int8_t)tag);
        return true;
    case 0xa0 ... 0xbf:
        return take_text(rest, tag - 0xa0U, value);
    case 0xc0:
        *value = value_null(NULL_STATED);
        return true;
    case 0xc2 ... 0xc3:
        *value = value_boolean(tag == 0xc3);
        return true;
    case 0xc7 ... 0xc9:
        return take_unsigned(rest, 1U << (tag - 0xc7), &number) && take_digits(rest, number, value);
    case 0xcb:
        return take_real(rest, value);
    case 0xcc ... 0xcf:
        if (!take_unsigned(rest, 1U << (tag - 0xcc), &number))
            return false;
        *value = value_integer((int64_t)number);
        return number <= INT64_MAX;
    case 0xd0 ... 0xd3:
        return take_signed(rest, 1U << (tag - 0xd0), value);
    case 0xd4 ... 0xd8:
        return take_digits(rest, 1U << (tag - 0xd4), value);
    case 0xd9 ... 0xdb:
        return take_unsigned(rest, 1U << (tag - 0xd9), &number) && take_text(rest, number, value);
    default:
        return false;
    }
}

bool packed_next(struct slice *rest, struct value *value, size_t *children) {
    struct slice start = *rest;
    uint64_t tag = 0;
    *children = 0;
    if (!take_unsigned(rest, 1, &tag))
        return false;
    bool is_short = tag >= 0x80 && tag <= 0x9f;
    if (!is_short && (tag < 0xdc || tag > 0xdf))
        return take_scalar((uint8_t)tag, rest, value);

    bool is_object = tag < 0x90 || tag >= 0xde;
    uint64_t count = tag & 0x0f;
    if (!is_short && !take_unsigned(rest, tag & 1 ? 4 : 2, &count))
        return false;
    *value = value_of(is_object ? VALUE_OBJECT : VALUE_ARRAY, start);
    *children = is_object ? 2 * count : count;
    return *children <= rest->size;
}

bool packed_skip(struct slice *rest, size_t count) {
    struct value value;
    for (size_t children = 0; count; count += children - 1)
        if (!packed_next(rest, &value, &children))
            return false;
    return true;
}

struct items items_of(const struct value *container) {
    struct items items = {.rest = container->bytes};
    struct value header;
    packed_next(&items.rest, &header, &items.left);
    return items;
}

bool items_next(struct items *items, struct value *item) {
    size_t children = 0;
    if (!items->left)
        return false;
    items->left--;
    return packed_next(&items->rest, item, &children) && packed_skip(&items->rest, children);
}

static struct value first_of(struct slice rest) {
    struct value value;
    size_t children = 0;
    return packed_next(&rest, &value, &children) ? value : value_null(NULL_MISSING);
}

struct value packed_member(const struct value *object, struct slice name) {
    if (object->kind != VALUE_OBJECT)
        return value_null(NULL_MISSING);
    struct items items = items_of(object);
    struct value other;
    while (items_next(&items, &other) && other.kind == VALUE_TEXT) {
        if (slice_equal(other.bytes, name))
            return first_of(items.rest);
        if (!items_next(&items, &other))
            break;
    }
    return value_null(NULL_MISSING);
}

struct value packed_item(const struct value *array, size_t index) {
    if (array->kind != VALUE_ARRAY)
        return value_null(NULL_MISSING);
    struct items items = items_of(array);
    if (index >= items.left || !packed_skip(&items.rest, index))
        return value_null(NULL_MISSING);
    return first_of(items.rest);
}
