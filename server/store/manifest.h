/* What a file says of itself. It is committed with the rows that it describes. */
#pragma once

#include "base/error.h"
#include "store/entry.h"

/* Raised by any change to entries, the manifest or the stored form of rows. */
constexpr int STORE_FORMAT_VERSION = 1;

#define MANIFEST_KEY SLICE("\2manifest")
constexpr int EPOCH_NONE = -1;

struct bookmark {
    int64_t offset;       /* the next to read */
    int32_t leader_epoch; /* of the record before it, or EPOCH_NONE */
};

/* Starts zeroed, and owns its strings and bookmarks. */
struct manifest {
    char *topic;
    char *identity;  /* of the cluster and the topic that the rows came from */
    char *signature; /* of the formats that made them */
    struct bookmark *bookmarks;
    int32_t partition_count;
    int64_t confirmed_at_ms; /* when the rows were last known to equal the topic */
    int64_t deletes_kept_ms; /* by the topic then; 0 if compaction was not known to remove any */
    int64_t newest_timestamp;
    int64_t null_keys;
    bool topic_was_filled; /* it has held a record with a key, whatever is left now */
    struct tally tally;
};

void manifest_clear(struct manifest *manifest);
void manifest_copy(struct manifest *to, const struct manifest *from);

/* Adds partitions, at offset 0, until there are this many. */
void manifest_widen(struct manifest *manifest, int32_t partition_count);

/* Replaces the buffer's contents, and returns an entry that points into it. */
struct entry manifest_encode(const struct manifest *manifest, struct buffer *bytes);

/* Takes an intact entry. ERROR_UNSUPPORTED for a newer format, ERROR_DAMAGED for nonsense. */
bool manifest_decode(struct manifest *manifest, struct entry entry, struct error *error);
