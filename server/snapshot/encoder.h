/* Writes a table's manifest and entries as a snapshot. For one thread. */
#pragma once

#include "store/builder.h"

struct snapshot_sink {
    /* Takes the next bytes, which cover this many entries in all. False abandons the snapshot. */
    bool (*write)(void *context, struct slice bytes, int64_t entries, struct error *error);
    void *context;
};

bool snapshot_encode(const struct manifest *manifest, struct entry_source entries,
                     struct snapshot_sink sink, struct error *error);
