/* A Kafka record and a table's row, as every layer sees them. Both borrow their bytes. */
#pragma once

#include "base/bytes.h"

#include <stdint.h>

constexpr int TIMESTAMP_NONE = -1;

struct header {
    struct slice name;
    struct slice value;
};

struct record {
    const char *topic;
    int32_t partition;
    int64_t offset;
    int64_t timestamp; /* milliseconds, or TIMESTAMP_NONE */
    struct slice key;
    struct slice value;
    const struct header *headers;
    size_t header_count;
};

/* The numbers are stored, so they never change. */
enum row_kind {
    ROW_ABSENT = 0,  /* never written, or deleted */
    ROW_PRESENT = 1, /* the value is the row in its stored form */
    ROW_BAD = 2,     /* the value is a sentence that says why the row could not be read */
};

struct row {
    enum row_kind kind;
    struct slice value;
    int32_t partition;
    int64_t offset;
    int64_t timestamp;
};

/* What one record does to its table. */
struct row_change {
    /* The key could not be read: `key` is then the record's own, and the row is bad or absent. */
    bool unreadable_key;
    struct slice key; /* null if the record is to be skipped */
    struct row row;
    int64_t read_at_ms; /* a delete is kept for a while from then, whatever its timestamp says */
};
