#include "reload/doomed.h"

#include "base/memory.h"
#include "store/entry.h"

#include <stdlib.h>

static int compare_hashes(const void *left, const void *right) {
    uint64_t a = *(const uint64_t *)left;
    uint64_t b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

void doomed_add(struct doomed *doomed, struct slice key) {
    uint64_t hash = stored_key_hash(key);
    buffer_append(&doomed->hashes, &hash, sizeof hash);
    doomed->count++;
}

void doomed_seal(struct doomed *doomed) {
    buffer_reserve(&doomed->hashes, 0);
    qsort(doomed->hashes.data, doomed->count, sizeof(uint64_t), compare_hashes);
    doomed->fates = allocate(doomed->count, sizeof *doomed->fates);
}

void doomed_free(struct doomed *doomed) {
    buffer_free(&doomed->hashes);
    free(doomed->fates);
}

bool doomed_find(const struct doomed *doomed, struct slice key, size_t *number) {
    uint64_t hash = stored_key_hash(key);
    const uint64_t *hashes = (const uint64_t *)doomed->hashes.data;
    const uint64_t *found = bsearch(&hash, hashes, doomed->count, sizeof hash, compare_hashes);
    if (found)
        *number = (size_t)(found - hashes);
    return found != nullptr;
}
