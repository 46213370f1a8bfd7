#include "store/update.h"

#include "store/internal.h"

#include <stdlib.h>

enum { SWEEP_ENTRIES = 5000 };

struct update {
    struct generation *generation;
    struct manifest *manifest;
    struct cursor *cursor;
    struct buffer fresh;
    struct buffer combined;
};

struct update *update_begin(struct generation *generation, struct manifest *manifest,
                            struct error *error) {
    struct cursor *cursor = cursor_open(generation->tree, true, error);
    if (!cursor)
        return nullptr;
    struct update *update = allocate(1, sizeof *update);
    *update = (struct update){generation, manifest, .cursor = cursor};
    return update;
}

bool update_apply(struct update *update, const struct row_change *change, struct error *error) {
    struct stored_key room;
    struct entry entry = entry_of_change(change, &room, &update->fresh);
    struct entry old;
    if (!cursor_find(update->cursor, entry.key, &old, error))
        return false;
    if (old.key.data) {
        tally_count(&update->manifest->tally, old, -1);
        entry = entry_combine(entry, old, &update->combined);
    }
    tally_count(&update->manifest->tally, entry, 1);
    filter_add(&update->generation->filter, stored_key_hash(entry.key));
    generation_note_change(update->generation, entry.key);
    return cursor_put(update->cursor, entry, error);
}

static void remember(struct buffer *place, struct slice key) {
    place->size = 0;
    buffer_append_slice(place, key);
}

bool update_forget_deletes(struct update *update, int64_t before_ms, struct buffer *place,
                           struct error *error) {
    struct cursor *cursor = update->cursor;
    struct entry entry;
    bool going = cursor_seek(cursor, place->size ? buffer_slice(place) : FIRST_KEY, &entry, error);
    for (int seen = 0; going && seen < SWEEP_ENTRIES && !past_last_entry(entry); seen++) {
        if (entry_forgettable(entry, before_ms)) {
            tally_count(&update->manifest->tally, entry, -1);
            remember(place, entry.key);
            generation_note_change(update->generation, entry.key);
            going = cursor_delete(cursor, buffer_slice(place), error) &&
                    cursor_seek(cursor, buffer_slice(place), &entry, error);
        } else {
            going = cursor_next(cursor, &entry, error);
        }
    }
    remember(place, going && !past_last_entry(entry) ? entry.key : SLICE(""));
    return going;
}

bool update_commit(struct update *update, struct error *error) {
    struct entry manifest = manifest_encode(update->manifest, &update->fresh);
    generation_note_change(update->generation, manifest.key);
    bool committed = cursor_put(update->cursor, manifest, error);
    if (committed) {
        committed = cursor_commit(update->cursor, error);
        update->cursor = nullptr;
    }
    update_abort(update);
    return committed;
}

void update_abort(struct update *update) {
    if (!update)
        return;
    cursor_close(update->cursor);
    buffer_free(&update->fresh);
    buffer_free(&update->combined);
    free(update);
}
