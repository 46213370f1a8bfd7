/* Times as ISO 8601 text and as milliseconds since the epoch, whatever the machine's zone. */
#pragma once

#include "base/bytes.h"

#include <stdint.h>

constexpr int64_t ISO8601_FIRST_MS = -62167219200000; /* 0000-01-01 */
constexpr int64_t ISO8601_END_MS = 253402300800000;   /* 10000-01-01 */

/* Reads a date, or a date and a time joined by T or a space. Seconds, a fraction and a zone are
 * optional; with no zone it is UTC. Digits past the millisecond are dropped. */
bool iso8601_parse(struct slice text, int64_t *epoch_ms);

/* As in 2024-05-01T12:30:00.000Z. Null outside the years 0 to 9999. */
struct slice iso8601_spell(int64_t epoch_ms, struct spelling *room);
