/* Distinct names, numbered from 0 in the order added. It borrows their bytes, and starts zeroed. */
#pragma once

#include "base/bytes.h"

#include <stdint.h>

/* So few names are compared one by one sooner than hashed. */
constexpr int NAME_SET_FEW = 10;

constexpr size_t NAME_ABSENT = SIZE_MAX;

struct name_set {
    struct slice *names;
    size_t count;
    uint64_t sizes;  /* a bit for each name's size, modulo 64: most misses need no hash */
    uint32_t *slots; /* a name's number plus 1, or 0 */
    size_t slot_count;
    size_t capacity; /* of both arrays */
};

/* The name's number, old or new. */
size_t name_set_add(struct name_set *set, struct slice name);

size_t name_set_search(const struct name_set *set, struct slice name);

/* The name's number, or NAME_ABSENT. */
static inline size_t name_set_find(const struct name_set *set, struct slice name) {
    return (set->sizes >> (name.size % 64)) & 1 ? name_set_search(set, name) : NAME_ABSENT;
}

/* Empties it, in time proportional to the names expected next. */
void name_set_reset(struct name_set *set, size_t expected);
void name_set_free(struct name_set *set);
