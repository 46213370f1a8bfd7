#include "client/library/client.h"

static void write_bytes(struct ktable *client, struct ktable_bytes bytes) {
    msgpack_pack_bin_with_body(&client->params, bytes.data, bytes.size);
}

static void begin_lookup(struct ktable *client, const char *method, const char *table) {
    client_begin(client, method);
    msgpack_pack_array(&client->params, 3);
    wire_write_text(&client->params, table);
}

#define COUNT_FLAG(bit, name) count += (flags & (bit)) != 0;
#define WRITE_FLAG(bit, name)                   \
    if (flags & (bit)) {                        \
        wire_write_text(&client->params, name); \
        msgpack_pack_true(&client->params);     \
    }

/* Starts the map of options, leaving room for this many more. */
static void write_options(struct ktable *client, unsigned flags, size_t count) {
    WIRE_FLAGS(COUNT_FLAG)
    msgpack_pack_map(&client->params, count);
    WIRE_FLAGS(WRITE_FLAG)
}

static struct ktable_row blank_row(enum ktable_answer answer) {
    return (struct ktable_row){.answer = answer, .partition = -1, .offset = -1, .timestamp = -1};
}

static struct ktable_row error_row(const struct ktable *client, enum ktable_code code) {
    struct ktable_row row = blank_row(KTABLE_ERROR);
    row.code = code;
    row.reason = ktable_text(client->message);
    return row;
}

/* Puts the row's own value in place of the map that holds it. */
static bool unwrap_meta(struct ktable_row *row) {
    struct wire_reader map = wire_reader_of(row->value);
    row->partition = (int32_t)wire_figure(map, "partition");
    row->offset = wire_figure(map, "offset");
    row->timestamp = wire_figure(map, "timestamp");
    struct wire_reader value = wire_field(map, "value");
    return wire_read_value(&value, &row->value);
}

static bool read_row(struct wire_reader *reader, unsigned options, struct ktable_row *row) {
    *row = blank_row(wire_read_nil(reader) ? KTABLE_NOT_FOUND : KTABLE_FOUND);
    if (row->answer == KTABLE_NOT_FOUND)
        return true;
    if (!wire_read_value(reader, &row->value) || (options & KTABLE_META && !unwrap_meta(row)))
        return false;

    struct wire_reader value = wire_reader_of(row->value);
    struct wire_token token;
    if (!wire_read(&value, WIRE_EXT, &token))
        return true;
    row->answer = KTABLE_ERROR;
    row->code = KTABLE_BAD_ROW;
    row->value = (struct ktable_bytes){};
    row->reason = (struct ktable_bytes){token.body + 1, token.natural - 1};
    return token.body[0] == WIRE_BAD_ROW_EXT;
}

struct ktable_row ktable_get(struct ktable *client, const char *table, struct ktable_bytes key,
                             unsigned options) {
    begin_lookup(client, "get", table);
    write_bytes(client, key);
    write_options(client, options, 0);
    struct ktable_bytes result;
    enum ktable_code code = client_finish(client, true, &result);
    if (code != KTABLE_OK)
        return error_row(client, code);
    struct wire_reader reader = wire_reader_of(result);
    struct ktable_row row;
    return read_row(&reader, options, &row) ? row : error_row(client, client_bad_reply(client));
}

static enum ktable_code read_rows(struct ktable *client, struct ktable_bytes result, size_t count,
                                  unsigned options, struct ktable_row *rows) {
    struct wire_reader reader = wire_reader_of(result);
    size_t answered;
    bool whole = wire_read_count(&reader, WIRE_ARRAY, &answered) && answered == count;
    for (size_t i = 0; whole && i < count; i++)
        whole = read_row(&reader, options, &rows[i]);
    return whole ? KTABLE_OK : client_bad_reply(client);
}

enum ktable_code ktable_mget(struct ktable *client, const char *table,
                             const struct ktable_bytes *keys, size_t count, unsigned options,
                             struct ktable_row *rows) {
    begin_lookup(client, "mget", table);
    msgpack_pack_array(&client->params, count);
    for (size_t i = 0; i < count; i++)
        write_bytes(client, keys[i]);
    write_options(client, options | WIRE_PARTIAL, 0);
    struct ktable_bytes result;
    enum ktable_code code = client_finish(client, true, &result);
    if (code == KTABLE_OK)
        code = read_rows(client, result, count, options, rows);
    for (size_t i = 0; code != KTABLE_OK && i < count; i++)
        rows[i] = error_row(client, code);
    return code;
}

struct scan {
    unsigned options;
    ktable_visitor *visit;
    void *context;
    struct ktable_bytes after; /* null at the start and at the end */
};

static bool visit_page(struct scan *scan, struct wire_reader page) {
    struct wire_reader rows = wire_field(page, "rows"), next = wire_field(page, "next");
    size_t count, items;
    scan->after = (struct ktable_bytes){};
    if (!wire_read_count(&rows, WIRE_ARRAY, &count))
        return false;
    while (count--) {
        struct ktable_bytes key;
        struct ktable_row row;
        if (!wire_read_count(&rows, WIRE_ARRAY, &items) || items != 2 ||
            !wire_read_bytes(&rows, &key) || !read_row(&rows, scan->options, &row))
            return false;
        if (!scan->visit(scan->context, key, &row))
            return true;
    }
    return wire_read_nil(&next) || wire_read_bytes(&next, &scan->after);
}

enum ktable_code ktable_scan(struct ktable *client, const char *table, struct ktable_bytes prefix,
                             unsigned options, ktable_visitor *visit, void *context) {
    struct scan scan = {options | WIRE_PARTIAL, visit, context, {}};
    do {
        begin_lookup(client, "scan", table);
        write_bytes(client, prefix);
        write_options(client, scan.options, scan.after.data ? 1 : 0);
        if (scan.after.data) {
            wire_write_text(&client->params, "after");
            write_bytes(client, scan.after);
        }
        struct ktable_bytes page;
        enum ktable_code code = client_finish(client, true, &page);
        if (code != KTABLE_OK)
            return code;
        if (!visit_page(&scan, wire_reader_of(page)))
            return client_bad_reply(client);
        scan.options &= ~(unsigned)KTABLE_FRESH; /* later pages are newer still */
    } while (scan.after.data);
    return KTABLE_OK;
}
