#include "value/arena.h"

#include "base/memory.h"

#include <stdlib.h>
#include <sys/param.h>

enum { FIRST_BLOCK_BYTES = 4096 };

struct arena_block {
    struct arena_block *older;
    size_t capacity;
    alignas(max_align_t) char bytes[];
};

static void add_block(struct arena *arena, size_t size) {
    size_t capacity = MAX(size, arena->newest ? 2 * arena->newest->capacity : FIRST_BLOCK_BYTES);
    struct arena_block *block = reallocate(nullptr, 1, sizeof *block + capacity);
    block->older = arena->newest;
    block->capacity = capacity;
    *arena = (struct arena){.newest = block};
}

void *arena_take(struct arena *arena, size_t size) {
    size = roundup(size, alignof(max_align_t));
    if (!arena->newest || arena->newest->capacity - arena->used < size)
        add_block(arena, size);
    arena->used += size;
    return arena->newest->bytes + arena->used - size;
}

struct slice arena_copy(struct arena *arena, struct slice bytes) {
    char *copy = arena_take(arena, bytes.size + 1);
    if (bytes.size)
        memcpy(copy, bytes.data, bytes.size);
    copy[bytes.size] = '\0';
    return (struct slice){copy, bytes.size};
}

void arena_reset(struct arena *arena) {
    while (arena->newest && arena->newest->older) {
        struct arena_block *older = arena->newest->older;
        arena->newest->older = older->older;
        free(older);
    }
    arena->used = 0;
}

void arena_free(struct arena *arena) {
    arena_reset(arena);
    free(arena->newest);
    arena->newest = nullptr;
}
