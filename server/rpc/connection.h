/* The connected clients: their bytes in and out, and the memory that they hold. All of this runs on
 * the loop's thread. */
#pragma once

#include "rpc/backlog.h"
#include "rpc/deferred.h"
#include "rpc/vigil.h"

#include <sys/socket.h>

struct connections {
    struct event_base *base;
    struct service *service;
    struct fresh_waiters *fresh_waiters;
    struct helper *slow_helper, *control_helper;
    LIST_HEAD(, connection) all; /* newest first */
    size_t held_bytes;
    struct vigil vigil;
    struct buffer spare_input, spare_output; /* for the backlogs */
};

struct connection {
    struct connections *shared;
    LIST_ENTRY(connection) in_all;
    int fd;
    struct ucred peer;
    bool trusted;
    struct event *readable, *writable, *next_turn;

    struct backlog input, output;
    struct wire_framer framer;
    bool input_ended;
    bool behind; /* the input may hold whole requests */

    LIST_HEAD(, deferred) deferred;
    size_t deferred_count, deferred_bytes;
    struct spool *spool; /* the snapshot that it is reading, or null */
    size_t held_bytes;
};

/* Takes over the descriptor, which must not block. */
struct connection *connection_open(struct connections *shared, int fd);
void connection_close(struct connection *connection);

/* Tells the client that it is past a limit, if that can be done at once, and closes. */
void connection_evict(struct connection *connection, const char *reason);

void connections_close(struct connections *shared);
