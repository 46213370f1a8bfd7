/* Tries permissions without using them: no record is written, no offset moved and no group joined.
 * Each call connects afresh and blocks for a few seconds at worst. */
#pragma once

#include "base/error.h"
#include "base/setting.h"

#include <stdint.h>

bool access_try_reading(const struct settings *settings, const char *topic,
                        int64_t first_partition_end, struct error *error);

/* ERROR_UNSUPPORTED if this librdkafka has no way to ask. */
bool access_try_writing(const struct settings *settings, const char *topic, struct error *error);

bool access_try_group(const struct settings *settings, const char *group, const char *topic,
                      struct error *error);
