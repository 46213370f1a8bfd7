/* The Unix socket, which speaks the protocol of proto/README.md. Call everything here on the
 * loop's thread. */
#pragma once

#include "service/service.h"

struct event_base;

struct rpc_options {
    const char *socket;
    const char *socket_group; /* a name or a number; null for the server's own group */
};

struct rpc;

/* Listens, with mode 0660. A socket left by a dead server is replaced; a live one, or a file of any
 * other kind, is left alone and is an error. The options and the service must outlive the result.
 * libevent's locking is not needed. */
struct rpc *rpc_start(struct event_base *base, const struct rpc_options *options,
                      struct service *service, struct error *error);

/* Closes every connection, removes the socket, waits for the helpers, and frees.
 * Call it after stream_stop and before any table or stream is closed. Null is allowed. */
void rpc_stop(struct rpc *rpc);
