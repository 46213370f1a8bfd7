/* Sorts any number of entries in bounded memory, through sorted runs in a file that has no name and
 * so never outlives the process. For one thread. */
#pragma once

#include "base/error.h"
#include "store/entry.h"

struct sorter;

struct sorter *sorter_new(const char *folder, size_t memory_bytes, struct error *error);
void sorter_free(struct sorter *sorter);

/* Copies the entry. */
bool sorter_add(struct sorter *sorter, struct entry entry, struct error *error);

int64_t sorter_bytes(const struct sorter *sorter);

/* Ends the adding, and gives the entries by key; those with equal keys come in any order. Each is
 * valid until the next call. After the last comes one with a null key. */
bool sorter_next(struct sorter *sorter, struct entry *entry, struct error *error);
