/* libktable: lookups in the tables of a running ktabled.
 *
 * One thread at a time uses a handle. It connects when first needed, and again after a server
 * restart or a fork. No call raises SIGPIPE. Bytes and text that a call hands back belong to the
 * handle, and last until the next request on it. */
#ifndef KTABLE_KTABLE_H
#define KTABLE_KTABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define KTABLE_MUST_CHECK __attribute__((warn_unused_result))

#define KTABLE_DEFAULT_SOCKET "/run/ktabled/ktabled.sock"
#define KTABLE_DEFAULT_TIMEOUT_MS 15000
#define KTABLE_MAX_KEYS 10000 /* in one ktable_mget */

enum ktable_code {
    KTABLE_OK,
    /* From the server */
    KTABLE_NOT_READY,   /* the table is loading, rebuilding or failed */
    KTABLE_STALE,       /* the table has not been confirmed against its topic lately */
    KTABLE_BAD_ROW,     /* the key has a row, and it cannot be read */
    KTABLE_NO_TABLE,    /* no table has this name */
    KTABLE_BAD_REQUEST, /* the request is wrong, and would be wrong again */
    KTABLE_TOO_LARGE,   /* past one of the protocol's limits */
    KTABLE_DENIED,      /* the method needs the server's user or root */
    KTABLE_INTERNAL,    /* the server's disk or system failed */
    /* From the library */
    KTABLE_UNREACHABLE, /* the connection could not be made, or was lost */
    KTABLE_TIMEOUT,     /* no answer came in time */
    KTABLE_BAD_REPLY,   /* what answered does not speak the protocol */
    KTABLE_NO_MEMORY,
};

/* As in "not_ready". */
const char *ktable_code_name(enum ktable_code code);

struct ktable_bytes {
    const char *data;
    size_t size;
};

/* Borrows a C string, without its NUL. */
struct ktable_bytes ktable_text(const char *text);

struct ktable;

/* A null path means $KTABLE_SOCKET, which a setuid program ignores, or else the default. Null only
 * if memory ran out. */
struct ktable *ktable_open(const char *socket_path);
void ktable_close(struct ktable *client);

/* How long one request may take, connecting included. 0 waits for ever. */
void ktable_set_timeout(struct ktable *client, int64_t milliseconds);

/* Why the last request failed, as a sentence. It holds no key or value. */
const char *ktable_message(const struct ktable *client);

/* Options of a lookup, to be or-ed together. */
enum {
    KTABLE_FRESH = 1,        /* first wait until the table holds all that its topic holds now */
    KTABLE_ACCEPT_STALE = 2, /* answer from a table that has not been confirmed lately */
    KTABLE_META = 4,         /* fill in partition, offset and timestamp */
};

/* Zero is an error, so a row that was never filled in does not read as "not found". */
enum ktable_answer { KTABLE_ERROR, KTABLE_FOUND, KTABLE_NOT_FOUND };

struct ktable_row {
    enum ktable_answer answer;
    enum ktable_code code;      /* of KTABLE_ERROR; else KTABLE_OK */
    struct ktable_bytes value;  /* of KTABLE_FOUND: one MessagePack value */
    struct ktable_bytes reason; /* of KTABLE_ERROR: a sentence */
    int32_t partition;          /* these three are -1 where unknown or not asked for */
    int64_t offset;
    int64_t timestamp; /* milliseconds since the epoch */
};

/* The result is a struct so that `if (ktable_get(...))` does not compile: switch on its answer. */
KTABLE_MUST_CHECK struct ktable_row ktable_get(struct ktable *client, const char *table,
                                               struct ktable_bytes key, unsigned options);

/* Fills rows[i] for keys[i], in one round trip and from one view of the table. A bad row is an
 * error in its own place alone. If the call fails, every row holds that error. */
KTABLE_MUST_CHECK enum ktable_code ktable_mget(struct ktable *client, const char *table,
                                               const struct ktable_bytes *keys, size_t count,
                                               unsigned options, struct ktable_row *rows);

/* Returns false to end the scan. It must not use the handle that is scanning. */
typedef bool ktable_visitor(void *context, struct ktable_bytes key, const struct ktable_row *row);

/* Visits each row, found or bad, whose key starts with the prefix. Pages are read one by one, so a
 * row that changes meanwhile is seen as it was or as it is. */
KTABLE_MUST_CHECK enum ktable_code ktable_scan(struct ktable *client, const char *table,
                                               struct ktable_bytes prefix, unsigned options,
                                               ktable_visitor *visit, void *context);

/* The state and figures of every table and stream, as a MessagePack map. */
KTABLE_MUST_CHECK enum ktable_code ktable_status(struct ktable *client,
                                                 struct ktable_bytes *status);

/* Any method of the protocol. The params are a MessagePack array. A request that the server may
 * have received is never sent twice. */
KTABLE_MUST_CHECK enum ktable_code ktable_call(struct ktable *client, const char *method,
                                               struct ktable_bytes params,
                                               struct ktable_bytes *result);

/* A value or a status as one line of JSON with every control character escaped, for the caller to
 * free(). Null if it is neither, or if memory ran out. */
char *ktable_to_json(struct ktable_bytes value);

#ifdef __cplusplus
}
#endif

#endif
