/* The file that is being read: what its mistakes are blamed on, and the memory taken from it. */
#pragma once

#include "base/setting.h"

/* Starts zeroed but for the path. */
struct source {
    const char *path;
    struct buffer blocks; /* pointers to what source_free releases */
    size_t expanded_bytes;
};

/* Takes over an allocation, and gives it back. */
void *source_keep(struct source *source, void *block);
char *source_copy(struct source *source, struct slice text);
void source_free(struct source *source);

/* Masks what was filled in, then puts "FILE:LINE: NAME: " before the sentence. Always false. */
bool source_blame(const struct source *source, const struct setting *setting, struct error *error);

#define fail_at(source, setting, error, ...) \
    (error_set(error, ERROR_INVALID, __VA_ARGS__), source_blame(source, setting, error), false)
