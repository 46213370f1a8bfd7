/* Allocation that cannot fail. Every size is bounded by limits.h before it gets here, so running
 * out of memory ends the process. Release with free(). */
#pragma once

#include <stddef.h>

constexpr int CACHE_LINE = 64; /* bytes that the processor fetches at once */

/* Has the processor fetch these bytes, which need not exist. */
static inline void prefetch(const void *start, size_t size) {
    for (size_t at = 0; at < size; at += CACHE_LINE)
        __builtin_prefetch((const char *)start + at);
}

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Zeroed room for count items. Never null, even for none. */
[[gnu::returns_nonnull, gnu::malloc]] void *allocate(size_t count, size_t size);

/* Like realloc: what is added is not zeroed. */
[[gnu::returns_nonnull]] void *reallocate(void *block, size_t count, size_t size);

/* A new formatted string. */
[[gnu::returns_nonnull, gnu::format(printf, 1, 2)]] char *text_of(const char *format, ...);
