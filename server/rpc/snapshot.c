/* The snapshot method. A connection reads one snapshot at a time, piece by piece. */
#include "rpc/connection.h"
#include "rpc/methods.h"
#include "rpc/spool.h"

static void end_snapshot(struct connection *connection) {
    spool_end(connection->spool);
    connection->spool = nullptr;
}

static bool make_room(struct connections *connections, struct error *error) {
    int count = 0;
    struct connection *each, *idle = nullptr;
    LIST_FOREACH (each, &connections->all, in_all) {
        count += each->spool != nullptr;
        if (each->spool && spool_idle_ms(each->spool) > LIMIT_SNAPSHOT_IDLE_MS)
            idle = each;
    }
    if (count < LIMIT_SNAPSHOTS)
        return true;
    if (!idle)
        return fail(error, ERROR_TOO_LARGE, "%d snapshots are being read already", count);
    end_snapshot(idle);
    return true;
}

static bool begin_snapshot(struct call *call, struct table *table) {
    struct connection *connection = call->connection;
    end_snapshot(connection);
    if (make_room(connection->shared, &call->error))
        connection->spool = spool_start(table, &call->error);
    return connection->spool != nullptr;
}

static bool write_piece(struct call *call, int64_t position) {
    struct spool_piece piece;
    if (!spool_read(call->connection->spool, position, &piece, &call->error)) {
        end_snapshot(call->connection);
        return false;
    }
    msgpack_pack_map(&call->result, 5);
    wire_write_text(&call->result, "data");
    call_write_bytes(call, piece.bytes);
    wire_write_text(&call->result, "last");
    (piece.last ? msgpack_pack_true : msgpack_pack_false)(&call->result);
    call_write_figure(call, "percent", piece.percent);
    call_write_figure(call, "rows", piece.rows);
    call_write_figure(call, "confirmed_at", piece.confirmed_at_ms);
    if (piece.last)
        end_snapshot(call->connection);
    return true;
}

bool method_snapshot(struct call *call) {
    struct served_table *served = call_take_table(call);
    if (!served)
        return false;
    if (call_take_nothing(call))
        return begin_snapshot(call, served->table) && write_piece(call, 0);
    int64_t position;
    if (!call_take_integer(call, "the position", 0, INT64_MAX, &position))
        return false;
    const struct spool *spool = call->connection->spool;
    if (!spool || spool_table(spool) != served->table)
        return fail(&call->error, ERROR_INVALID,
                    "this connection has no snapshot of that table under way; the server may have "
                    "restarted, or given up on an idle reader");
    return write_piece(call, position);
}
