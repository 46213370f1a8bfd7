/* Every bound on what users can bring, and on what the server holds at once. */
#pragma once

#define KIB 1024L
#define MIB (1024L * KIB)

/* Input */
#define LIMIT_MESSAGE_BYTES (64 * MIB) /* a key or a value; brokers default to 1 MiB */
#define LIMIT_NESTING 1000             /* arrays and objects within a value, as in Jackson */
#define LIMIT_EXPRESSION_DEPTH 200     /* operators and brackets within an expression */
#define LIMIT_PATTERN_BYTES 1024       /* a `like` pattern, which multiplies the time taken */
#define LIMIT_SOUGHT_DIGITS 1024       /* a number before `in`, likewise */
#define LIMIT_CONFIG_BYTES (1 * MIB)   /* the configuration file */
#define LIMIT_CONFIG_ITEMS 1024   /* sections in it, settings in a section, and items in a list */
#define LIMIT_NAME_BYTES 200      /* of a table or a stream; files are named after it */
#define LIMIT_DURATION_DAYS 36500 /* so that any duration fits in microseconds */
#define LIMIT_STREAM_THREADS 64   /* each has a consumer and a producer of its own */

/* The socket. The limits that clients must know are in proto/protocol.h. */
#define LIMIT_CONNECTIONS 4096         /* or half the limit on open files, if that is less */
#define LIMIT_PENDING_BYTES (8 * MIB)  /* owed to one client, before its requests go unread */
#define LIMIT_WAITING_REQUESTS 1024    /* likewise, of its requests that wait */
#define LIMIT_CLIENT_BYTES (256 * MIB) /* held for all clients, before the largest is closed */
#define LIMIT_TURN_US 1000             /* spent on one client before the others are served */
#define LIMIT_FRESH_WAIT_MS 10000L     /* a `fresh` lookup's wait for the barrier */
#define LIMIT_PAGE_ROWS 1000           /* in a page of a scan that sets no limit */
#define LIMIT_PAGE_DELETES 10000       /* deleted keys that a page passes over before it ends */
#define LIMIT_PAGE_BYTES (1 * MIB)     /* a page ends at the row that passes this */

/* The HTTP port */
#define LIMIT_HTTP_HEADER_BYTES (16 * KIB) /* a request's line and headers; none has a body */
#define LIMIT_HTTP_CONNECTIONS 128         /* past it the oldest is closed, to let probes in */
#define LIMIT_HTTP_SECONDS 10              /* from connecting to having read the answer */

/* Snapshots and exports */
#define LIMIT_SNAPSHOT_ENTRY_BYTES (256 * MIB) /* one key's rows, in all its partitions */
#define LIMIT_SNAPSHOT_BYTES (MIB * MIB * 4)   /* all of its entries, uncompressed */
#define LIMIT_SNAPSHOTS 8                      /* being read from one server at once */
#define LIMIT_SNAPSHOT_IDLE_MS 60000           /* an idler reader gives way to a new one */
#define LIMIT_EXPORT_COLUMNS 4096              /* cells in a row of delimited text */
#define LIMIT_EXPORT_TITLE_LINES 50            /* above its header */
#define LIMIT_COLLECTED_BYTES (8 * MIB)        /* the values that --collect joins for one key */
#define LIMIT_STALL_MS 30000                   /* a command waits this long for Kafka to go on */

/* Schemas, and Avro read with them */
#define LIMIT_SCHEMA_BYTES (16 * MIB)   /* a schema with all that it refers to */
#define LIMIT_SCHEMA_REFERENCES 1000    /* other schemas that one refers to, directly or not */
#define LIMIT_AVRO_NAME_BYTES 1024      /* a type's name with its namespace */
#define LIMIT_AVRO_GROWTH 256           /* times its size that a record grows, with field names */
#define LIMIT_AVRO_UNFOLDED (256 * MIB) /* the most that any record grows to */
#define LIMIT_DECIMAL_BYTES 512         /* over 1,200 digits; PostgreSQL declares up to 1,000 */
#define LIMIT_DECIMAL_SCALE 1200        /* digits after the point */

/* Working sizes */
#define LIMIT_STOP_MS 4500               /* from a stop signal to the exit, whatever Kafka does */
#define LIMIT_ERROR_TEXT 640             /* bytes of a sentence: two topic names and a cause */
#define LIMIT_BATCH_RECORDS 2000         /* records fetched, confirmed and processed together */
#define LIMIT_EXPECTED_KEYS 32           /* whose rows are fetched from memory together */
#define LIMIT_SHORTCUT_ENTRIES 100000000 /* written at random, so they must fit in memory */
#define LIMIT_FOLLOWED_KEYS 50000        /* changes that shortcuts catch up with, while rows wait */
#define LIMIT_SORT_BYTES (16 * MIB)      /* rows sorted in memory before they go to a run on disk */
