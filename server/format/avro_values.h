/* The Avro values that JSON has no kind for. */
#pragma once

#include "format/avro_schema.h"
#include "value/value.h"

/* A decimal becomes a number with all its digits, a UUID its usual text, and anything else base64.
 * The value lies in `room`. False for a decimal of no bytes, or more than LIMIT_DECIMAL_BYTES. */
bool avro_bytes_value(const struct avro_type *type, struct slice bytes, struct buffer *room,
                      struct value *value);

/* What is not finite becomes the text NaN, Infinity or -Infinity. */
struct value avro_double_value(double real);

/* Likewise, with no more digits than a float has: 0.1, not 0.10000000149011612. */
struct value avro_float_value(float real);
