/* The stored form of a row: the value of a `struct row` that is ROW_PRESENT. Any thread may call.
 *
 * It is the packed form (value/packed.h). If a number in it keeps its digits, the byte 0xc1, which
 * MessagePack never uses, comes first; every other row is plain MessagePack as it stands. */
#pragma once

#include "value/value.h"

/* Replaces what the buffer holds. Text must be valid UTF-8. */
struct slice stored_row_encode(const struct value *value, struct buffer *room);

/* Below, false means that the bytes are not a stored row; a buffer is then as it was. */

/* The value borrows from the row. */
bool stored_row_read(struct slice row, struct value *value);

/* Appends one plain MessagePack value. Digits become a 64-bit integer where that is exact, else a
 * double. */
bool stored_row_to_wire(struct slice row, struct buffer *wire);

/* Appends compact JSON, with numbers digit for digit. */
bool stored_row_to_json(struct slice row, struct buffer *json);

/* Whether bytes from outside are exactly one row, that stored_row_encode could have made. */
bool stored_row_is_well_formed(struct slice row);
