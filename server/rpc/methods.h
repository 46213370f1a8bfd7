/* The methods of the socket. To add one, give it a line here and a handler, and describe it in
 * proto/README.md. */
#pragma once

#include "rpc/call.h"

/* Each kind that blocks has a helper of its own, so that no client can hold up a control. */
enum method_kind {
    METHOD_QUICK,   /* answered on the loop's thread */
    METHOD_SLOW,    /* blocks */
    METHOD_CONTROL, /* blocks, and is only for the server's user or root */
};

/* X(name, fewest params, most params, kind, the params in words) */
#define METHODS(X)                                                \
    X(get, 2, 3, METHOD_QUICK, "table, key, options?")            \
    X(mget, 2, 3, METHOD_QUICK, "table, [key, ...], options?")    \
    X(scan, 1, 3, METHOD_QUICK, "table, prefix?, options?")       \
    X(snapshot, 1, 2, METHOD_QUICK, "table, position?")           \
    X(status, 0, 0, METHOD_QUICK, "")                             \
    X(explain, 3, 4, METHOD_SLOW, "stream, key, value, options?") \
    X(rebuild, 1, 1, METHOD_CONTROL, "table")                     \
    X(pause, 1, 3, METHOD_CONTROL, "stream, topic?, partition?")  \
    X(resume, 1, 3, METHOD_CONTROL, "stream, topic?, partition?") \
    X(seek, 2, 2, METHOD_CONTROL, "stream, target")               \
    X(skip, 1, 1, METHOD_CONTROL, "stream")

#define DECLARE_HANDLER(name, ...) method_handler method_##name;
METHODS(DECLARE_HANDLER)

enum dispatch {
    DISPATCH_DONE,    /* the reply, if the message has one, is written */
    DISPATCH_NOT_RPC, /* an error is written, and the connection should end */
    DISPATCH_BARRIER, /* dispatch it again, deferred, with a ticket of call->awaited */
    DISPATCH_SLOW,    /* dispatch it again, deferred, on the helper for slow methods */
    DISPATCH_CONTROL, /* likewise, on the helper for controls */
};

/* A hint, for speed alone: these bytes, which may be anything, come next. Returns how many requests
 * of them it has dealt with. */
size_t expect_lookups(const struct call *call, struct ktable_bytes coming);

/* Answers one whole message. */
enum dispatch dispatch(struct call *call, struct ktable_bytes message);
