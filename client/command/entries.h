/* Steps through the tables or the streams of a status. */
#pragma once

#include "proto/reader.h"

struct entries {
    struct wire_reader rest;
    size_t left;
    struct ktable_bytes name; /* of the current one */
    struct wire_reader fields;
};

/* The kind is "tables" or "streams". */
static inline struct entries entries_of(struct ktable_bytes status, const char *kind) {
    struct entries entries = {.rest = wire_field(wire_reader_of(status), kind)};
    wire_read_count(&entries.rest, WIRE_MAP, &entries.left);
    return entries;
}

static inline bool entries_next(struct entries *entries) {
    struct ktable_bytes fields;
    if (!entries->left || !wire_read_bytes(&entries->rest, &entries->name) ||
        !wire_read_value(&entries->rest, &fields))
        return false;
    entries->left--;
    entries->fields = wire_reader_of(fields);
    return true;
}
