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
    TAG_BITS = 12,
    SIZE_BITS = 12,
    DISTANCE_BITS = 40,
};

struct slot {
    uint64_t tag : TAG_BITS;          /* from the hash */
    uint64_t size : SIZE_BITS;        /* of the key, the link and the bytes; 0 in a free slot */
    int64_t distance : DISTANCE_BITS; /* from the manifest's key to this one */
};

struct bucket {
    struct slot slots[BUCKET_SLOTS];
};

static_assert(sizeof(struct bucket) == CACHE_LINE, "a bucket is fetched at one go");

struct shortcuts {
    struct bucket *buckets;
    uint64_t bucket_count;
    const char *origin;
    int64_t page_bytes;
    atomic_int holders;
};

struct shortcuts *shortcuts_new(const char *folder, struct entry manifest, int64_t entry_count,
                                int64_t page_bytes) {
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
    *shortcuts = (struct shortcuts){buckets, bucket_count, manifest.key.data, page_bytes, 1};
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

/* The slot with the hash's tag, or else a free one, or null. */
static struct slot *slot_of(const struct shortcuts *shortcuts, uint64_t hash) {
    struct slot *slots = bucket_of(shortcuts, hash)->slots;
    for (struct slot *slot = slots; slot < slots + BUCKET_SLOTS; slot++)
        if (slot->tag == tag_of(hash) || slot->size == 0)
            return slot;
    return nullptr;
}

/* A call that touches a map, where a failing disk shows as a fault. */
struct access {
    const struct shortcuts *shortcuts;
    uint64_t hash;
    struct entry entry;
    bool found;
};

static void add(void *argument) {
    const struct access *access = argument;
    struct entry entry = access->entry;
    size_t size = entry.key.size + LINK_SIZE + entry.bytes.size;
    int64_t distance = entry.key.data - access->shortcuts->origin;
    bool in_one_piece = entry.bytes.data == entry.key.data + entry.key.size + LINK_SIZE;
    /* The manifest's page is rewritten even when no row changes. */
    bool stays = llabs(distance) > access->shortcuts->page_bytes;
    struct slot *slot = slot_of(access->shortcuts, access->hash);
    if (slot && in_one_piece && stays && size < 1U << SIZE_BITS &&
        llabs(distance) < INT64_C(1) << (DISTANCE_BITS - 1))
        *slot = (struct slot){tag_of(access->hash), size, distance};
}

void shortcuts_add(struct shortcuts *shortcuts, uint64_t hash, struct entry entry) {
    guard_call(add, &(struct access){shortcuts, hash, .entry = entry});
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
    for (size_t i = 0; i < expected->count; i++) {
        const struct slot *slot = slot_of(shortcuts, expected->hashes[i]);
        if (slot && slot->size)
            slots[count++] = *slot;
    }
    for (size_t line = 0; line < LINES_AHEAD; line++)
        for (size_t i = 0; i < count; i++)
            __builtin_prefetch(shortcuts->origin + slots[i].distance +
                               MIN(line * CACHE_LINE, slots[i].size - 1U));
}

void shortcuts_expect(const struct shortcuts *shortcuts, const uint64_t *hashes, size_t count) {
    guard_call(expect, &(struct expectation){shortcuts, hashes, count});
}

static void find(void *argument) {
    struct access *access = argument;
    struct entry *entry = &access->entry;
    const struct slot *slot = slot_of(access->shortcuts, access->hash);
    size_t head = entry->key.size + LINK_SIZE;
    if (!slot || slot->size <= head)
        return;
    const char *place = access->shortcuts->origin + slot->distance;
    entry->bytes = (struct slice){place + head, slot->size - head};
    access->found = memcmp(place, entry->key.data, entry->key.size) == 0 && entry_intact(*entry);
    entry->key.data = place;
}

bool shortcuts_find(const struct shortcuts *shortcuts, uint64_t hash, struct slice stored_key,
                    struct entry *entry) {
    struct access access = {shortcuts, hash, .entry = {.key = stored_key}};
    bool found = guard_call(find, &access) && access.found;
    *entry = access.entry;
    return found;
}
