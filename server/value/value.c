#include "value/value.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

const char *value_kind_name(enum value_kind kind) {
    static const char *const names[] = {
        [VALUE_NULL] = "null",      [VALUE_BOOLEAN] = "a boolean", [VALUE_INTEGER] = "a number",
        [VALUE_REAL] = "a number",  [VALUE_DIGITS] = "a number",   [VALUE_TEXT] = "text",
        [VALUE_ARRAY] = "an array", [VALUE_OBJECT] = "an object",
    };
    return names[kind];
}

#define TEN_PAIRS(tens) \
    tens "0" tens "1" tens "2" tens "3" tens "4" tens "5" tens "6" tens "7" tens "8" tens "9"
static const char DIGIT_PAIRS[] = TEN_PAIRS("0") TEN_PAIRS("1") TEN_PAIRS("2") TEN_PAIRS("3")
    TEN_PAIRS("4") TEN_PAIRS("5") TEN_PAIRS("6") TEN_PAIRS("7") TEN_PAIRS("8") TEN_PAIRS("9");

/* Spells units / 10^scale. By hand, because snprintf would take a tenth of a message's time. */
static inline struct slice spell_scaled(int64_t units, int scale, struct spelling *room) {
    char *end = room->bytes + sizeof room->bytes;
    char *start = end;
    uint64_t magnitude = units < 0 ? -(uint64_t)units : (uint64_t)units;
    for (int place = 0; place < scale; place++, magnitude /= 10)
        *--start = (char)('0' + magnitude % 10);
    if (scale)
        *--start = '.';
    for (; magnitude >= 100; magnitude /= 100)
        start = memcpy(start - 2, &DIGIT_PAIRS[2 * (magnitude % 100)], 2);
    start = (char *)memcpy(start - 2, &DIGIT_PAIRS[2 * magnitude], 2) + (magnitude < 10);
    if (units < 0)
        *--start = '-';
    return (struct slice){start, (size_t)(end - start)};
}

/* Most doubles are amounts with few decimals. Dividing two exact doubles rounds as strtod does. */
static bool find_short_form(double real, int64_t *units, int *scale) {
    double power = 10;
    for (*scale = 1; *scale <= 4 && fabs(real * power) < 1e15; ++*scale, power *= 10) {
        *units = (int64_t)(real * power + (real < 0 ? -0.5 : 0.5));
        if (*units && (double)*units / power == real)
            return true;
    }
    return false;
}

/* The fewest digits that read back as the same double, and never as an integer. */
static struct slice spell_real(double real, struct spelling *room) {
    int64_t units = 0;
    int scale = 0;
    if (find_short_form(real, &units, &scale))
        return spell_scaled(units, scale, room);
    size_t size = 0;
    for (int precision = DBL_DIG; precision <= DBL_DECIMAL_DIG; precision++) {
        size = (size_t)snprintf(room->bytes, sizeof room->bytes, "%.*g", precision, real);
        if (strtod(room->bytes, nullptr) == real)
            break;
    }
    if (!strpbrk(room->bytes, ".e")) {
        room->bytes[size++] = '.';
        room->bytes[size++] = '0';
    }
    return (struct slice){room->bytes, size};
}

struct slice value_spell(const struct value *scalar, struct spelling *room) {
    switch (scalar->kind) {
    case VALUE_NULL:
        return SLICE("null");
    case VALUE_BOOLEAN:
        return scalar->boolean ? SLICE("true") : SLICE("false");
    case VALUE_INTEGER:
        return spell_scaled(scalar->integer, 0, room);
    case VALUE_REAL:
        return spell_real(scalar->real, room);
    default:
        return scalar->bytes;
    }
}
