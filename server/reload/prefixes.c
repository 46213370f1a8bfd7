#include "reload/prefixes.h"

#include "reload/tail.h"

#include <inttypes.h>

static bool check_key(void *decoder, const struct record *record, struct error *error) {
    if (!record->key.data || !record->value.data)
        return true;
    struct row_change change;
    if (!row_decode(decoder, &(struct record){.key = record->key}, &change, error))
        return false;
    return slice_equal(change.key, record->key) ||
           fail(error, ERROR_INVALID,
                "the key at partition %d, offset %" PRId64 " has the Schema Registry's prefix, "
                "which sync does not write, so deleted rows would come back; load this topic with "
                "its own producer, and remove rows with prune",
                record->partition, record->offset);
}

bool prefixes_refuse(struct topic *topic, struct row_decoder *decoder, struct error *error) {
    if (!row_format_has_registry(topic->table->format))
        return true; /* then the table cannot read such a key, and the guard objects */
    struct tail tail = {.topic = topic};
    bool plain = tail_read(&tail, check_key, decoder, error);
    tail_close(&tail);
    return plain;
}
