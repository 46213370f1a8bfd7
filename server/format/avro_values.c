#include "format/avro_values.h"

#include <float.h>
#include <math.h>
#include <openssl/evp.h>
#include <stdio.h>
#include <stdlib.h>

/* Of big-endian two's complement. */
static void take_magnitude(struct slice bytes, bool negative, uint8_t *magnitude) {
    unsigned carry = negative;
    for (size_t i = bytes.size; i--; carry >>= 8) {
        carry += (uint8_t)(negative ? ~bytes.data[i] : bytes.data[i]);
        magnitude[i] = (uint8_t)carry;
    }
}

/* Gives the remainder, and drops the zeros that now lead. */
static unsigned divide_by_ten(uint8_t **first, const uint8_t *end) {
    unsigned remainder = 0;
    for (uint8_t *byte = *first; byte < end; byte++) {
        remainder = remainder << 8 | *byte;
        *byte = (uint8_t)(remainder / 10);
        remainder %= 10;
    }
    while (*first < end && !**first)
        ++*first;
    return remainder;
}

static struct slice spell_decimal(struct slice bytes, int scale, struct buffer *room) {
    uint8_t magnitude[LIMIT_DECIMAL_BYTES];
    bool negative = bytes.data[0] & 0x80;
    take_magnitude(bytes, negative, magnitude);

    size_t longest = 3 * bytes.size + (size_t)scale + sizeof "-0.";
    char *end = buffer_reserve(room, longest) + longest;
    char *start = end;
    uint8_t *first = magnitude;
    for (int place = 0; first < magnitude + bytes.size || place <= scale; place++) {
        if (place && place == scale)
            *--start = '.';
        *--start = (char)('0' + divide_by_ten(&first, magnitude + bytes.size));
    }
    if (negative)
        *--start = '-';
    return (struct slice){start, (size_t)(end - start)};
}

static struct slice spell_uuid(struct slice bytes, struct buffer *room) {
    for (size_t i = 0; i < bytes.size; i++)
        buffer_printf(room, i >= 4 && i <= 10 && i % 2 == 0 ? "-%02x" : "%02x",
                      (uint8_t)bytes.data[i]);
    return buffer_slice(room);
}

static struct slice spell_base64(struct slice bytes, struct buffer *room) {
    char *text = buffer_reserve(room, (bytes.size / 3 + 1) * 4);
    int size = EVP_EncodeBlock((uint8_t *)text, (const uint8_t *)bytes.data, (int)bytes.size);
    return (struct slice){text, (size_t)size};
}

bool avro_bytes_value(const struct avro_type *type, struct slice bytes, struct buffer *room,
                      struct value *value) {
    room->size = 0;
    if (type->meaning == AVRO_OPAQUE)
        *value = value_text(spell_base64(bytes, room));
    else if (type->meaning == AVRO_UUID)
        *value = value_text(spell_uuid(bytes, room));
    else if (bytes.size && bytes.size <= LIMIT_DECIMAL_BYTES)
        *value = value_digits(spell_decimal(bytes, type->scale, room));
    else
        return false;
    return true;
}

struct value avro_double_value(double real) {
    if (isfinite(real))
        return value_real(real);
    return value_text(isnan(real) ? SLICE("NaN")
                      : real > 0  ? SLICE("Infinity")
                                  : SLICE("-Infinity"));
}

struct value avro_float_value(float real) {
    char digits[32];
    for (int precision = FLT_DIG; isfinite(real) && precision <= FLT_DECIMAL_DIG; precision++) {
        snprintf(digits, sizeof digits, "%.*g", precision, (double)real);
        if (strtof(digits, nullptr) == real)
            return value_real(strtod(digits, nullptr));
    }
    return avro_double_value(real);
}
