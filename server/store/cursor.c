#include "store/cursor.h"

#include "base/memory.h"
#include "store/guard.h"
#include "store/lmdb_call.h"
#include "store/numbers.h"

#include <stdlib.h>

static MDB_val to_lmdb(struct slice bytes) {
    return (MDB_val){bytes.size, (void *)bytes.data};
}

static struct entry entry_from(const struct call *call) {
    return (struct entry){{call->key.mv_data, call->key.mv_size},
                          {call->data.mv_data, call->data.mv_size}};
}

/* LMDB's own order. Each step of its search within a page would wait for memory in turn, so the
 * first has the whole page fetched at once. */
static int compare_keys(const MDB_val *sought, const MDB_val *stored) {
    enum { PAGE_BYTES = 4096 };
    static thread_local uintptr_t last_page;
    uintptr_t address = (uintptr_t)stored->mv_data;
    if (address / PAGE_BYTES != last_page) {
        last_page = address / PAGE_BYTES;
        const char *page = (const char *)stored->mv_data - address % PAGE_BYTES;
        for (int at = 0; at < PAGE_BYTES; at += CACHE_LINE)
            __builtin_prefetch(page + at);
    }
    return slice_compare((struct slice){sought->mv_data, sought->mv_size},
                         (struct slice){stored->mv_data, stored->mv_size});
}

/* LMDB reads the newest commit's number, then its root from a place that the commit after next
 * writes over. So a reader that a commit overtook meanwhile begins again. */
static int settle_on_a_commit(struct cursor *cursor) {
    for (size_t tried = SIZE_MAX;;) {
        MDB_envinfo newest;
        size_t id = mdb_txn_id(cursor->transaction);
        int code = mdb_env_info(cursor->tree->env, &newest);
        if (code || newest.me_last_txnid == id || id == tried)
            return code;
        tried = id;
        mdb_txn_reset(cursor->transaction);
        if ((code = mdb_txn_renew(cursor->transaction)))
            return code;
    }
}

static int begin_transaction(struct call *call) {
    struct cursor *cursor = call->cursor;
    MDB_dbi database;
    int code = mdb_txn_begin(cursor->tree->env, nullptr, call->mode, &cursor->transaction);
    code = code || call->mode != MDB_RDONLY ? code : settle_on_a_commit(cursor);
    code = code ? code : mdb_dbi_open(cursor->transaction, nullptr, 0, &database);
    code = code ? code : mdb_set_compare(cursor->transaction, database, compare_keys);
    return code ? code : mdb_cursor_open(cursor->transaction, database, &cursor->place);
}

struct cursor *cursor_open(struct tree *tree, bool writing, struct error *error) {
    struct cursor *cursor = allocate(1, sizeof *cursor);
    cursor->tree = tree;
    if (call_lmdb(&(struct call){begin_transaction, cursor, .mode = writing ? 0 : MDB_RDONLY},
                  error))
        return cursor;
    cursor_close(cursor);
    return nullptr;
}

static void end_transaction(void *argument) {
    struct cursor *cursor = argument;
    mdb_cursor_close(cursor->place);
    mdb_txn_abort(cursor->transaction);
}

void cursor_close(struct cursor *cursor) {
    if (!cursor)
        return;
    guard_call(end_transaction, cursor);
    buffer_free(&cursor->copy);
    free(cursor);
}

void cursor_rest(struct cursor *cursor) {
    mdb_txn_reset(cursor->transaction);
}

static int renew_transaction(struct call *call) {
    int code = mdb_txn_renew(call->cursor->transaction);
    code = code ? code : settle_on_a_commit(call->cursor);
    return code ? code : mdb_cursor_renew(call->cursor->transaction, call->cursor->place);
}

bool cursor_renew(struct cursor *cursor, struct error *error) {
    return call_lmdb(&(struct call){renew_transaction, .cursor = cursor}, error);
}

uint64_t cursor_commit_id(const struct cursor *cursor) {
    return mdb_txn_id(cursor->transaction);
}

static uint32_t link_to(struct slice key) {
    return key.data ? (uint32_t)stored_key_hash(key) : 0;
}

static int move_only(struct call *call) {
    int code = mdb_cursor_get(call->cursor->place, &call->key, &call->data, call->mode);
    if (code == MDB_NOTFOUND) {
        call->key = call->data = (MDB_val){};
        return MDB_SUCCESS;
    }
    if (code != MDB_SUCCESS || call->data.mv_size < LINK_SIZE)
        return code ? code : BAD_CHECKSUM;
    struct slice stored = entry_from(call).bytes;
    take_bytes(&stored, LINK_SIZE);
    call->data = to_lmdb(stored);
    return MDB_SUCCESS;
}

static int move_and_check(struct call *call) {
    int code = move_only(call);
    if (code != MDB_SUCCESS || !call->key.mv_data)
        return code;
    struct entry entry = entry_from(call);
    struct slice link = {entry.bytes.data - LINK_SIZE, LINK_SIZE};
    call->cursor->link = (uint32_t)take_number(&link, LINK_SIZE);
    return entry_intact(entry) ? MDB_SUCCESS : BAD_CHECKSUM;
}

static bool take_move(struct call *call, struct entry *entry, struct error *error) {
    bool moved = call_lmdb(call, error);
    *entry = moved ? entry_from(call) : (struct entry){};
    return moved;
}

static bool move(struct cursor *cursor, MDB_cursor_op how, struct slice key, struct entry *entry,
                 struct error *error) {
    return take_move(&(struct call){move_and_check, cursor, how, .key = to_lmdb(key)}, entry,
                     error);
}

bool cursor_glance(struct cursor *cursor, enum glance where, struct slice key, struct entry *entry,
                   struct error *error) {
    static const MDB_cursor_op ways[] = {
        [GLANCE_FROM] = MDB_SET_RANGE, [GLANCE_ON] = MDB_NEXT, [GLANCE_BACK] = MDB_PREV};
    return take_move(&(struct call){move_only, cursor, ways[where], .key = to_lmdb(key)}, entry,
                     error);
}

static bool follows(struct cursor *cursor, struct slice before, struct slice key, uint32_t link,
                    struct error *error) {
    return (link == link_to(before) && slice_compare(before, key) < 0) ||
           tree_report_damage(cursor->tree, "its keys are out of order, or some are missing",
                              error);
}

/* Damage on the way can turn a search aside. A key is absent only if the search ended between two
 * sound entries that enclose it and were written as neighbours. Leaves the cursor at the first. */
static bool prove_absent(struct cursor *cursor, struct slice key, struct entry after,
                         struct error *error) {
    if (!after.key.data)
        return tree_report_damage(cursor->tree, "its manifest is missing or out of reach", error);
    if (slice_compare(after.key, key) < 0)
        return tree_report_damage(cursor->tree, "a search went astray", error);
    uint32_t link = cursor->link;
    struct entry before;
    return move(cursor, MDB_PREV, key, &before, error) &&
           follows(cursor, before.key, key, link, error);
}

bool cursor_find(struct cursor *cursor, struct slice key, struct entry *entry,
                 struct error *error) {
    if (!move(cursor, MDB_SET_RANGE, key, entry, error))
        return false;
    if (slice_equal(entry->key, key))
        return true;
    struct entry after = *entry;
    *entry = (struct entry){};
    return prove_absent(cursor, key, after, error);
}

bool cursor_seek(struct cursor *cursor, struct slice least_key, struct entry *entry,
                 struct error *error) {
    return cursor_find(cursor, least_key, entry, error) &&
           (entry->key.data || move(cursor, MDB_SET_RANGE, least_key, entry, error));
}

bool cursor_next(struct cursor *cursor, struct entry *entry, struct error *error) {
    struct slice last = entry->key;
    return move(cursor, MDB_NEXT, last, entry, error) &&
           follows(cursor, last, entry->key, cursor->link, error);
}

static int put_stored(struct call *call) {
    return mdb_cursor_put(call->cursor->place, &call->key, &call->data, call->mode);
}

/* The entry is copied first, so it may point into a page that is about to change. */
static bool put(struct cursor *cursor, unsigned flags, struct entry entry, uint32_t link,
                struct error *error) {
    cursor->copy.size = 0;
    buffer_append_slice(&cursor->copy, entry.key);
    put_number(&cursor->copy, link, LINK_SIZE);
    buffer_append_slice(&cursor->copy, entry.bytes);
    struct slice stored = buffer_slice(&cursor->copy);
    struct slice key = take_bytes(&stored, entry.key.size);
    return call_lmdb(
        &(struct call){put_stored, cursor, flags, to_lmdb(key), .data = to_lmdb(stored)}, error);
}

bool cursor_put(struct cursor *cursor, struct entry entry, struct error *error) {
    struct entry found;
    if (!move(cursor, MDB_SET_RANGE, entry.key, &found, error))
        return false;
    uint32_t link = cursor->link;
    bool inserts = found.key.data && !slice_equal(found.key, entry.key);
    return (!inserts || put(cursor, 0, found, link_to(entry.key), error)) &&
           put(cursor, 0, entry, link, error);
}

bool cursor_append(struct cursor *cursor, struct entry entry, struct error *error) {
    uint32_t link = cursor->tree->link_to_last;
    cursor->tree->link_to_last = link_to(entry.key);
    return put(cursor, MDB_APPEND, entry, link, error);
}

static int delete_stored(struct call *call) {
    return mdb_cursor_del(call->cursor->place, 0);
}

bool cursor_delete(struct cursor *cursor, struct slice key, struct error *error) {
    uint32_t link = cursor->link;
    struct entry after;
    return call_lmdb(&(struct call){delete_stored, .cursor = cursor}, error) &&
           move(cursor, MDB_SET_RANGE, key, &after, error) &&
           follows(cursor, key, after.key, cursor->link, error) &&
           put(cursor, 0, after, link, error);
}

static int commit_transaction(struct call *call) {
    struct cursor *cursor = call->cursor;
    mdb_cursor_close(cursor->place);
    cursor->place = nullptr;
    int code = mdb_txn_commit(cursor->transaction);
    cursor->transaction = nullptr;
    return code;
}

bool cursor_commit(struct cursor *cursor, struct error *error) {
    struct tree *tree = cursor->tree;
    bool committed = call_lmdb(&(struct call){commit_transaction, .cursor = cursor}, error);
    cursor_close(cursor);
    if (committed && tree->use == TREE_DRAFT)
        tree_settle_draft(tree);
    return committed;
}
