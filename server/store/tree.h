/* Entries in an LMDB file: the only module that calls LMDB.
 *
 * LMDB trusts its file, so a damaged one can make it fault or assert. Every call here turns that,
 * and any entry that fails its checksum, into ERROR_DAMAGED, and the tree remembers it. */
#pragma once

#include "base/error.h"
#include "store/entry.h"

/* Shared by threads. */
struct tree;

enum tree_use {
    TREE_LIVE,  /* exists already; a commit survives a crash, or at worst the one before it does */
    TREE_DRAFT, /* new, and worthless until tree_sync has succeeded */
};

/* The file may grow to several times expected_bytes or its present size, whichever is more. */
struct tree *tree_open(const char *folder, enum tree_use use, int64_t expected_bytes,
                       struct error *error);
void tree_close(struct tree *tree);

int64_t tree_file_bytes(const struct tree *tree);
bool tree_nearly_full(const struct tree *tree);
bool tree_is_removed(const struct tree *tree);
bool tree_sync(struct tree *tree, struct error *error);

/* Marks the tree damaged, fills in the error and returns false. */
bool tree_report_damage(struct tree *tree, const char *what, struct error *error);

/* What was first found wrong, or null. */
const char *tree_damage(const struct tree *tree);

/* A transaction and a place in it. Entries that it gives last until it writes or ends. */
struct cursor;

/* One writing cursor at a time, and it stays in its thread. A reading one may change threads. */
struct cursor *cursor_open(struct tree *tree, bool writing, struct error *error);

/* Drops whatever was not committed. */
void cursor_close(struct cursor *cursor);

/* A reading cursor lets go of its commit, then takes up the newest: cheaper than a new one. */
void cursor_rest(struct cursor *cursor);
bool cursor_renew(struct cursor *cursor, struct error *error);

/* Differs between any two commits. */
uint64_t cursor_commit_id(const struct cursor *cursor);

/* In these three, an entry with a null key means that there is none. */
bool cursor_find(struct cursor *cursor, struct slice key, struct entry *entry, struct error *error);
bool cursor_seek(struct cursor *cursor, struct slice least_key, struct entry *entry,
                 struct error *error);
/* Replaces the entry that the last seek or next gave with the one after it. */
bool cursor_next(struct cursor *cursor, struct entry *entry, struct error *error);

bool cursor_put(struct cursor *cursor, struct entry entry, struct error *error);
/* For a key greater than any there. It fills pages to the brim. */
bool cursor_append(struct cursor *cursor, struct entry entry, struct error *error);
/* Removes the entry that the cursor is at. */
bool cursor_delete(struct cursor *cursor, struct error *error);

/* Closes the cursor, whether or not it succeeds. */
bool cursor_commit(struct cursor *cursor, struct error *error);
