/* The bytes stored for one key: its last record in each partition that has held it, deletes
 * included, so that the order in which partitions are read does not matter.
 *
 *   key    space (1 byte), then the key; past 478 bytes, those 478 and the key's SHA-256
 *   bytes  checksum (4), for a long key its size (4) and itself, then versions, the winner first
 *   version  kind (1), partition (4), offset (8), timestamp (8), size (4), value
 *
 * The value of a delete is the time at which it was read (8).
 *
 * Numbers are little-endian, so entries can move between machines. No I/O happens here. */
#pragma once

#include "value/record.h"

enum key_space {
    SPACE_UNREADABLE = 0, /* records whose keys the table's format could not read */
    SPACE_ROWS = 1,
    SPACE_MANIFEST = 2, /* one entry, the last of all */
};

enum {
    STORED_KEY_MAX = 511, /* LMDB's limit */
    PLAIN_KEY_MAX = 478,  /* what is left beside the space and a digest */
    CHECKSUM_SIZE = 4,
    DELETE_VALUE_SIZE = 8,
};

struct entry {
    struct slice key;
    struct slice bytes;
};

struct stored_key {
    char room[STORED_KEY_MAX];
};

/* The result points into room. */
struct slice stored_key_make(struct stored_key *room, enum key_space space, struct slice key);
uint64_t stored_key_hash(struct slice stored_key);

static inline enum key_space entry_space(struct entry entry) {
    return (enum key_space)entry.key.data[0];
}

/* Fills in the checksum at the start of the buffer, which holds an entry's bytes. */
struct entry entry_seal(struct slice stored_key, struct buffer *bytes);

/* Whether the checksum matches. The calls below take only entries for which it does. */
bool entry_intact(struct entry entry);

/* Whether bytes from outside, whose checksum proves nothing, are laid out as above. */
bool entry_well_formed(struct entry entry);

/* Each replaces the buffer's contents, and returns an entry that points into it. */
struct entry entry_of_change(const struct row_change *change, struct stored_key *room,
                             struct buffer *bytes);
struct entry entry_combine(struct entry a, struct entry b, struct buffer *bytes);

/* The key as users know it. */
struct slice entry_user_key(struct entry entry);

/* The versions, the winner first: `for (rest = entry_versions(e); version_next(&rest, &row);)` */
struct slice entry_versions(struct entry entry);
bool version_next(struct slice *rest, struct row *row);

struct row entry_row(struct entry entry);

/* Whether a wins over b, a version from another partition. */
bool row_outranks(const struct row *a, const struct row *b);

/* Whether it holds nothing but deletes read before the given time. */
bool entry_forgettable(struct entry entry, int64_t before_ms);

/* What a set of entries adds up to, in any order. */
struct tally {
    int64_t entries;
    int64_t bytes;
    int64_t rows;
    int64_t bad_rows;
    int64_t unreadable_keys;
    int64_t split_keys;
    int64_t digest; /* the sum of the checksums */
};

/* The sign is 1 to add the entry and -1 to take it away. */
void tally_count(struct tally *tally, struct entry entry, int sign);
