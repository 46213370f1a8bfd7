/* The stored form of a row: the value of a `struct row` that is ROW_PRESENT. Any thread may call.
 *
 * Each function appends to the buffer. False means that the bytes are not a stored row; the buffer
 * is then as it was. */
#pragma once

#include "base/bytes.h"

/* One plain MessagePack value. A number is a 64-bit integer where that is exact, else a double. */
bool stored_row_to_wire(struct slice row, struct buffer *wire);

/* Compact JSON, with numbers digit for digit. */
bool stored_row_to_json(struct slice row, struct buffer *json);
