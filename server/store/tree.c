#include "store/tree.h"

#include "base/files.h"
#include "base/memory.h"
#include "store/guard.h"
#include "store/lmdb_call.h"

#include <errno.h>
#include <fcntl.h>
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
};

bool tree_report_damage(struct tree *tree, const char *what, struct error *error) {
    const char *none = nullptr;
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

bool call_lmdb(struct call *call, struct error *error) {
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
        return nullptr;
    struct tree *tree = allocate(1, sizeof *tree);
    tree->folder = text_of("%s", folder);
    tree->use = use;
    tree->map_bytes = map_size_for(folder, expected_bytes);
    struct call call = {open_environment, .cursor = &(struct cursor){.tree = tree}};
    if (call_lmdb(&call, error))
        return tree;
    /* LMDB maps as much as the file claims to need, and a damaged one can claim anything. */
    if (call.code == ENOMEM && use == TREE_LIVE && map_size_for(folder, 0) >= 16 * KIB * MIB)
        tree_report_damage(tree, "it claims a size that cannot be mapped", error);
    tree_close(tree);
    return nullptr;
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

static int read_statistics(struct call *call) {
    return mdb_env_stat(call->cursor->tree->env, call->data.mv_data);
}

static MDB_stat pages_of(struct tree *tree) {
    MDB_stat pages = {};
    struct call call = {read_statistics, &(struct cursor){.tree = tree}, .data.mv_data = &pages};
    call_lmdb(&call, &(struct error){});
    return pages;
}

int64_t tree_page_bytes(struct tree *tree) {
    return pages_of(tree).ms_psize;
}

int64_t tree_unshared_bytes(struct tree *tree) {
    MDB_stat pages = pages_of(tree);
    return (int64_t)(pages.ms_overflow_pages * pages.ms_psize);
}

bool tree_nearly_full(const struct tree *tree) {
    return tree_file_bytes(tree) > tree->map_bytes / 4 * 3;
}

bool tree_is_removed(const struct tree *tree) {
    struct stat file;
    return fstat(tree->file, &file) == 0 && file.st_nlink == 0;
}

/* The disk works while the next pages are filled, which leaves little for tree_sync. And the kernel
 * must not mistake these pages for a log's, which nobody reads, or lookups will wait for them to be
 * read back. */
void tree_settle_draft(struct tree *tree) {
    sync_file_range(tree->file, 0, 0, SYNC_FILE_RANGE_WRITE);
    int64_t from = tree->settled_bytes;
    tree->settled_bytes = tree_file_bytes(tree);
    file_keep_cached(tree->file, from, tree->settled_bytes);
}

bool tree_sync(struct tree *tree, struct error *error) {
    return fsync(tree->file) == 0 || fail_with_code(tree, errno, error);
}

const char *tree_library_version() {
    return mdb_version(nullptr, nullptr, nullptr);
}
