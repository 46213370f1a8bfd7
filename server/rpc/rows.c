#include "rpc/rows.h"

#include "base/utf8.h"
#include "format/stored_row.h"

#include <inttypes.h>

static bool write_value(struct call *call, const struct row *row, unsigned flags) {
    if (row->kind == ROW_PRESENT)
        return stored_row_to_wire(row->value, call->reply) ||
               fail(&call->error, ERROR_DAMAGED, "a stored row cannot be decoded");

    error_set(&call->error, ERROR_INVALID,
              "the row from partition %d offset %" PRId64 " cannot be read: %.*s", row->partition,
              row->offset, SLICE_ARGS(row->value));
    if (!(flags & WIRE_PARTIAL)) {
        call->code = KTABLE_BAD_ROW;
        return false;
    }
    size_t size = strlen(call->error.text);
    utf8_mend(call->error.text, size);
    msgpack_pack_ext_with_body(&call->result, call->error.text, size, WIRE_BAD_ROW_EXT);
    return true;
}

bool write_row(struct call *call, const struct row *row, unsigned flags) {
    if (row->kind == ROW_ABSENT) {
        msgpack_pack_nil(&call->result);
        return true;
    }
    if (flags & KTABLE_META) {
        msgpack_pack_map(&call->result, 4);
        call_write_figure(call, "partition", row->partition);
        call_write_figure(call, "offset", row->offset);
        call_write_figure(call, "timestamp", row->timestamp);
        wire_write_text(&call->result, "value");
    }
    return write_value(call, row, flags);
}
