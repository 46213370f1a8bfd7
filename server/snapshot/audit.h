/* Holds what a snapshot says to all that the store takes for granted. A digest shows only that the
 * file is as someone wrote it. Private to this folder. No I/O happens here. */
#pragma once

#include "store/manifest.h"

/* Decodes the manifest, as manifest_decode does. */
bool audit_manifest(struct manifest *manifest, struct entry entry, struct error *error);

/* Start with the manifest set and the rest zeroed. */
struct audit {
    const struct manifest *manifest;
    struct stored_key last_key;
    size_t last_key_size;
    struct tally seen;
};

bool audit_entry(struct audit *audit, struct entry entry, struct error *error);

/* After the last entry. */
bool audit_end(const struct audit *audit, struct error *error);
