#include "format/stored_row.h"

#include "base/limits.h"
#include "base/utf8.h"
#include "value/json_writer.h"
#include "value/number.h"
#include "value/packed.h"
#include "value/packer.h"

#define DIGITS_MARK SLICE("\xc1")

/* Cuts the bytes to their first value, and says whether a number in it keeps its digits. */
static bool cut_to_first_value(struct slice *packed) {
    struct slice rest = *packed;
    struct value value;
    bool has_digits = false;
    for (size_t left = 1, children = 0; left && packed_next(&rest, &value, &children);
         left += children - 1)
        has_digits |= value.kind == VALUE_DIGITS;
    packed->size -= rest.size;
    return has_digits;
}

static struct slice without_mark(struct slice row) {
    return slice_starts_with(row, DIGITS_MARK) ? (struct slice){row.data + 1, row.size - 1} : row;
}

struct slice stored_row_encode(const struct value *value, struct buffer *room) {
    room->size = 0;
    buffer_append_slice(room, DIGITS_MARK);
    int64_t integer = 0;
    bool has_digits = value->kind == VALUE_DIGITS && !integer_parse(value->bytes, &integer);
    if (value_is_container(value)) {
        struct slice packed = value->bytes;
        has_digits = cut_to_first_value(&packed);
        buffer_append_slice(room, packed);
    } else {
        pack_scalar(room, value);
    }
    return has_digits ? buffer_slice(room) : without_mark(buffer_slice(room));
}

bool stored_row_read(struct slice row, struct value *value) {
    size_t children = 0;
    row = without_mark(row);
    return packed_next(&row, value, &children);
}

static void pack_plain_number(struct buffer *wire, const struct value *digits) {
    struct whole_part whole;
    bool exact = number_whole_part(digits, &whole) && whole.exact;
    if (exact && !whole.negative) {
        pack_unsigned(wire, whole.magnitude);
        return;
    }
    struct value plain = value_integer(0);
    if (!exact || !whole_part_to_integer(whole, &plain.integer))
        plain = value_real(number_to_real(digits));
    pack_scalar(wire, &plain);
}

static bool copy_with_plain_numbers(struct slice rest, struct buffer *wire) {
    for (size_t left = 1, children = 0; left; left += children - 1) {
        const char *start = rest.data;
        struct value value;
        if (!packed_next(&rest, &value, &children))
            return false;
        if (value.kind == VALUE_DIGITS)
            pack_plain_number(wire, &value);
        else
            buffer_append(wire, start, (size_t)(rest.data - start));
    }
    return true;
}

bool stored_row_to_wire(struct slice row, struct buffer *wire) {
    if (!slice_starts_with(row, DIGITS_MARK)) {
        buffer_append_slice(wire, row);
        return row.size;
    }
    size_t size = wire->size;
    if (copy_with_plain_numbers(without_mark(row), wire))
        return true;
    wire->size = size;
    return false;
}

bool stored_row_to_json(struct slice row, struct buffer *json) {
    size_t size = json->size;
    struct value value;
    if (stored_row_read(row, &value) && json_write(json, &value))
        return true;
    json->size = size;
    return false;
}

static bool has_digit_at(struct slice text, size_t at) {
    return at < text.size && text.data[at] >= '0' && text.data[at] <= '9';
}

/* Digits reach the output as they are, and JSON has no +1, 01, .5 or 5. */
static bool is_json_number(struct slice text) {
    size_t first = slice_starts_with(text, SLICE("-"));
    const char *point = memchr(text.data, '.', text.size);
    return number_is_valid(text) && has_digit_at(text, first) &&
           !(text.data[first] == '0' && has_digit_at(text, first + 1)) &&
           (!point || has_digit_at(text, (size_t)(point - text.data) + 1));
}

static bool take_well_formed(struct slice *rest, int depth, bool is_name, bool *has_digits) {
    struct value value;
    size_t children = 0;
    if (!packed_next(rest, &value, &children))
        return false;
    if (value.kind == VALUE_TEXT)
        return utf8_is_valid(value.bytes);
    if (is_name || (value.kind == VALUE_DIGITS && !is_json_number(value.bytes)) ||
        (value_is_container(&value) && depth == LIMIT_NESTING))
        return false;
    *has_digits |= value.kind == VALUE_DIGITS;
    for (size_t i = 0; i < children; i++)
        if (!take_well_formed(rest, depth + 1, value.kind == VALUE_OBJECT && i % 2 == 0,
                              has_digits))
            return false;
    return true;
}

bool stored_row_is_well_formed(struct slice row) {
    struct slice rest = without_mark(row);
    bool has_digits = false;
    return take_well_formed(&rest, 0, false, &has_digits) && rest.size == 0 &&
           has_digits == slice_starts_with(row, DIGITS_MARK);
}
