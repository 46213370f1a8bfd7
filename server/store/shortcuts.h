/* Where each entry lies in the file's map, by its key's hash.
 *
 * LMDB's search waits for memory half a dozen times, each step needing the one before. A shortcut
 * takes two steps, and both can be fetched ahead. It is only a way to find an entry sooner: what it
 * leads to is checked like any entry, and whatever it lacks or gets wrong is left to the search.
 *
 * They are kept in a mapped file with no name, so the kernel can take the memory back. One thread
 * at a time changes them, and any may use them meanwhile.
 *
 * They are made for one commit, then moved on to later ones, and serve a reader of any commit in
 * that span: LMDB keeps every page that is freed after a reader began, and an entry that has not
 * changed is the same in all. One that has changed is served only for the newest. */
#pragma once

#include "store/entry.h"

struct shortcuts;

/* The origin is any address in the map. Null if the table is too large for them to pay, or the disk
 * has no room. They start with one holder. */
struct shortcuts *shortcuts_new(const char *folder, const char *origin, int64_t entry_count,
                                uint64_t commit_id);
struct shortcuts *shortcuts_hold(struct shortcuts *shortcuts);
void shortcuts_release(struct shortcuts *shortcuts);

void shortcuts_add(struct shortcuts *shortcuts, uint64_t hash, struct entry entry);

/* Between these two, mark each key that has changed, then add again each entry that has moved. */
void shortcuts_begin_move(struct shortcuts *shortcuts, uint64_t commit_id);
void shortcuts_mark_changed(struct shortcuts *shortcuts, uint64_t hash);
void shortcuts_end_move(struct shortcuts *shortcuts);

/* New keys have crowded them, or the disk has failed them. */
bool shortcuts_are_spent(const struct shortcuts *shortcuts);

/* Has the processor fetch the entries of so many keys, LIMIT_EXPECTED_KEYS at most. */
void shortcuts_expect(const struct shortcuts *shortcuts, const uint64_t *hashes, size_t count);

/* The caller has that commit open. False says nothing about the key. */
bool shortcuts_find(const struct shortcuts *shortcuts, uint64_t commit_id, uint64_t hash,
                    struct slice stored_key, struct entry *entry);
