#include "rpc/backlog.h"

#include "base/limits.h"

enum { LARGEST_SPARE_BYTES = 4 * MIB };

void backlog_borrow(struct backlog *backlog, struct buffer *spare) {
    if (backlog->buffer.data)
        return;
    backlog->buffer = *spare;
    *spare = (struct buffer){};
}

void backlog_tidy(struct backlog *backlog, struct buffer *spare) {
    struct buffer old = backlog->buffer;
    struct ktable_bytes left = backlog_pending(backlog);
    if (left.size > old.capacity / 4)
        return;
    *backlog = (struct backlog){};
    if (left.size)
        buffer_append(&backlog->buffer, left.data, left.size);
    old.size = 0;
    if (!spare->data && old.capacity <= LARGEST_SPARE_BYTES)
        *spare = old;
    else
        buffer_free(&old);
}
