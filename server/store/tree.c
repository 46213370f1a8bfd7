#include "store/tree.h"

#include "base/memory.h"
#include "store/guard.h"

#include <errno.h>
#include <fcntl.h>
#include <lmdb.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum {
    MOST_READERS = 1000,
    LOCK_FILE_BYTES = 64 * KIB, /* LMDB takes 64 bytes a reader */
    BAD_CHECKSUM = MDB_KEYEXIST - 1,
};

struct tree {
    MDB_env *env;
    char *folder;
    int file;
    enum tree_use use;
    int64_t map_bytes;
    const char *_Atomic damage;
};

struct cursor {
    struct tree *tree;
    MDB_txn *transaction;
    MDB_cursor *place;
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

static MDB_val to_lmdb(struct slice bytes) {
    return (MDB_val){bytes.size, (void *)bytes.data};
}

static struct entry entry_from(const struct call *call) {
    return (struct entry){{call->key.mv_data, call->key.mv_size},
                          {call->data.mv_data, call->data.mv_size}};
}

bool tree_report_damage(struct tree *tree, const char *what, struct error *error) {
    const char *none = NULL;
    atomic_compare_exchange_strong(&tree->damage, &none, what);
    return fail(error, ERROR_DAMAGED, "the table's file is damaged: %s", what);
}

const char *tree_damage(const struct tree *tree) {
    return tree->damage;
}

static bool disk_is_full(const struct tree *tree) {
    struct statvfs disk;
    return statvfs(tree->folder, &disk) == 0 && disk.f_bavail * disk.f_frsize < MIB;
}

static bool fail_with_code(struct tree *tree, int code, struct error *error) {
    if (code == BAD_CHECKSUM)
        return tree_report_damage(tree, "a checksum does not match", error);
    /* What LMDB says of calls that are known to be right can only be the file's fault. */
    if ((code < 0 && code != MDB_MAP_FULL && code != MDB_READERS_FULL) || code == EINVAL)
        return tree_report_damage(tree, mdb_strerror(code), error);
    /* LMDB reports a write that stopped short as EIO. */
    if (code == EIO && disk_is_full(tree))
        code = ENOSPC;
    return fail(error, ERROR_SYSTEM, "cannot use the file in %s: %s", tree->folder,
                mdb_strerror(code));
}

static void take_step(void *argument) {
    struct call *call = argument;
    call->code = call->step(call);
}

static bool make(struct call *call, struct error *error) {
    struct tree *tree = call->cursor->tree;
    if (!guard_call(take_step, call))
        return tree_report_damage(tree, "it is cut short, or a page leads nowhere", error);
    return call->code == MDB_SUCCESS || fail_with_code(tree, call->code, error);
}

static void on_lmdb_assertion(MDB_env *env, const char *message) {
    guard_abandon();
}

static int open_environment(struct call *call) {
    struct tree *tree = call->cursor->tree;
    unsigned flags = MDB_NOTLS | (tree->use == TREE_DRAFT ? MDB_NOSYNC : MDB_NOMETASYNC);
    int code = mdb_env_create(&tree->env);
    code = code ? code : mdb_env_set_assert(tree->env, on_lmdb_assertion);
    code = code ? code : mdb_env_set_maxreaders(tree->env, MOST_READERS);
    code = code ? code : mdb_env_set_mapsize(tree->env, (size_t)tree->map_bytes);
    code = code ? code : mdb_env_open(tree->env, tree->folder, flags, 0600);
    return code ? code : mdb_env_get_fd(tree->env, &tree->file);
}

/* The lock file is written through a map, where a full disk would be a fault and not an error. */
static bool reserve_lock_file(const char *folder, struct error *error) {
    char *path = text_of("%s/lock.mdb", folder);
    int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (file >= 0) {
        int code = posix_fallocate(file, 0, LOCK_FILE_BYTES);
        close(file);
        errno = code;
    }
    bool reserved = errno == 0 || fail_errno(error, "cannot create %s", path);
    free(path);
    return reserved;
}

/* Address space costs nothing, unless the process has a limit on it. */
static int64_t map_size_for(const char *folder, int64_t expected_bytes) {
    char *path = text_of("%s/data.mdb", folder);
    struct stat file;
    if (stat(path, &file) == 0)
        expected_bytes = MAX(expected_bytes, file.st_size);
    free(path);
    struct rlimit space;
    getrlimit(RLIMIT_AS, &space);
    int64_t least = (int64_t)MIN(space.rlim_cur / 16, (rlim_t)16 * KIB * MIB);
    return roundup(MAX(least, 4 * expected_bytes), MIB);
}

struct tree *tree_open(const char *folder, enum tree_use use, int64_t expected_bytes,
                       struct error *error) {
    if (!reserve_lock_file(folder, error))
        return NULL;
    struct tree *tree = allocate(1, sizeof *tree);
    tree->folder = text_of("%s", folder);
    tree->use = use;
    tree->map_bytes = map_size_for(folder, expected_bytes);
    struct call call = {open_environment, .cursor = &(struct cursor){.tree = tree}};
    if (make(&call, error))
        return tree;
    /* LMDB maps as much as the file claims to need, and a damaged one can claim anything. */
    if (call.code == ENOMEM && use == TREE_LIVE && map_size_for(folder, 0) >= 16 * KIB * MIB)
        tree_report_damage(tree, "it claims a size that cannot be mapped", error);
    tree_close(tree);
    return NULL;
}

void tree_close(struct tree *tree) {
    if (!tree)
        return;
    mdb_env_close(tree->env);
    free(tree->folder);
    free(tree);
}

int64_t tree_file_bytes(const struct tree *tree) {
    struct stat file;
    return fstat(tree->file, &file) == 0 ? file.st_size : 0;
}

bool tree_nearly_full(const struct tree *tree) {
    return tree_file_bytes(tree) > tree->map_bytes / 4 * 3;
}

bool tree_is_removed(const struct tree *tree) {
    struct stat file;
    return fstat(tree->file, &file) == 0 && file.st_nlink == 0;
}

bool tree_sync(struct tree *tree, struct error *error) {
    return fsync(tree->file) == 0 || fail_with_code(tree, errno, error);
}

static int begin_transaction(struct call *call) {
    struct cursor *cursor = call->cursor;
    MDB_dbi database;
    int code = mdb_txn_begin(cursor->tree->env, NULL, call->mode, &cursor->transaction);
    code = code ? code : mdb_dbi_open(cursor->transaction, NULL, 0, &database);
    return code ? code : mdb_cursor_open(cursor->transaction, database, &cursor->place);
}

struct cursor *cursor_open(struct tree *tree, bool writing, struct error *error) {
    struct cursor *cursor = allocate(1, sizeof *cursor);
    cursor->tree = tree;
    if (make(&(struct call){begin_transaction, cursor, .mode = writing ? 0 : MDB_RDONLY}, error))
        return cursor;
    cursor_close(cursor);
    return NULL;
}

static void end_transaction(void *argument) {
    struct cursor *cursor = argument;
    mdb_cursor_close(cursor->place);
    mdb_txn_abort(cursor->transaction);
}

void cursor_close(struct cursor *cursor) {
    if (cursor)
        guard_call(end_transaction, cursor);
    free(cursor);
}

void cursor_rest(struct cursor *cursor) {
    mdb_txn_reset(cursor->transaction);
}

static int renew_transaction(struct call *call) {
    int code = mdb_txn_renew(call->cursor->transaction);
    return code ? code : mdb_cursor_renew(call->cursor->transaction, call->cursor->place);
}

bool cursor_renew(struct cursor *cursor, struct error *error) {
    return make(&(struct call){renew_transaction, .cursor = cursor}, error);
}

uint64_t cursor_commit_id(const struct cursor *cursor) {
    return mdb_txn_id(cursor->transaction);
}

static int move_and_check(struct call *call) {
    int code = mdb_cursor_get(call->cursor->place, &call->key, &call->data, call->mode);
    if (code == MDB_NOTFOUND) {
        call->key = call->data = (MDB_val){0};
        return MDB_SUCCESS;
    }
    return code == MDB_SUCCESS && !entry_intact(entry_from(call)) ? BAD_CHECKSUM : code;
}

static bool move(struct cursor *cursor, MDB_cursor_op how, struct slice key, struct entry *entry,
                 struct error *error) {
    struct call call = {move_and_check, cursor, how, .key = to_lmdb(key)};
    bool moved = make(&call, error);
    *entry = moved ? entry_from(&call) : (struct entry){0};
    return moved;
}

static bool in_order(struct cursor *cursor, bool ordered, struct error *error) {
    return ordered || tree_report_damage(cursor->tree, "its keys are out of order", error);
}

bool cursor_seek(struct cursor *cursor, struct slice least_key, struct entry *entry,
                 struct error *error) {
    return move(cursor, MDB_SET_RANGE, least_key, entry, error) &&
           in_order(cursor, !entry->key.data || slice_compare(least_key, entry->key) <= 0, error);
}

bool cursor_next(struct cursor *cursor, struct entry *entry, struct error *error) {
    struct slice last = entry->key;
    return move(cursor, MDB_NEXT, last, entry, error) &&
           in_order(cursor, !entry->key.data || slice_compare(last, entry->key) < 0, error);
}

bool cursor_find(struct cursor *cursor, struct slice key, struct entry *entry,
                 struct error *error) {
    if (!cursor_seek(cursor, key, entry, error))
        return false;
    if (slice_equal(entry->key, key))
        return true;
    /* A damaged key on the way could have turned the search aside. The key is absent only if the
     * search ended between two sound entries that enclose it. */
    struct entry before;
    bool moved = move(cursor, entry->key.data ? MDB_PREV : MDB_LAST, key, &before, error);
    *entry = (struct entry){0};
    return moved && in_order(cursor, slice_compare(before.key, key) < 0, error);
}

static int put_entry(struct call *call) {
    return mdb_cursor_put(call->cursor->place, &call->key, &call->data, call->mode);
}

static bool put(struct cursor *cursor, unsigned flags, struct entry entry, struct error *error) {
    struct call call = {put_entry, cursor, flags, to_lmdb(entry.key), .data = to_lmdb(entry.bytes)};
    return make(&call, error);
}

bool cursor_put(struct cursor *cursor, struct entry entry, struct error *error) {
    return put(cursor, 0, entry, error);
}

bool cursor_append(struct cursor *cursor, struct entry entry, struct error *error) {
    return put(cursor, MDB_APPEND, entry, error);
}

static int delete_entry(struct call *call) {
    return mdb_cursor_del(call->cursor->place, 0);
}

bool cursor_delete(struct cursor *cursor, struct error *error) {
    return make(&(struct call){delete_entry, .cursor = cursor}, error);
}

static int commit_transaction(struct call *call) {
    struct cursor *cursor = call->cursor;
    mdb_cursor_close(cursor->place);
    cursor->place = NULL;
    int code = mdb_txn_commit(cursor->transaction);
    cursor->transaction = NULL;
    return code;
}

bool cursor_commit(struct cursor *cursor, struct error *error) {
    struct tree *tree = cursor->tree;
    bool committed = make(&(struct call){commit_transaction, .cursor = cursor}, error);
    cursor_close(cursor);
    /* The disk works while the next pages are filled, which leaves little for tree_sync. */
    if (committed && tree->use == TREE_DRAFT)
        sync_file_range(tree->file, 0, 0, SYNC_FILE_RANGE_WRITE);
    return committed;
}
