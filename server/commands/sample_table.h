/* A table in memory, filled from files, for `ktabled try`. */
#pragma once

#include "table/table.h"
#include "value/arena.h"
#include "value/name_set.h"

/* How often to ask when nobody can tell yet. Each time allows a slow registry a moment more. */
enum { SAMPLE_ATTEMPTS = 5 };

/* Starts zeroed. */
struct sample_table {
    struct arena arena;
    struct name_set keys;
    struct buffer versions; /* the head of a list, by the numbers of the keys */
};

/* Applies a file's records in order, and reports bad rows on standard error. */
bool sample_table_load(struct sample_table *table, const struct table_options *options,
                       const char *path, struct error *error);
void sample_table_free(struct sample_table *table);

struct row sample_table_find(const struct sample_table *table, struct slice key);
