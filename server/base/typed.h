/* Numbers and times as people type them, in a setting or an argument. */
#pragma once

#include "base/error.h"

#include <stdint.h>

/* Digits and nothing else. */
bool typed_number(const char *text, int64_t least, int64_t most, int64_t *number);

/* ISO 8601, or milliseconds since 1970 in 13 digits. A number of any other length is more likely
 * seconds, microseconds, or a date and a time run together. */
bool typed_time(const char *text, int64_t *epoch_ms);

/* Refuses a place to start reading that is still to come. Such a slip, as of the zone, would pass
 * over every message that waits. */
bool typed_time_has_come(int64_t epoch_ms, struct error *error);

#define TYPED_TIME_FORMS "as 2026-03-01T08:00:00Z, or in 13 digits as milliseconds since 1970"
