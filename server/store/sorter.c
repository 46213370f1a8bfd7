#include "store/sorter.h"

#include "base/files.h"
#include "base/memory.h"
#include "base/thread.h"
#include "store/numbers.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

/* In memory and in runs, an item is the key's size (2), the bytes' size (4), the key, the bytes. */
enum { ITEM_HEAD = 2 + 4, IO_BYTES = 256 * KIB, LEAST_READ_BYTES = 8 * KIB };

/* Items are read in no order that the processor could guess. */
enum { ITEMS_AHEAD = 8, BYTES_AHEAD = 4 * CACHE_LINE };

/* Most comparisons end at the rank, without touching the item. */
struct handle {
    uint64_t rank; /* the first 8 key bytes past those that all keys in memory share */
    size_t at;
};

struct run {
    off_t next; /* the part of the file not yet in the window */
    off_t end;
    struct buffer window;
    size_t used;
    struct entry head;
};

struct sorter {
    char *folder;
    FILE *file;
    char *file_buffer;
    off_t file_bytes;
    size_t memory_bytes;
    struct buffer items;
    struct buffer handles;
    size_t shared_prefix;
    struct run *runs; /* once merging, a heap by head */
    size_t run_count;
    bool merging;
};

struct sorter *sorter_new(const char *folder, size_t memory_bytes, struct error *error) {
    int descriptor = file_unnamed(folder, error);
    FILE *file = descriptor >= 0 ? fdopen(descriptor, "w+") : nullptr;
    if (descriptor >= 0 && !file)
        error_set(error, ERROR_SYSTEM, "cannot use a file in %s: %m", folder);
    if (!file)
        return nullptr;
    struct sorter *sorter = allocate(1, sizeof *sorter);
    *sorter = (struct sorter){text_of("%s", folder), file, allocate(IO_BYTES, 1),
                              .memory_bytes = memory_bytes};
    setvbuf(file, sorter->file_buffer, _IOFBF, IO_BYTES);
    return sorter;
}

void sorter_free(struct sorter *sorter) {
    if (!sorter)
        return;
    fclose(sorter->file);
    for (size_t i = 0; i < sorter->run_count; i++)
        buffer_free(&sorter->runs[i].window);
    buffer_free(&sorter->items);
    buffer_free(&sorter->handles);
    free(sorter->runs);
    free(sorter->file_buffer);
    free(sorter->folder);
    free(sorter);
}

static struct entry item_at(const char *item) {
    struct slice head = {item, ITEM_HEAD};
    size_t key_size = (size_t)take_number(&head, 2);
    size_t bytes_size = (size_t)take_number(&head, 4);
    return (struct entry){{head.data, key_size}, {head.data + key_size, bytes_size}};
}

static size_t item_size(struct entry entry) {
    return ITEM_HEAD + entry.key.size + entry.bytes.size;
}

static int compare_handles(const void *left, const void *right, void *items) {
    const struct handle *a = left;
    const struct handle *b = right;
    thread_give_way();
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    return slice_compare(item_at((char *)items + a->at).key, item_at((char *)items + b->at).key);
}

static void sort_handles(struct sorter *sorter, struct handle *handles, size_t count) {
    for (size_t i = 0; i < count; i++) {
        struct slice key = item_at(sorter->items.data + handles[i].at).key;
        uint64_t rank = 0;
        memcpy(&rank, key.data + sorter->shared_prefix, MIN(8, key.size - sorter->shared_prefix));
        handles[i].rank = be64toh(rank);
    }
    qsort_r(handles, count, sizeof *handles, compare_handles, sorter->items.data);
}

static bool write_run(struct sorter *sorter, struct error *error) {
    struct handle *handles = (struct handle *)sorter->handles.data;
    size_t count = sorter->handles.size / sizeof *handles;
    if (count == 0)
        return true;
    sort_handles(sorter, handles, count);
    for (size_t i = 0; i < count; i++) {
        const char *item = sorter->items.data + handles[i].at;
        prefetch(sorter->items.data + handles[MIN(i + ITEMS_AHEAD, count - 1)].at, BYTES_AHEAD);
        thread_give_way();
        if (fwrite_unlocked(item, item_size(item_at(item)), 1, sorter->file) != 1)
            break;
    }
    if (ferror(sorter->file) || fflush(sorter->file) != 0)
        return fail_errno(error, "cannot write sorted rows in %s", sorter->folder);

    off_t start = sorter->file_bytes;
    sorter->file_bytes += (off_t)sorter->items.size;
    sorter->runs = reallocate(sorter->runs, sorter->run_count + 1, sizeof *sorter->runs);
    sorter->runs[sorter->run_count++] = (struct run){.next = start, .end = sorter->file_bytes};
    sorter->items.size = sorter->handles.size = 0;
    return true;
}

static void narrow_shared_prefix(struct sorter *sorter, struct slice key) {
    struct slice first = sorter->items.size ? item_at(sorter->items.data).key : key;
    size_t most = sorter->items.size ? MIN(sorter->shared_prefix, key.size) : key.size;
    size_t shared = 0;
    while (shared < most && first.data[shared] == key.data[shared])
        shared++;
    sorter->shared_prefix = shared;
}

bool sorter_add(struct sorter *sorter, struct entry entry, struct error *error) {
    size_t held = sorter->items.size + 2 * sorter->handles.size; /* qsort takes a copy */
    if (held + item_size(entry) > sorter->memory_bytes && !write_run(sorter, error))
        return false;
    if (sorter->items.size == 0)
        buffer_reserve(&sorter->items, sorter->memory_bytes); /* untouched pages cost nothing */
    narrow_shared_prefix(sorter, entry.key);
    buffer_append(&sorter->handles, &(struct handle){.at = sorter->items.size},
                  sizeof(struct handle));
    put_number(&sorter->items, (int64_t)entry.key.size, 2);
    put_number(&sorter->items, (int64_t)entry.bytes.size, 4);
    buffer_append_slice(&sorter->items, entry.key);
    buffer_append_slice(&sorter->items, entry.bytes);
    return true;
}

int64_t sorter_bytes(const struct sorter *sorter) {
    return sorter->file_bytes + (int64_t)sorter->items.size;
}

static bool fail_garbled(const struct sorter *sorter, struct error *error) {
    return fail(error, ERROR_SYSTEM, "sorted rows came back changed from the disk of %s",
                sorter->folder);
}

/* Makes the window hold at least this many unused bytes. */
static bool fill_window(struct sorter *sorter, struct run *run, size_t needed,
                        struct error *error) {
    size_t held = run->window.size - run->used;
    if (held >= needed)
        return true;
    if (held)
        memmove(run->window.data, run->window.data + run->used, held);
    run->window.size = held;
    run->used = 0;
    size_t share = MIN(IO_BYTES, MAX(LEAST_READ_BYTES, sorter->memory_bytes / sorter->run_count));
    size_t wanted = MIN(MAX(needed, share) - held, (size_t)(run->end - run->next));
    ssize_t got =
        pread(fileno(sorter->file), buffer_reserve(&run->window, wanted), wanted, run->next);
    if (got < 0)
        return fail_errno(error, "cannot read sorted rows in %s", sorter->folder);
    run->next += got;
    run->window.size += (size_t)got;
    return run->window.size >= needed || fail_garbled(sorter, error);
}

static bool advance(struct sorter *sorter, struct run *run, struct error *error) {
    run->head = (struct entry){};
    if (run->next == run->end && run->used == run->window.size)
        return true;
    if (!fill_window(sorter, run, ITEM_HEAD, error) ||
        !fill_window(sorter, run, item_size(item_at(run->window.data + run->used)), error))
        return false;
    run->head = item_at(run->window.data + run->used);
    run->used += item_size(run->head);
    prefetch(run->window.data + run->used, BYTES_AHEAD); /* the other runs come first */
    return entry_intact(run->head) || fail_garbled(sorter, error);
}

/* A run that has ended comes after all others. */
static bool precedes(const struct run *a, const struct run *b) {
    return a->head.key.data && (!b->head.key.data || slice_compare(a->head.key, b->head.key) < 0);
}

static void sift_down(struct run *heap, size_t count, size_t parent) {
    for (size_t child; (child = 2 * parent + 1) < count; parent = child) {
        if (child + 1 < count && precedes(&heap[child + 1], &heap[child]))
            child++;
        if (!precedes(&heap[child], &heap[parent]))
            return;
        struct run sinking = heap[parent];
        heap[parent] = heap[child];
        heap[child] = sinking;
    }
}

static bool begin_merge(struct sorter *sorter, struct error *error) {
    if (!write_run(sorter, error))
        return false;
    buffer_free(&sorter->items);
    buffer_free(&sorter->handles);
    sorter->merging = true;
    for (size_t i = sorter->run_count; i-- > 0;) {
        if (!advance(sorter, &sorter->runs[i], error))
            return false;
        sift_down(sorter->runs, sorter->run_count, i);
    }
    return true;
}

bool sorter_next(struct sorter *sorter, struct entry *entry, struct error *error) {
    if (!sorter->merging) {
        if (!begin_merge(sorter, error))
            return false;
    } else if (sorter->run_count > 0) {
        if (!advance(sorter, &sorter->runs[0], error))
            return false;
        sift_down(sorter->runs, sorter->run_count, 0);
    }
    *entry = sorter->run_count ? sorter->runs[0].head : (struct entry){};
    return true;
}
