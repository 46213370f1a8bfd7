#include "value/number.h"

#include "base/memory.h"

#include <math.h>
#include <stdckdint.h>
#include <stdlib.h>

/* Exponents stop growing here, far beyond the length of any run of digits. */
constexpr int64_t EXPONENT_CEILING = INT64_MAX / 100;

/* sign * 0.DIGITS * 10^exponent. The digits have no zero at either end, but may hold the point. */
struct decimal {
    int sign;
    const char *digits;
    const char *end;
    int64_t exponent;
};

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static const char *skip_digits(const char *at, const char *end) {
    while (at < end && is_digit(*at))
        at++;
    return at;
}

static int take_sign(const char **at, const char *end) {
    if (*at == end || (**at != '-' && **at != '+'))
        return 1;
    return *(*at)++ == '-' ? -1 : 1;
}

static bool parse_exponent(const char *at, const char *end, int64_t *exponent) {
    *exponent = 0;
    if (at == end)
        return true;
    if (*at != 'e' && *at != 'E')
        return false;
    at++;
    int sign = take_sign(&at, end);
    if (at == end || skip_digits(at, end) != end)
        return false;
    for (; at < end && *exponent < EXPONENT_CEILING / 10; at++)
        *exponent = *exponent * 10 + (*at - '0');
    *exponent *= sign;
    return true;
}

static bool decimal_parse(struct slice text, struct decimal *decimal) {
    const char *first = text.data;
    const char *end = text.data + text.size;
    int sign = take_sign(&first, end);
    const char *point = skip_digits(first, end);
    bool has_point = point < end && *point == '.';
    const char *last = has_point ? skip_digits(point + 1, end) : point;
    int64_t exponent = 0;
    bool valid = last - first > has_point && parse_exponent(last, end, &exponent);

    while (first < last && (*first == '0' || *first == '.'))
        first++;
    while (first < last && (last[-1] == '0' || last[-1] == '.'))
        last--;
    exponent += point - first + (first > point);
    *decimal = first < last ? (struct decimal){sign, first, last, exponent} : (struct decimal){};
    return valid;
}

static struct decimal decimal_of(const struct value *number, struct spelling *room) {
    struct decimal decimal;
    decimal_parse(value_spell(number, room), &decimal);
    return decimal;
}

/* Zeros follow the last digit. */
static int take_digit(struct decimal *decimal) {
    if (decimal->digits == decimal->end)
        return 0;
    if (*decimal->digits == '.')
        decimal->digits++;
    return *decimal->digits++ - '0';
}

static int decimal_compare(struct decimal a, struct decimal b) {
    if (a.sign != b.sign)
        return a.sign - b.sign;
    if (a.exponent != b.exponent)
        return a.exponent < b.exponent ? -a.sign : a.sign;
    int order = 0;
    while (!order && (a.digits != a.end || b.digits != b.end))
        order = take_digit(&a) - take_digit(&b);
    return order * a.sign;
}

bool number_is_valid(struct slice text) {
    struct decimal decimal;
    return decimal_parse(text, &decimal);
}

bool integer_parse(struct slice digits, int64_t *integer) {
    enum { MOST_DIGITS = 19 };
    struct whole_part whole = {.negative = digits.size && digits.data[0] == '-'};
    size_t at = whole.negative;
    if (at == digits.size || digits.size - at > MOST_DIGITS ||
        (digits.data[at] == '0' && digits.size > 1))
        return false;
    for (; at < digits.size; at++) {
        if (!is_digit(digits.data[at]))
            return false;
        whole.magnitude = whole.magnitude * 10 + (uint64_t)(digits.data[at] - '0');
    }
    return whole_part_to_integer(whole, integer);
}

static bool is_plain_integer(const struct value *number, int64_t *integer) {
    if (number->kind != VALUE_INTEGER)
        return number->kind == VALUE_DIGITS && integer_parse(number->bytes, integer);
    *integer = number->integer;
    return true;
}

int number_compare(const struct value *a, const struct value *b) {
    int64_t left = 0;
    int64_t right = 0;
    if (is_plain_integer(a, &left) && is_plain_integer(b, &right))
        return (left > right) - (left < right);
    if (a->kind == VALUE_REAL || b->kind == VALUE_REAL) {
        double difference = number_to_real(a) - number_to_real(b);
        return (difference > 0) - (difference < 0);
    }
    struct spelling rooms[2];
    return decimal_compare(decimal_of(a, &rooms[0]), decimal_of(b, &rooms[1]));
}

double number_to_real(const struct value *number) {
    if (number->kind != VALUE_DIGITS)
        return number->kind == VALUE_REAL ? number->real : (double)number->integer;
    char room[64];
    size_t size = number->bytes.size;
    char *text = size < sizeof room ? room : allocate(size + 1, 1);
    memcpy(text, number->bytes.data, size);
    text[size] = '\0';
    double real = strtod(text, nullptr);
    if (text != room)
        free(text);
    return real;
}

static bool real_whole_part(double real, struct whole_part *whole) {
    if (fabs(real) >= 0x1p64)
        return false;
    *whole = (struct whole_part){real < 0, trunc(real) == real, (uint64_t)fabs(real)};
    return true;
}

bool number_whole_part(const struct value *number, struct whole_part *whole) {
    if (number->kind == VALUE_REAL)
        return real_whole_part(number->real, whole);
    struct spelling room;
    struct decimal decimal = decimal_of(number, &room);
    uint64_t magnitude = 0;
    for (int64_t place = 0; place < decimal.exponent; place++)
        if (ckd_mul(&magnitude, magnitude, 10) ||
            ckd_add(&magnitude, magnitude, take_digit(&decimal)))
            return false;
    *whole = (struct whole_part){decimal.sign < 0, decimal.digits == decimal.end, magnitude};
    return true;
}

bool whole_part_to_integer(struct whole_part whole, int64_t *integer) {
    return !ckd_mul(integer, whole.magnitude, whole.negative ? -1 : 1);
}

bool number_to_integer(const struct value *number, int64_t *integer) {
    struct whole_part whole;
    return is_plain_integer(number, integer) || (number_whole_part(number, &whole) && whole.exact &&
                                                 whole_part_to_integer(whole, integer));
}
