/* The librdkafka properties that users may set. A table or a stream gets those of [kafka] followed
 * by its own, without their "kafka." prefix; a later one wins. None of this needs a broker. */
#pragma once

#include "base/error.h"
#include "base/setting.h"

/* Refuses an unknown name (naming the nearest), a bad value, and what would break a promise. */
bool kafka_setting_check(const struct setting *setting, struct error *error);

/* Refuses properties that do not work together, or not with this librdkafka. */
bool kafka_settings_check(const struct settings *settings, struct error *error);

/* The last that the settings give this property, or null. */
const char *settings_property(const struct settings *settings, const char *name);

/* No handle gets this one as it is: a stream makes each worker's own from it. */
#define INSTANCE_ID_PROPERTY "group.instance.id"

const char *kafka_library_version();
