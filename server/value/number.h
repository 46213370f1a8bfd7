/* Numbers compared and converted without losing digits on the way. */
#pragma once

#include "value/value.h"

/* Whether the text is a decimal number, with an optional sign, point and exponent. Such text may be
 * passed to the functions below as VALUE_DIGITS. */
bool number_is_valid(struct slice text);

/* Succeeds only if spelling the integer gives the same digits again. */
bool integer_parse(struct slice digits, int64_t *integer);

/* Negative, zero or positive. Exact, unless one of them is a VALUE_REAL. */
int number_compare(const struct value *a, const struct value *b);

/* The nearest double, which is infinite past its range. */
double number_to_real(const struct value *number);

/* A number cut at its decimal point. */
struct whole_part {
    bool negative;
    bool exact; /* nothing was cut off */
    uint64_t magnitude;
};

/* False if the magnitude needs more than 64 bits. */
bool number_whole_part(const struct value *number, struct whole_part *whole);

/* False if it does not fit. */
bool whole_part_to_integer(struct whole_part whole, int64_t *integer);

/* False unless the number is whole and fits. */
bool number_to_integer(const struct value *number, int64_t *integer);
