/* A Bloom filter over stored keys' hashes, which answers most misses with one memory access instead
 * of a walk down the tree. Any thread may add and ask at once. */
#pragma once

#include "base/memory.h"

#include <stdatomic.h>
#include <stdint.h>

struct filter {
    _Atomic uint64_t *words;
    uint64_t word_count;
};

/* About one miss in a hundred gets through with the expected number of keys, and more beyond it. */
static inline struct filter filter_sized_for(int64_t keys) {
    enum { KEYS_PER_WORD = 5, SPARE_WORDS = 16384 };
    uint64_t word_count = (uint64_t)keys / KEYS_PER_WORD + SPARE_WORDS;
    return (struct filter){allocate(word_count, sizeof(uint64_t)), word_count};
}

static inline _Atomic uint64_t *filter_word(const struct filter *filter, uint64_t hash) {
    return &filter->words[(hash >> 32) * filter->word_count >> 32];
}

static inline uint64_t filter_bits(uint64_t hash) {
    uint64_t bits = 0;
    for (int shift = 0; shift < 30; shift += 6)
        bits |= UINT64_C(1) << (hash >> shift & 63);
    return bits;
}

static inline void filter_add(const struct filter *filter, uint64_t hash) {
    atomic_fetch_or(filter_word(filter, hash), filter_bits(hash));
}

static inline bool filter_may_hold(const struct filter *filter, uint64_t hash) {
    uint64_t bits = filter_bits(hash);
    return (atomic_load(filter_word(filter, hash)) & bits) == bits;
}
