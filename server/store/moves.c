/* Keeps the shortcuts in step with updates.
 *
 * LMDB never changes a page: a commit copies each one that it touches. So the entries that have
 * moved lie in unbroken stretches around the changed keys. And no page of the commit that the
 * shortcuts describe is used again while a cursor is open on it, so an entry that has the same
 * address in both commits has not moved. */
#include "store/guard.h"
#include "store/internal.h"
#include "store/numbers.h"
#include "store/update.h"

#include <stdlib.h>

struct chase {
    struct shortcuts *shortcuts;
    struct cursor *before;
    struct cursor *now;
    uintptr_t page_bytes;
    uintptr_t moved_page; /* the last that was found to have moved */
    struct slice *keys;   /* those changed, in order */
    size_t key_count;
    bool sound;
    struct error error;
};

static bool glance(struct chase *chase, struct cursor *cursor, enum glance where, struct slice key,
                   struct entry *entry) {
    chase->sound = chase->sound && cursor_glance(cursor, where, key, entry, &chase->error);
    return chase->sound && entry->key.data;
}

static bool has_moved(struct chase *chase, struct entry entry) {
    uintptr_t page = (uintptr_t)entry.key.data / chase->page_bytes;
    struct entry old;
    if (page != chase->moved_page && glance(chase, chase->before, GLANCE_FROM, entry.key, &old) &&
        old.key.data == entry.key.data)
        return false;
    chase->moved_page = page;
    return true;
}

/* Goes one way from the key for as long as entries have moved. Returns the last key that had. */
static struct slice follow_stretch(struct chase *chase, struct slice key, enum glance way) {
    struct entry entry;
    bool found = glance(chase, chase->now, GLANCE_FROM, key, &entry);
    for (; found && has_moved(chase, entry); found = glance(chase, chase->now, way, key, &entry)) {
        key = entry.key;
        shortcuts_add(chase->shortcuts, stored_key_hash(key), entry);
    }
    return key;
}

static void follow_keys(void *argument) {
    struct chase *chase = argument;
    for (size_t i = 0; i < chase->key_count; i++)
        shortcuts_mark_changed(chase->shortcuts, stored_key_hash(chase->keys[i]));
    struct slice done = SLICE("");
    for (size_t i = 0; i < chase->key_count; i++) {
        if (slice_compare(chase->keys[i], done) <= 0)
            continue;
        follow_stretch(chase, chase->keys[i], GLANCE_BACK);
        done = follow_stretch(chase, chase->keys[i], GLANCE_ON);
    }
}

static int by_bytes(const void *a, const void *b) {
    return slice_compare(*(const struct slice *)a, *(const struct slice *)b);
}

static struct slice *sorted_changed_keys(const struct generation *generation) {
    struct slice *keys = allocate(generation->change_count, sizeof *keys);
    struct slice rest = buffer_slice(&generation->changed_keys);
    for (size_t i = 0; i < generation->change_count; i++)
        keys[i] = take_sized(&rest);
    qsort(keys, generation->change_count, sizeof *keys, by_bytes);
    return keys;
}

static bool follow(struct generation *generation, struct cursor *now) {
    struct shortcuts *shortcuts = generation->shortcuts;
    struct slice *keys = sorted_changed_keys(generation);
    struct chase chase = {shortcuts,    generation->described,
                          now,          (uintptr_t)tree_page_bytes(generation->tree),
                          .keys = keys, .key_count = generation->change_count,
                          .sound = true};
    shortcuts_begin_move(shortcuts, cursor_commit_id(now));
    bool followed = chase.page_bytes && guard_call(follow_keys, &chase) && chase.sound;
    if (followed)
        shortcuts_end_move(shortcuts);
    free(keys);
    return followed;
}

/* Null if the shortcuts have to stay behind until the next check. */
static struct cursor *move_to_newest(struct generation *generation) {
    if (generation->change_count > LIMIT_FOLLOWED_KEYS)
        return nullptr;
    struct cursor *now = cursor_open(generation->tree, false, &(struct error){});
    if (now && follow(generation, now))
        return now;
    cursor_close(now);
    return nullptr;
}

void generation_note_change(struct generation *generation, struct slice stored_key) {
    if (++generation->change_count <= LIMIT_FOLLOWED_KEYS)
        put_sized(&generation->changed_keys, stored_key);
}

void generation_keep_up(struct generation *generation) {
    if (generation->change_count == 0)
        return;
    pthread_mutex_lock(&generation->check_mutex);
    if (generation->described) {
        struct cursor *reached = move_to_newest(generation);
        cursor_close(generation->described);
        generation->described = reached;
    }
    /* A check under way is of an older commit, and its shortcuts will have to catch up. */
    if (!generation->checking) {
        buffer_free(&generation->changed_keys);
        generation->change_count = 0;
    }
    pthread_mutex_unlock(&generation->check_mutex);
}
