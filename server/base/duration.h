/* Durations as people write them. */
#pragma once

#include "base/error.h"

#include <stdint.h>

/* Milliseconds, from text such as "500ms", "1.5 s", "2 minutes" or "1h30m". */
bool duration_parse(const char *text, int64_t *milliseconds, struct error *error);
