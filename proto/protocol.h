/* The names and limits that both ends of the socket agree on. README.md is the specification. */
#pragma once

#include "ktable/ktable.h"

constexpr int64_t WIRE_MAX_REQUEST_BYTES = 16 << 20;
constexpr int WIRE_MAX_KEYS = KTABLE_MAX_KEYS;
constexpr int64_t WIRE_MAX_MGET_BYTES = 64 << 20; /* an mget whose rows come to more is refused */
constexpr int64_t WIRE_MAX_REPLY_BYTES = 1 << 30; /* far above that plus the largest row */

/* The id of an error that answers no request that could be read. */
constexpr uint32_t WIRE_NO_ID = UINT32_MAX;

/* The extension type that stands in for an unreadable row. It holds the reason, as UTF-8. */
constexpr int WIRE_BAD_ROW_EXT = 1;

/* The options of a lookup that are true or false: the public ones, and one that libktable sets
 * for an mget or a scan. X(bit, name) */
enum { WIRE_PARTIAL = 8 };
#define WIRE_FLAGS(X)               \
    X(KTABLE_FRESH, "fresh")        \
    X(KTABLE_ACCEPT_STALE, "stale") \
    X(KTABLE_META, "meta")          \
    X(WIRE_PARTIAL, "partial")

/* KTABLE_INTERNAL for a name that the server is not known to send. */
enum ktable_code wire_code_named(struct ktable_bytes name);
