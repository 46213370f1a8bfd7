/* Where each entry of one commit lies in the file's map, by its key's hash.
 *
 * LMDB's search waits for memory half a dozen times, each step needing the one before. A shortcut
 * takes two steps, and both can be fetched ahead. It is only a way to find an entry sooner: what it
 * leads to is checked like any entry, and whatever it lacks or gets wrong is left to the search.
 *
 * They are kept in a mapped file with no name, so the kernel can take the memory back. One thread
 * adds them all; after that any thread may use them, for a commit in which no row has moved. */
#pragma once

#include "store/entry.h"

struct shortcuts;

/* The manifest is that commit's. Null if the table is too large for them to pay, or the disk has no
 * room. They start with one holder. */
struct shortcuts *shortcuts_new(const char *folder, struct entry manifest, int64_t entry_count,
                                int64_t page_bytes);
struct shortcuts *shortcuts_hold(struct shortcuts *shortcuts);
void shortcuts_release(struct shortcuts *shortcuts);

void shortcuts_add(struct shortcuts *shortcuts, uint64_t hash, struct entry entry);

/* Has the processor fetch the entries of so many keys, LIMIT_EXPECTED_KEYS at most. */
void shortcuts_expect(const struct shortcuts *shortcuts, const uint64_t *hashes, size_t count);

/* False says nothing about the key. */
bool shortcuts_find(const struct shortcuts *shortcuts, uint64_t hash, struct slice stored_key,
                    struct entry *entry);
