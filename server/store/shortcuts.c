#include "store/shortcuts.h"

#include "base/files.h"
#include "base/memory.h"
#include "store/cursor.h"
#include "store/guard.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    LINES_AHEAD = 4,
    BUCKET_SLOTS = 8,
    ENTRIES_PER_BUCKET = 5, /* about one entry in forty then finds its bucket full */
    CROWDED_BUCKET = 6,     /* slots taken, on average */
    TAG_BITS = 12,
    SIZE_BITS = 12,
    DISTANCE_BITS = 39,
    LEADS_NOWHERE = 1, /* a size below any entry's; a slot is never free again */
};

struct slot {
    uint64_t tag : TAG_BITS;          /* from the hash */
    uint64_t size : SIZE_BITS;        /* of the key, the link and the bytes; 0 in a free slot */
    uint64_t changed : 1;             /* a key with this tag has, since the first commit */
    int64_t distance : DISTANCE_BITS; /* from the origin to the key */
};

struct bucket {
    _Atomic struct slot slots[BUCKET_SLOTS];
};

static_assert(sizeof(struct bucket) == CACHE_LINE, "a bucket is fetched at one go");

struct shortcuts {
    struct bucket *buckets;
    uint64_t bucket_count;
    const char *origin;
    _Atomic uint64_t first_commit;
    _Atomic uint64_t reached_commit;
    _Atomic uint64_t next_commit; /* the same, but during a move */
    atomic_int holders;
    uint64_t slots_taken;
};

struct shortcuts *shortcuts_new(const char *folder, const char *origin, int64_t entry_count,
                                uint64_t commit_id) {
    int file = entry_count <= LIMIT_SHORTCUT_ENTRIES ? file_unnamed(folder, &(struct error){}) : -1;
    if (file < 0)
        return nullptr;
    uint64_t bucket_count = (uint64_t)entry_count / ENTRIES_PER_BUCKET + 1;
    size_t size = bucket_count * sizeof(struct bucket);
    void *buckets = posix_fallocate(file, 0, (off_t)size) == 0
                        ? mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                        : MAP_FAILED;
    close(file);
    if (buckets == MAP_FAILED)
        return nullptr;
    struct shortcuts *shortcuts = allocate(1, sizeof *shortcuts);
    *shortcuts = (struct shortcuts){buckets,   bucket_count, origin,      commit_id,
                                    commit_id, commit_id,    .holders = 1};
    return shortcuts;
}

struct shortcuts *shortcuts_hold(struct shortcuts *shortcuts) {
    shortcuts->holders++;
    return shortcuts;
}

void shortcuts_release(struct shortcuts *shortcuts) {
    if (!shortcuts || --shortcuts->holders > 0)
        return;
    munmap(shortcuts->buckets, shortcuts->bucket_count * sizeof(struct bucket));
    free(shortcuts);
}

static struct bucket *bucket_of(const struct shortcuts *shortcuts, uint64_t hash) {
    return &shortcuts->buckets[(hash >> 32) * shortcuts->bucket_count >> 32];
}

static unsigned tag_of(uint64_t hash) {
    return hash & ((1U << TAG_BITS) - 1);
}

/* The slot with the hash's tag, or else a free one, with a copy of it. Null if there is neither. */
static _Atomic struct slot *slot_of(const struct shortcuts *shortcuts, uint64_t hash,
                                    struct slot *copy) {
    _Atomic struct slot *slots = bucket_of(shortcuts, hash)->slots;
    for (size_t i = 0; i < BUCKET_SLOTS; i++) {
        *copy = atomic_load(&slots[i]);
        if (copy->tag == tag_of(hash) || copy->size == 0)
            return &slots[i];
    }
    return nullptr;
}

/* The maps are touched under guard, since a failing disk shows there as a fault. */
struct assignment {
    struct shortcuts *shortcuts;
    uint64_t hash;
    struct slot slot;
};

static void store_slot(void *argument) {
    struct assignment *assignment = argument;
    struct slot old;
    _Atomic struct slot *place = slot_of(assignment->shortcuts, assignment->hash, &old);
    if (!place)
        return;
    assignment->shortcuts->slots_taken += old.size == 0;
    struct slot slot = assignment->slot;
    slot.tag = tag_of(assignment->hash);
    slot.changed |= old.changed;
    atomic_store_explicit(place, slot, memory_order_release);
}

static void set_slot(struct shortcuts *shortcuts, uint64_t hash, struct slot slot) {
    if (!guard_call(store_slot, &(struct assignment){shortcuts, hash, slot}))
        shortcuts->first_commit = UINT64_MAX; /* one is out of date, so none may be used */
}

void shortcuts_add(struct shortcuts *shortcuts, uint64_t hash, struct entry entry) {
    size_t size = entry.key.size + LINK_SIZE + entry.bytes.size;
    int64_t distance = entry.key.data - shortcuts->origin;
    bool fits = entry.bytes.data == entry.key.data + entry.key.size + LINK_SIZE &&
                size < 1U << SIZE_BITS && llabs(distance) < INT64_C(1) << (DISTANCE_BITS - 1);
    set_slot(shortcuts, hash,
             fits ? (struct slot){.size = size, .distance = distance}
                  : (struct slot){.size = LEADS_NOWHERE});
}

void shortcuts_begin_move(struct shortcuts *shortcuts, uint64_t commit_id) {
    shortcuts->next_commit = commit_id;
}

void shortcuts_mark_changed(struct shortcuts *shortcuts, uint64_t hash) {
    set_slot(shortcuts, hash, (struct slot){.size = LEADS_NOWHERE, .changed = true});
}

void shortcuts_end_move(struct shortcuts *shortcuts) {
    shortcuts->reached_commit = shortcuts->next_commit;
}

bool shortcuts_are_spent(const struct shortcuts *shortcuts) {
    return shortcuts->slots_taken > CROWDED_BUCKET * shortcuts->bucket_count ||
           shortcuts->first_commit > shortcuts->reached_commit;
}

struct expectation {
    const struct shortcuts *shortcuts;
    const uint64_t *hashes;
    size_t count;
};

/* A prefetch waits for its page to be found, and only those in close succession wait together. So
 * each loop does one thing for all the keys. */
static void expect(void *argument) {
    const struct expectation *expected = argument;
    const struct shortcuts *shortcuts = expected->shortcuts;
    for (size_t i = 0; i < expected->count; i++)
        __builtin_prefetch(bucket_of(shortcuts, expected->hashes[i]));
    struct slot slots[LIMIT_EXPECTED_KEYS];
    size_t count = 0;
    for (size_t i = 0; i < expected->count; i++)
        if (slot_of(shortcuts, expected->hashes[i], &slots[count]) && slots[count].size)
            count++;
    for (size_t line = 0; line < LINES_AHEAD; line++)
        for (size_t i = 0; i < count; i++)
            __builtin_prefetch(shortcuts->origin + slots[i].distance +
                               MIN(line * CACHE_LINE, slots[i].size - 1U));
}

void shortcuts_expect(const struct shortcuts *shortcuts, const uint64_t *hashes, size_t count) {
    guard_call(expect, &(struct expectation){shortcuts, hashes, count});
}

struct access {
    const struct shortcuts *shortcuts;
    uint64_t hash;
    uint64_t commit_id;
    struct entry entry;
    bool found;
};

static void find(void *argument) {
    struct access *access = argument;
    struct entry *entry = &access->entry;
    struct slot slot;
    size_t head = entry->key.size + LINK_SIZE;
    if (!slot_of(access->shortcuts, access->hash, &slot) || slot.size <= head)
        return;
    /* Asked after the slot is read, so that a move which has just begun is seen. */
    if (slot.changed && access->shortcuts->next_commit != access->commit_id)
        return;
    const char *place = access->shortcuts->origin + slot.distance;
    entry->bytes = (struct slice){place + head, slot.size - head};
    access->found = memcmp(place, entry->key.data, entry->key.size) == 0 && entry_intact(*entry);
    entry->key.data = place;
}

bool shortcuts_find(const struct shortcuts *shortcuts, uint64_t commit_id, uint64_t hash,
                    struct slice stored_key, struct entry *entry) {
    if (commit_id > shortcuts->reached_commit || commit_id < shortcuts->first_commit)
        return false;
    struct access access = {shortcuts, hash, commit_id, .entry = {.key = stored_key}};
    bool found = guard_call(find, &access) && access.found;
    *entry = access.entry;
    return found;
}
