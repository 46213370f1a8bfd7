#include "proto/reader.h"

/* What follows a first byte from 0xc2 to 0xdf: a big-endian number this wide, plus a constant. */
struct form {
    enum wire_type type;
    uint8_t width;
    uint8_t plus;
};

enum { NEVER_USED = 0xc1, FIRST_FORM = 0xc2, FIRST_SMALL_NEGATIVE = 0xe0 };

/* clang-format off */
static const struct form forms[FIRST_SMALL_NEGATIVE - FIRST_FORM] = {
    {WIRE_BOOL, 0, 0}, {WIRE_BOOL, 0, 1},
    {WIRE_BIN, 1, 0}, {WIRE_BIN, 2, 0}, {WIRE_BIN, 4, 0},
    {WIRE_EXT, 1, 1}, {WIRE_EXT, 2, 1}, {WIRE_EXT, 4, 1},
    {WIRE_REAL, 4, 0}, {WIRE_REAL, 8, 0},
    {WIRE_NATURAL, 1, 0}, {WIRE_NATURAL, 2, 0}, {WIRE_NATURAL, 4, 0}, {WIRE_NATURAL, 8, 0},
    {WIRE_NEGATIVE, 1, 0}, {WIRE_NEGATIVE, 2, 0}, {WIRE_NEGATIVE, 4, 0}, {WIRE_NEGATIVE, 8, 0},
    {WIRE_EXT, 0, 2}, {WIRE_EXT, 0, 3}, {WIRE_EXT, 0, 5}, {WIRE_EXT, 0, 9}, {WIRE_EXT, 0, 17},
    {WIRE_STR, 1, 0}, {WIRE_STR, 2, 0}, {WIRE_STR, 4, 0},
    {WIRE_ARRAY, 2, 0}, {WIRE_ARRAY, 4, 0},
    {WIRE_MAP, 2, 0}, {WIRE_MAP, 4, 0},
};
/* clang-format on */

static double widen_float(uint32_t bits) {
    float real;
    memcpy(&real, &bits, sizeof real);
    return real;
}

enum wire_status wire_long_head(struct wire_reader *reader, struct wire_token *token) {
    const uint8_t *bytes = (const uint8_t *)reader->at;
    if (bytes[0] == NEVER_USED)
        return WIRE_MALFORMED;
    if (bytes[0] >= FIRST_SMALL_NEGATIVE) {
        *token = (struct wire_token){.type = WIRE_NEGATIVE, .negative = bytes[0] - 256};
        reader->at++;
        return WIRE_OK;
    }

    struct form form = forms[bytes[0] - FIRST_FORM];
    if (reader->end - reader->at <= form.width)
        return WIRE_INCOMPLETE;
    bool below_zero = form.type == WIRE_NEGATIVE && bytes[1] >= 0x80;
    uint64_t number = below_zero ? UINT64_MAX : 0;
    for (size_t i = 1; i <= form.width; i++)
        number = number << 8 | bytes[i];

    reader->at += 1 + form.width;
    token->type = form.type == WIRE_NEGATIVE && !below_zero ? WIRE_NATURAL : form.type;
    token->natural = number + form.plus;
    token->body = reader->at;
    if (form.type == WIRE_REAL && form.width == sizeof(float))
        token->real = widen_float((uint32_t)number);
    return WIRE_OK;
}

bool wire_read_integer(struct wire_reader *reader, int64_t *integer) {
    struct wire_reader ahead = *reader;
    struct wire_token token;
    if (!wire_next(&ahead, &token) ||
        !(token.type == WIRE_NEGATIVE || (token.type == WIRE_NATURAL && token.negative >= 0)))
        return false;
    *reader = ahead;
    *integer = token.negative;
    return true;
}

bool wire_read_value(struct wire_reader *reader, struct ktable_bytes *value) {
    struct wire_framer framer = {};
    struct ktable_bytes rest = {reader->at, (size_t)(reader->end - reader->at)};
    if (wire_frame(&framer, rest, rest.size, &value->size) != WIRE_OK)
        return false;
    value->data = reader->at;
    reader->at += value->size;
    return true;
}

struct wire_reader wire_field(struct wire_reader map, const char *name) {
    size_t count = 0;
    wire_read_count(&map, WIRE_MAP, &count);
    struct ktable_bytes key, value;
    while (count-- && wire_read_bytes(&map, &key) && wire_read_value(&map, &value))
        if (wire_is(key, name))
            return wire_reader_of(value);
    return (struct wire_reader){map.end, map.end};
}

int64_t wire_figure(struct wire_reader map, const char *name) {
    struct wire_reader field = wire_field(map, name);
    int64_t figure = -1;
    wire_read_integer(&field, &figure);
    return figure;
}

enum wire_status wire_frame(struct wire_framer *framer, struct ktable_bytes arrived, size_t limit,
                            size_t *size) {
    uint64_t scanned = framer->scanned;
    uint64_t unseen = scanned ? framer->unseen : 1;
    while (unseen && scanned < arrived.size) {
        struct wire_reader reader = {arrived.data + scanned, arrived.data + arrived.size};
        struct wire_token token;
        enum wire_status status = wire_head(&reader, &token);
        if (status == WIRE_MALFORMED)
            return status;
        if (status == WIRE_INCOMPLETE)
            break;
        scanned = (uint64_t)(reader.at - arrived.data) + wire_body_size(&token);
        unseen = unseen - 1 + wire_children(&token);
        if (scanned + unseen > limit) /* a value takes a byte at least */
            return WIRE_OVERSIZED;
    }
    if (unseen || scanned > arrived.size) {
        *framer = (struct wire_framer){scanned, unseen};
        return WIRE_INCOMPLETE;
    }
    *framer = (struct wire_framer){};
    *size = scanned;
    return WIRE_OK;
}
