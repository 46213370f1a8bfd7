/* JSON that is safe to show: DEL and the C1 controls are escaped as well as what JSON requires.
 * Text must be UTF-8, as the server's is. No other thread may use the file meanwhile. */
#pragma once

#include "proto/reader.h"

#include <stdio.h>

/* False on bytes that are not a value which JSON can hold. */
bool json_write_value(FILE *out, struct ktable_bytes value);

/* With its quotes. */
void json_write_string(FILE *out, struct ktable_bytes text);

/* Escapes control characters as JSON does, and nothing else. */
void json_write_plain(FILE *out, struct ktable_bytes text);
