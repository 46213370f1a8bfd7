/* Every bound on what users can bring, and on what the server holds at once. */
#pragma once

#include <stdint.h>

constexpr int64_t KIB = 1024;
constexpr int64_t MIB = 1024 * KIB;

/* Input */
constexpr int64_t LIMIT_MESSAGE_BYTES = 64 * MIB; /* a key or a value; brokers default to 1 MiB */
constexpr int LIMIT_NESTING = 1000;         /* arrays and objects within a value, as in Jackson */
constexpr int LIMIT_EXPRESSION_DEPTH = 200; /* operators and brackets within an expression */
constexpr int LIMIT_PATTERN_BYTES = 1024;   /* a `like` pattern, which multiplies the time taken */
constexpr int LIMIT_SOUGHT_DIGITS = 1024;   /* a number before `in`, likewise */
constexpr int64_t LIMIT_CONFIG_BYTES = 1 * MIB; /* the configuration file */
constexpr int LIMIT_CONFIG_ITEMS =
    1024; /* sections in it, settings in a section, and items in a list */
constexpr int LIMIT_NAME_BYTES = 200;      /* of a table or a stream; files are named after it */
constexpr int LIMIT_DURATION_DAYS = 36500; /* so that any duration fits in microseconds */
constexpr int LIMIT_STREAM_THREADS = 64;   /* each has a consumer and a producer of its own */

/* The socket. The limits that clients must know are in proto/protocol.h. */
constexpr int LIMIT_CONNECTIONS = 4096; /* or half the limit on open files, if that is less */
constexpr int64_t LIMIT_PENDING_BYTES =
    8 * MIB;                                 /* owed to one client, before its requests go unread */
constexpr int LIMIT_WAITING_REQUESTS = 1024; /* likewise, of its requests that wait */
constexpr int64_t LIMIT_CLIENT_BYTES =
    256 * MIB;                      /* held for all clients, before the largest is closed */
constexpr int LIMIT_TURN_US = 1000; /* spent on one client before the others are served */
constexpr int64_t LIMIT_FRESH_WAIT_MS = 10000; /* a `fresh` lookup's wait for the barrier */
constexpr int LIMIT_PAGE_ROWS = 1000;          /* in a page of a scan that sets no limit */
constexpr int LIMIT_PAGE_DELETES = 10000; /* deleted keys that a page passes over before it ends */
constexpr int64_t LIMIT_PAGE_BYTES = 1 * MIB; /* a page ends at the row that passes this */

/* The HTTP port */
constexpr int64_t LIMIT_HTTP_HEADER_BYTES =
    16 * KIB;                               /* a request's line and headers; none has a body */
constexpr int LIMIT_HTTP_CONNECTIONS = 128; /* past it the oldest is closed, to let probes in */
constexpr int LIMIT_HTTP_SECONDS = 10;      /* from connecting to having read the answer */

/* Snapshots and exports */
constexpr int64_t LIMIT_SNAPSHOT_ENTRY_BYTES =
    256 * MIB;                                          /* one key's rows, in all its partitions */
constexpr int64_t LIMIT_SNAPSHOT_BYTES = MIB * MIB * 4; /* all of its entries, uncompressed */
constexpr int LIMIT_SNAPSHOTS = 8;                      /* being read from one server at once */
constexpr int LIMIT_SNAPSHOT_IDLE_MS = 60000;           /* an idler reader gives way to a new one */
constexpr int LIMIT_EXPORT_COLUMNS = 4096;              /* cells in a row of delimited text */
constexpr int LIMIT_EXPORT_TITLE_LINES = 50;            /* above its header */
constexpr int64_t LIMIT_COLLECTED_BYTES = 8 * MIB; /* the values that --collect joins for one key */
constexpr int LIMIT_STALL_MS = 30000; /* a command waits this long for Kafka to go on */

/* Schemas, and Avro read with them */
constexpr int64_t LIMIT_SCHEMA_BYTES = 16 * MIB; /* a schema with all that it refers to */
constexpr int LIMIT_SCHEMA_REFERENCES =
    1000;                                   /* other schemas that one refers to, directly or not */
constexpr int LIMIT_AVRO_NAME_BYTES = 1024; /* a type's name with its namespace */
constexpr int LIMIT_AVRO_GROWTH = 256; /* times its size that a record grows, with field names */
constexpr int64_t LIMIT_AVRO_UNFOLDED = 256 * MIB; /* the most that any record grows to */
constexpr int LIMIT_DECIMAL_BYTES = 512;  /* over 1,200 digits; PostgreSQL declares up to 1,000 */
constexpr int LIMIT_DECIMAL_SCALE = 1200; /* digits after the point */

/* Working sizes */
constexpr int LIMIT_STOP_MS = 4500;       /* from a stop signal to the exit, whatever Kafka does */
constexpr int LIMIT_ERROR_TEXT = 640;     /* bytes of a sentence: two topic names and a cause */
constexpr int LIMIT_BATCH_RECORDS = 2000; /* records fetched, confirmed and processed together */
constexpr int LIMIT_EXPECTED_KEYS = 32;   /* whose rows are fetched from memory together */
constexpr int LIMIT_SHORTCUT_ENTRIES =
    100000000; /* written at random, so they must fit in memory */
constexpr int64_t LIMIT_SORT_BYTES =
    16 * MIB; /* rows sorted in memory before they go to a run on disk */
