/* Builds a table's next generation by merging sorted entries into a new file, which is many times
 * faster than changing a file in place and leaves it half the size. It serves first load, rebuild,
 * restore and a large backlog. Until it has finished, the current generation is untouched, and a
 * crash leaves only a draft to tidy. For one thread. */
#pragma once

#include "store/generation.h"

struct builder;

struct builder *builder_new(const char *table_folder, size_t sort_bytes, struct error *error);

/* Removes the draft of a build that did not finish. */
void builder_free(struct builder *builder);

/* Takes changes in any order. */
bool builder_add(struct builder *builder, const struct row_change *change, struct error *error);

/* Of the changes so far, as entries. */
int64_t builder_bytes(const struct builder *builder);

/* Entries in rising key order, one for each key. */
struct entry_source {
    /* The entry lasts until the next call. After the last comes one with a null key. */
    bool (*next)(void *context, struct entry *entry, struct error *error);
    void *context;
    int64_t bytes; /* of all keys and entries, roughly */
};

/* A view's entries. The walk is the source's memory, and both must outlive it. */
struct view_entries {
    struct view *view;
    struct walk walk;
};

struct entry_source entries_of_view(struct view_entries *entries);

struct build_plan {
    struct entry_source base;  /* what the changes apply to; zeroed for nothing */
    struct manifest *manifest; /* to be stored; its tally is filled in */
    int64_t forget_before_ms;  /* older deletes that hide no row are left out */
    /* If set, called every few megabytes. False, with an error, abandons the build. */
    bool (*carry_on)(void *context, int64_t bytes_written, struct error *error);
    void *context;
};

/* Writes and syncs the new generation, and makes it current. */
bool builder_finish(struct builder *builder, const struct build_plan *plan, struct error *error);
