/* A transaction on a tree, and a place in it. Entries that it gives last until it writes or ends.
 *
 * Checksums cannot vouch for what is not there, so each entry is stored after a link: 4 bytes of
 * the hash of the key before it. Every tree ends in its manifest, so any other key has one after
 * it. */
#pragma once

#include "store/entry.h"
#include "store/tree.h"

enum { LINK_SIZE = 4 };

struct cursor;

/* One writing cursor at a time, and it stays in its thread. A reading one may change threads. */
struct cursor *cursor_open(struct tree *tree, bool writing, struct error *error);

/* Drops whatever was not committed. */
void cursor_close(struct cursor *cursor);

/* A reading cursor lets go of its commit, then takes up the newest: cheaper than a new one. */
void cursor_rest(struct cursor *cursor);
bool cursor_renew(struct cursor *cursor, struct error *error);

/* Rises with each commit. A writing cursor gives that of the commit that it would make. */
uint64_t cursor_commit_id(const struct cursor *cursor);

/* An entry with a null key means that there is none. */
bool cursor_find(struct cursor *cursor, struct slice key, struct entry *entry, struct error *error);

/* The first entry from a key on, and then each after it, as far as the manifest. */
bool cursor_seek(struct cursor *cursor, struct slice least_key, struct entry *entry,
                 struct error *error);
bool cursor_next(struct cursor *cursor, struct entry *entry, struct error *error);

/* Moves without reading or checking values, to learn where entries lie. The caller needs a guard to
 * read them. The key is for GLANCE_FROM, which gives the first entry from there on. */
enum glance { GLANCE_FROM, GLANCE_ON, GLANCE_BACK };
bool cursor_glance(struct cursor *cursor, enum glance where, struct slice key, struct entry *entry,
                   struct error *error);

bool cursor_put(struct cursor *cursor, struct entry entry, struct error *error);
/* For a key greater than any there. It fills pages to the brim. */
bool cursor_append(struct cursor *cursor, struct entry entry, struct error *error);
/* Removes the entry that the cursor is at, given a copy of its key. */
bool cursor_delete(struct cursor *cursor, struct slice key, struct error *error);

/* Closes the cursor, whether or not it succeeds. */
bool cursor_commit(struct cursor *cursor, struct error *error);
