/* The bytes on their way from or to a client: added at the end, and taken from the front.
 *
 * One spare buffer is lent to whichever backlog has its turn. Between turns an empty backlog holds
 * no memory, and any other about four times its bytes at most. */
#pragma once

#include "base/bytes.h"
#include "ktable/ktable.h"

/* Starts zeroed. Append to the buffer, add to `taken`, and free the buffer at the end. */
struct backlog {
    struct buffer buffer;
    size_t taken;
};

/* Valid until the buffer next changes. */
static inline struct ktable_bytes backlog_pending(const struct backlog *backlog) {
    struct slice all = buffer_slice(&backlog->buffer);
    return (struct ktable_bytes){all.data + backlog->taken, all.size - backlog->taken};
}

/* Before a turn: takes the spare, unless it has a buffer. */
void backlog_borrow(struct backlog *backlog, struct buffer *spare);

/* After a turn: gives up a buffer that is mostly unused, which may become the spare. */
void backlog_tidy(struct backlog *backlog, struct buffer *spare);
