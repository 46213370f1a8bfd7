/* The keys that prune means to delete, in nine bytes each. Two keys with one 64-bit hash share a
 * fate, so one whose namesake must stay is spared. Private to this folder. */
#pragma once

#include "base/bytes.h"

#include <stdint.h>

enum fate {
    FATE_DOOMED,
    FATE_SENT, /* its tombstone is in the open transaction */
    FATE_DELETED,
    FATE_SPARED, /* a row for it has been written since */
};

/* Starts zeroed. */
struct doomed {
    struct buffer hashes;
    size_t count;
    uint8_t *fates; /* by the keys' numbers, once sealed */
};

void doomed_add(struct doomed *doomed, struct slice key);
void doomed_seal(struct doomed *doomed);
void doomed_free(struct doomed *doomed);

/* False if the key is not one of them. */
bool doomed_find(const struct doomed *doomed, struct slice key, size_t *number);
