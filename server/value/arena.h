/* Memory that is taken piece by piece and given back all at once. Starts zeroed. */
#pragma once

#include "base/bytes.h"

struct arena {
    struct arena_block *newest;
    size_t used; /* of the newest block */
};

/* Aligned for any struct, and not zeroed. It never moves. */
[[gnu::returns_nonnull]] void *arena_take(struct arena *arena, size_t size);

/* The copy is followed by a NUL. */
struct slice arena_copy(struct arena *arena, struct slice bytes);

/* Keeps the largest block, so that steady work allocates nothing. */
void arena_reset(struct arena *arena);
void arena_free(struct arena *arena);
