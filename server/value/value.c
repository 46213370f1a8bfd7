#include "value/value.h"

#include <float.h>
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

/* By hand, because snprintf would take a tenth of a message's time. */
static struct slice spell_integer(int64_t integer, struct spelling *room) {
    char *end = room->bytes + sizeof room->bytes;
    char *start = end;
    uint64_t magnitude = integer < 0 ? -(uint64_t)integer : (uint64_t)integer;
    do
        *--start = (char)('0' + magnitude % 10);
    while (magnitude /= 10);
    if (integer < 0)
        *--start = '-';
    return (struct slice){start, (size_t)(end - start)};
}

/* The fewest digits that read back as the same double, and never as an integer. */
static struct slice spell_real(double real, struct spelling *room) {
    size_t size = 0;
    for (int precision = DBL_DIG; precision <= DBL_DECIMAL_DIG; precision++) {
        size = (size_t)snprintf(room->bytes, sizeof room->bytes, "%.*g", precision, real);
        if (strtod(room->bytes, NULL) == real)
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
        return spell_integer(scalar->integer, room);
    case VALUE_REAL:
        return spell_real(scalar->real, room);
    default:
        return scalar->bytes;
    }
}
