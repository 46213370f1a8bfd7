#include "value/name_set.h"

#include "base/memory.h"

#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { SLOTS_PER_NAME = 4 };

/* The slot that holds the name, or the empty one where it belongs. Names come from messages, so the
 * hash is seeded with an address, which a sender cannot know. */
static uint32_t *slot_for(const struct name_set *set, struct slice name) {
    size_t at = XXH3_64bits_withSeed(name.data, name.size, (uintptr_t)set->slots);
    for (;; at++) {
        uint32_t *slot = &set->slots[at & (set->slot_count - 1)];
        if (!*slot || slice_equal(set->names[*slot - 1], name))
            return slot;
    }
}

static void clear_slots(struct name_set *set, size_t expected) {
    set->slot_count = 16;
    while (set->slot_count < SLOTS_PER_NAME * expected)
        set->slot_count *= 2;
    if (set->capacity < set->slot_count) {
        set->capacity = set->slot_count;
        set->slots = reallocate(set->slots, set->capacity, sizeof *set->slots);
        set->names = reallocate(set->names, set->capacity / SLOTS_PER_NAME, sizeof *set->names);
    }
    memset(set->slots, 0, set->slot_count * sizeof *set->slots);
}

size_t name_set_add(struct name_set *set, struct slice name) {
    if (set->slot_count == SLOTS_PER_NAME * set->count) {
        clear_slots(set, set->count + 1);
        for (uint32_t i = 0; i < set->count; i++)
            *slot_for(set, set->names[i]) = i + 1;
    }
    uint32_t *slot = slot_for(set, name);
    if (!*slot) {
        set->names[set->count++] = name;
        set->sizes |= UINT64_C(1) << (name.size % 64);
        *slot = (uint32_t)set->count;
    }
    return *slot - 1;
}

size_t name_set_search(const struct name_set *set, struct slice name) {
    if (set->count <= NAME_SET_FEW) {
        for (size_t i = 0; i < set->count; i++)
            if (slice_equal(set->names[i], name))
                return i;
        return NAME_ABSENT;
    }
    uint32_t slot = *slot_for(set, name);
    return slot ? slot - 1 : NAME_ABSENT;
}

void name_set_reset(struct name_set *set, size_t expected) {
    set->count = 0;
    set->sizes = 0;
    clear_slots(set, expected);
}

void name_set_free(struct name_set *set) {
    free(set->names);
    free(set->slots);
    *set = (struct name_set){};
}
