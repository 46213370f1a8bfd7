/* What tree.c and cursor.c share: they alone call LMDB. */
#pragma once

#include "store/cursor.h"

#include <lmdb.h>

/* A result of a step, beside LMDB's own. */
constexpr int BAD_CHECKSUM = MDB_KEYEXIST - 1;

struct tree {
    MDB_env *env;
    char *folder;
    int file;
    enum tree_use use;
    int64_t map_bytes;
    uint32_t link_to_last; /* of a draft */
    int64_t settled_bytes; /* likewise */
    const char *_Atomic damage;
};

struct cursor {
    struct tree *tree;
    MDB_txn *transaction;
    MDB_cursor *place;
    uint32_t link; /* of the entry there */
    struct buffer copy;
};

/* One call into LMDB, with what it takes and gives. */
struct call {
    int (*step)(struct call *call);
    struct cursor *cursor;
    unsigned mode;
    MDB_val key;
    MDB_val data;
    int code;
};

/* Follows each commit to a draft. */
void tree_settle_draft(struct tree *tree);

/* Takes the call's step under guard, and turns what goes wrong into an error. */
bool call_lmdb(struct call *call, struct error *error);
