/* An LMDB file of entries, read and written through cursors.
 *
 * LMDB trusts its file, so a damaged one can make it fault or assert. Every call into it turns
 * that, and any entry that fails its checksum, into ERROR_DAMAGED, and the tree remembers it. */
#pragma once

#include "base/error.h"

#include <stdint.h>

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

/* These two give 0 if they find the file damaged. */
int64_t tree_page_bytes(struct tree *tree);

/* What the entries take that are too large to share a page. No rewrite would make it less. */
int64_t tree_unshared_bytes(struct tree *tree);

bool tree_nearly_full(const struct tree *tree);
bool tree_is_removed(const struct tree *tree);
bool tree_sync(struct tree *tree, struct error *error);

/* Marks the tree damaged, fills in the error and returns false. */
bool tree_report_damage(struct tree *tree, const char *what, struct error *error);

/* What was first found wrong, or null. */
const char *tree_damage(const struct tree *tree);

/* LMDB's name and version, for people. */
const char *tree_library_version();
