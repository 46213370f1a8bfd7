#include "snapshot/snapshot.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/thread.h"
#include "snapshot/audit.h"
#include "snapshot/inflater.h"
#include "snapshot/layout.h"
#include "store/numbers.h"

#include <stdlib.h>

enum { BLOCK_COUNT = 8, BLOCK_KEPT_BYTES = 2 * MIB, WAIT_MS = 1000 };

/* Whole items that have passed the audit. Nothing follows a block that is last or failed. */
struct block {
    struct buffer items;
    bool last;
    bool failed;
};

struct snapshot {
    struct manifest manifest;
    pthread_t thread;
    atomic_bool cancelled;

    /* The thread's. */
    struct inflater *inflater;
    struct audit audit;
    struct buffer plain; /* decompressed, and not in a block yet */
    struct error error;

    struct monitor monitor; /* guards the two counts, which say whose each block is */
    size_t filled;
    size_t emptied;
    struct block blocks[BLOCK_COUNT];

    /* The caller's. */
    struct block *block;
    struct slice rest;
};

/* False if the item is not all there yet. */
static bool take_item(struct slice *rest, struct entry *entry) {
    struct slice ahead = *rest;
    if (!holds_sized(ahead, 0))
        return false;
    entry->key = take_sized(&ahead);
    if (!holds_sized(ahead, 0))
        return false;
    entry->bytes = take_sized(&ahead);
    *rest = ahead;
    return true;
}

static bool decompress_more(struct snapshot *snapshot, struct error *error) {
    if (snapshot->plain.size > LIMIT_SNAPSHOT_ENTRY_BYTES + KIB)
        return fail_damaged(error, "an entry claims more than %ld MiB",
                            LIMIT_SNAPSHOT_ENTRY_BYTES / MIB);
    return inflater_read(snapshot->inflater, &snapshot->plain, error);
}

/* Moves what comes before the rest into the buffer, by copying only the rest. */
static void split_off(struct snapshot *snapshot, struct slice rest, struct buffer *into) {
    struct buffer whole = snapshot->plain;
    snapshot->plain = *into;
    snapshot->plain.size = 0;
    buffer_append_slice(&snapshot->plain, rest);
    *into = whole;
    into->size -= rest.size;
}

static bool check_the_end(struct snapshot *snapshot, size_t surplus, struct error *error) {
    return (surplus == 0 || fail_damaged(error, "other bytes follow its last entry")) &&
           inflater_finish(snapshot->inflater, error) && audit_end(&snapshot->audit, error);
}

static bool fill_block(struct snapshot *snapshot, struct block *block, struct error *error) {
    for (;;) {
        struct slice rest = buffer_slice(&snapshot->plain);
        for (struct entry entry; !block->last && take_item(&rest, &entry);) {
            block->last = entry.key.size == 0;
            if (block->last ? !check_the_end(snapshot, entry.bytes.size + rest.size, error)
                            : !audit_entry(&snapshot->audit, entry, error))
                return false;
        }
        if (rest.size < snapshot->plain.size) {
            split_off(snapshot, rest, &block->items);
            return true;
        }
        if (!decompress_more(snapshot, error))
            return false;
    }
}

/* Once a huge entry has been queued, the next waits for it, so that few are held at once. */
static bool may_fill(const struct snapshot *snapshot) {
    size_t queued = snapshot->filled - snapshot->emptied;
    const struct block *newest = &snapshot->blocks[(snapshot->filled - 1) % BLOCK_COUNT];
    return queued == 0 || (queued < BLOCK_COUNT && newest->items.size <= BLOCK_KEPT_BYTES);
}

static void *read_ahead(void *argument) {
    struct snapshot *snapshot = argument;
    for (bool going = true; going;) {
        struct block *block = &snapshot->blocks[snapshot->filled % BLOCK_COUNT];
        block->failed = !fill_block(snapshot, block, &snapshot->error);
        going = !block->failed && !block->last;
        monitor_enter(&snapshot->monitor);
        snapshot->filled++;
        monitor_notify(&snapshot->monitor);
        while (going && !snapshot->cancelled && !may_fill(snapshot))
            monitor_wait_until(&snapshot->monitor, clock_steady_ms() + WAIT_MS);
        monitor_leave(&snapshot->monitor);
        going &= !snapshot->cancelled;
    }
    return nullptr;
}

static void take_next_block(struct snapshot *snapshot) {
    monitor_enter(&snapshot->monitor);
    if (snapshot->block && snapshot->block->items.capacity > BLOCK_KEPT_BYTES)
        buffer_free(&snapshot->block->items);
    snapshot->emptied += snapshot->block != nullptr;
    monitor_notify(&snapshot->monitor);
    while (snapshot->emptied == snapshot->filled)
        monitor_wait_until(&snapshot->monitor, clock_steady_ms() + WAIT_MS);
    snapshot->block = &snapshot->blocks[snapshot->emptied % BLOCK_COUNT];
    monitor_leave(&snapshot->monitor);
    snapshot->rest = snapshot->block->failed ? SLICE("") : buffer_slice(&snapshot->block->items);
}

static bool next_entry(void *context, struct entry *entry, struct error *error) {
    struct snapshot *snapshot = context;
    const struct block *block = snapshot->block;
    if (snapshot->rest.size == 0 && !(block && (block->last || block->failed)))
        take_next_block(snapshot);
    if (snapshot->block->failed) {
        *error = snapshot->error;
        return false;
    }
    if (!take_item(&snapshot->rest, entry) || entry->key.size == 0)
        *entry = (struct entry){};
    return true;
}

static bool read_manifest(struct snapshot *snapshot, struct error *error) {
    struct slice rest;
    struct entry entry;
    do {
        if (!decompress_more(snapshot, error))
            return false;
        rest = buffer_slice(&snapshot->plain);
        if (!slice_starts_with(rest, SNAPSHOT_TITLE))
            return fail(error, ERROR_DAMAGED, "it is compressed with zstd, but is not a snapshot");
        take_bytes(&rest, SNAPSHOT_TITLE.size);
    } while (!take_item(&rest, &entry));
    if (!audit_manifest(&snapshot->manifest, entry, error))
        return false;
    split_off(snapshot, rest, &snapshot->blocks[0].items);
    return true;
}

static void snapshot_free(struct snapshot *snapshot) {
    for (size_t i = 0; i < BLOCK_COUNT; i++)
        buffer_free(&snapshot->blocks[i].items);
    buffer_free(&snapshot->plain);
    inflater_free(snapshot->inflater);
    manifest_clear(&snapshot->manifest);
    monitor_destroy(&snapshot->monitor);
    free(snapshot);
}

bool snapshot_may_begin_with(struct slice head) {
    return slice_starts_with(head, ZSTD_FRAME_START);
}

struct snapshot *snapshot_open(int file, struct slice head, struct error *error) {
    struct snapshot *snapshot = allocate(1, sizeof *snapshot);
    monitor_init(&snapshot->monitor);
    snapshot->audit.manifest = &snapshot->manifest;
    snapshot->inflater = inflater_new(file, head, &snapshot->cancelled, error);
    if (!snapshot->inflater || !read_manifest(snapshot, error)) {
        snapshot_free(snapshot);
        return nullptr;
    }
    snapshot->thread = thread_start("snapshot-reader", read_ahead, snapshot);
    return snapshot;
}

void snapshot_close(struct snapshot *snapshot) {
    if (!snapshot)
        return;
    monitor_enter(&snapshot->monitor);
    snapshot->cancelled = true;
    monitor_notify(&snapshot->monitor);
    monitor_leave(&snapshot->monitor);
    pthread_join(snapshot->thread, nullptr);
    snapshot_free(snapshot);
}

const struct manifest *snapshot_manifest(const struct snapshot *snapshot) {
    return &snapshot->manifest;
}

struct entry_source snapshot_entries(struct snapshot *snapshot) {
    return (struct entry_source){next_entry, snapshot, snapshot->manifest.tally.bytes};
}
