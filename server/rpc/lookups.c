/* get, mget and scan. */
#include "base/memory.h"
#include "rpc/methods.h"
#include "rpc/rows.h"

#include <sys/param.h>

struct lookup {
    struct call *call;
    struct served_table *table;
    unsigned flags;
    struct view *view;
};

#define FLAG_NAME(bit, name) " " name
#define FLAG_IF_NAMED(bit, flag_name) wire_is(name, flag_name) ? (bit):

static bool take_flag(struct call *call, struct ktable_bytes name, void *context) {
    struct lookup *lookup = context;
    unsigned flag = WIRE_FLAGS(FLAG_IF_NAMED) 0;
    if (!flag)
        return fail(
            &call->error, ERROR_INVALID,
            "no such option; there are:" WIRE_FLAGS(FLAG_NAME) ", and for scan after limit");
    struct wire_token token;
    if (!wire_read(&call->request.params, WIRE_BOOL, &token))
        return fail(&call->error, ERROR_INVALID, "the option %.*s must be true or false",
                    (int)name.size, name.data);
    lookup->flags = token.natural ? lookup->flags | flag : lookup->flags & ~flag;
    return true;
}

static bool open_view(struct lookup *lookup) {
    struct call *call = lookup->call;
    if (lookup->flags & KTABLE_FRESH && !call->deferred) {
        call->awaited = lookup->table->table;
        return false;
    }
    lookup->view = call_view(call, lookup->table, lookup->flags & KTABLE_ACCEPT_STALE);
    return lookup->view;
}

static enum lookup_result failure_result(const struct call *call) {
    return call->error.code == ERROR_NOT_READY ? LOOKUP_NOT_READY
           : call->error.code == ERROR_STALE   ? LOOKUP_STALE
                                               : LOOKUP_ERROR;
}

/* The reader is at the first of so many keys. */
static void expect_keys(struct view *view, struct wire_reader reader, size_t count) {
    struct slice keys[LIMIT_EXPECTED_KEYS];
    size_t known = 0;
    for (struct ktable_bytes key;
         known < MIN(count, COUNT_OF(keys)) && wire_read_bytes(&reader, &key);)
        keys[known++] = (struct slice){key.data, key.size};
    view_expect(view, keys, known);
}

/* Steps past a request that looks like a get. A wrong guess costs only time. */
static bool take_coming_key(struct wire_reader *coming, struct slice *key) {
    struct wire_request request;
    struct ktable_bytes rest = {coming->at, (size_t)(coming->end - coming->at)};
    struct ktable_bytes param;
    if (wire_read_request(rest, &request) != WIRE_REQUEST ||
        !wire_read_bytes(&request.params, &param) || !wire_read_bytes(&request.params, &param))
        return false;
    *key = (struct slice){param.data, param.size};
    *coming = request.params;
    return request.param_count == 2 || wire_read_value(coming, &param);
}

size_t expect_lookups(const struct call *call, struct ktable_bytes coming) {
    if (!call->view)
        return 0;
    struct wire_reader reader = wire_reader_of(coming);
    struct slice keys[LIMIT_EXPECTED_KEYS];
    size_t count = 0;
    while (count < COUNT_OF(keys) && take_coming_key(&reader, &keys[count]))
        count++;
    view_expect(call->view, keys, count);
    return count;
}

/* Counts each key in `kinds`, by the kind of its row. */
static bool write_rows(struct lookup *lookup, struct wire_reader keys, size_t count,
                       int64_t *kinds) {
    struct call *call = lookup->call;
    size_t start = call->reply->size;
    for (size_t i = 0; i < count; i++) {
        if (i % LIMIT_EXPECTED_KEYS == 0 && count - i > 1)
            expect_keys(lookup->view, keys, count - i);
        if (call->reply->size - start > WIRE_MAX_MGET_BYTES)
            return fail(&call->error, ERROR_TOO_LARGE,
                        "the rows come to more than %ld MiB; ask for fewer at a time",
                        WIRE_MAX_MGET_BYTES / MIB);
        struct ktable_bytes key = {};
        struct row row;
        wire_read_bytes(&keys, &key);
        if (!view_get(lookup->view, (struct slice){key.data, key.size}, &row, &call->error))
            return false;
        if (!write_row(call, &row, lookup->flags))
            return count > 1 && fail_within(&call->error, "key %zu of %zu", i + 1, count);
        kinds[row.kind]++;
    }
    return true;
}

/* The params are at the first of this many keys. */
static bool look_up(struct lookup *lookup, size_t count) {
    struct call *call = lookup->call;
    struct wire_reader keys = call->request.params;
    struct slice key;
    for (size_t i = 0; i < count; i++)
        if (!call_take_bytes(call, "a key", &key))
            return false;
    if (!call_take_options(call, take_flag, lookup))
        return false;

    int64_t kinds[ROW_BAD + 1] = {};
    bool answered = open_view(lookup) && write_rows(lookup, keys, count, kinds);
    if (call->awaited)
        return false;

    call->lookups++;
    int64_t *results = lookup->table->lookups;
    if (answered) {
        results[LOOKUP_FOUND] += kinds[ROW_PRESENT];
        results[LOOKUP_NOT_FOUND] += kinds[ROW_ABSENT];
        results[LOOKUP_BAD_ROW] += kinds[ROW_BAD];
    } else if (call->code == KTABLE_BAD_ROW) {
        results[LOOKUP_BAD_ROW]++;
        results[LOOKUP_ERROR] += (int64_t)count - 1;
    } else {
        results[failure_result(call)] += (int64_t)count;
    }
    return answered;
}

bool method_get(struct call *call) {
    struct lookup lookup = {.call = call, .table = call_take_table(call)};
    return lookup.table && look_up(&lookup, 1);
}

bool method_mget(struct call *call) {
    struct lookup lookup = {.call = call, .table = call_take_table(call)};
    if (!lookup.table)
        return false;
    size_t count;
    if (!wire_read_count(&call->request.params, WIRE_ARRAY, &count))
        return fail(&call->error, ERROR_INVALID, "the keys must be an array");
    if (count > WIRE_MAX_KEYS)
        return fail(&call->error, ERROR_TOO_LARGE, "an mget takes %d keys at most", WIRE_MAX_KEYS);
    msgpack_pack_array(&call->result, count);
    return look_up(&lookup, count);
}

struct page {
    struct lookup lookup;
    struct slice after; /* and then, the last key passed */
    int64_t limit;
    int64_t count;
    int64_t deletes;
    size_t start;
    bool more, failed;
};

static bool take_page_option(struct call *call, struct ktable_bytes name, void *context) {
    struct page *page = context;
    if (wire_is(name, "after"))
        return call_take_nothing(call) || call_take_bytes(call, "after", &page->after);
    if (wire_is(name, "limit"))
        return call_take_integer(call, "limit", 1, WIRE_MAX_KEYS, &page->limit);
    return take_flag(call, name, &page->lookup);
}

static bool add_to_page(void *context, struct slice key, const struct row *row) {
    struct page *page = context;
    struct call *call = page->lookup.call;
    bool full = page->count == page->limit || call->reply->size - page->start > LIMIT_PAGE_BYTES;
    page->more = row->kind == ROW_ABSENT ? ++page->deletes > LIMIT_PAGE_DELETES : full;
    if (page->more)
        return false;
    page->after = key;
    if (row->kind == ROW_ABSENT)
        return true;
    msgpack_pack_array(&call->result, 2);
    msgpack_pack_bin_with_body(&call->result, key.data, key.size);
    page->failed = !write_row(call, row, page->lookup.flags);
    page->count++;
    return !page->failed;
}

/* The rows are counted as they are written, so their array has the widest head, filled in last. */
static bool write_page_rows(struct page *page, struct slice prefix) {
    struct call *call = page->lookup.call;
    msgpack_pack_array(&call->result, UINT32_MAX);
    page->start = call->reply->size;
    struct scan scan = {prefix, page->after, .with_deletes = true};
    if (!view_scan(page->lookup.view, scan, add_to_page, page, &call->error))
        return false;
    uint32_t count = htobe32((uint32_t)page->count);
    memcpy(call->reply->data + page->start - sizeof count, &count, sizeof count);
    return !page->failed;
}

bool method_scan(struct call *call) {
    struct page page = {{.call = call, .table = call_take_table(call)}, .limit = LIMIT_PAGE_ROWS};
    struct slice prefix = SLICE("");
    if (!page.lookup.table ||
        !(call_take_nothing(call) || call_take_bytes(call, "the prefix", &prefix)) ||
        !call_take_options(call, take_page_option, &page) || !open_view(&page.lookup))
        return false;

    msgpack_pack_map(&call->result, 2);
    wire_write_text(&call->result, "rows");
    if (!write_page_rows(&page, prefix))
        return false;
    wire_write_text(&call->result, "next");
    call_write_bytes(call, page.more ? page.after : (struct slice){});
    return true;
}
