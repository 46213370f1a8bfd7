/* A table reads a key behind the Schema Registry's prefix as if it had none, but compaction goes by
 * the bytes. On a topic with both spellings, a delete would leave the other's row in the log, to
 * come back once the delete is purged. Private to this folder. */
#pragma once

#include "reload/topic.h"

/* Fails, and says where, if any row in the topic has such a key. The table's keys are text. */
bool prefixes_refuse(struct topic *topic, struct row_decoder *decoder, struct error *error);
