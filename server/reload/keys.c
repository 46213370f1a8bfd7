#include "reload/keys.h"

#include "reload/interrupt.h"
#include "reload/tail.h"

#include <inttypes.h>
#include <unistd.h>

enum { SCHEMA_RETRY_MS = 10 };

bool keys_read(struct row_decoder *decoder, struct slice key, struct row_change *change,
               struct error *error) {
    for (int waited_ms = 0; !row_decode(decoder, &(struct record){.key = key}, change, error);
         waited_ms += SCHEMA_RETRY_MS) {
        if (waited_ms >= LIMIT_STALL_MS || !uninterrupted(error))
            return false;
        usleep(SCHEMA_RETRY_MS * 1000);
    }
    return true;
}

bool keys_refuse_unreadable(const struct row *row, struct error *error) {
    return fail(error, ERROR_INVALID,
                "there is no telling whose row the record at partition %d, offset %" PRId64
                " is: %.*s",
                row->partition, row->offset, SLICE_ARGS(row->value));
}

bool keys_must_be_readable(struct view *replayed, struct error *error) {
    struct row first;
    return view_first_unreadable(replayed, &first, error) &&
           (first.kind == ROW_ABSENT || keys_refuse_unreadable(&first, error));
}

static bool check_key(void *decoder, const struct record *record, struct error *error) {
    if (!record->key.data || !record->value.data)
        return true;
    struct row_change change;
    if (!keys_read(decoder, record->key, &change, error))
        return false;
    return slice_equal(change.key, record->key) ||
           fail(error, ERROR_INVALID,
                "the key at partition %d, offset %" PRId64 " has the Schema Registry's prefix, "
                "which sync does not write, so deleted rows would come back; load this topic with "
                "its own producer, and remove rows with prune",
                record->partition, record->offset);
}

bool keys_must_be_plain(struct topic *topic, struct row_decoder *decoder, struct error *error) {
    if (!row_format_has_registry(topic->table->format))
        return true; /* then such a key is unreadable */
    struct tail tail = {.topic = topic};
    bool plain = tail_read(&tail, check_key, decoder, error);
    tail_close(&tail);
    return plain;
}
