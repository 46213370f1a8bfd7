/* Topics on which a delete could hit the wrong row, or miss the right one. --force overrides
 * neither check. Each error says where the key is. Private to this folder. */
#pragma once

#include "reload/topic.h"

/* Decodes a key alone, waiting for its schema if that has yet to come from the registry. */
bool keys_read(struct row_decoder *decoder, struct slice key, struct row_change *change,
               struct error *error);

/* A key that this table cannot read may, to a server with other settings, be any row's. */
bool keys_must_be_readable(struct view *replayed, struct error *error);

/* That error, given the bad row of such a key. */
bool keys_refuse_unreadable(const struct row *row, struct error *error);

/* A table reads a text key behind the Schema Registry's prefix as if it had none, but compaction
 * goes by the bytes. So a delete without the prefix would leave the row in the log, to come back
 * once the delete is purged. */
bool keys_must_be_plain(struct topic *topic, struct row_decoder *decoder, struct error *error);
