#include "store/entry.h"

#include "store/numbers.h"

#include <openssl/sha.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

enum { VERSION_HEAD_SIZE = 1 + 4 + 8 + 8 };

static_assert(1 + PLAIN_KEY_MAX + SHA256_DIGEST_LENGTH == STORED_KEY_MAX,
              "only a long key's stored form has the greatest size");

struct slice stored_key_make(struct stored_key *room, enum key_space space, struct slice key) {
    room->room[0] = (char)space;
    if (key.size <= PLAIN_KEY_MAX) {
        if (key.size)
            memcpy(room->room + 1, key.data, key.size);
        return (struct slice){room->room, 1 + key.size};
    }
    memcpy(room->room + 1, key.data, PLAIN_KEY_MAX);
    SHA256((const uint8_t *)key.data, key.size, (uint8_t *)room->room + 1 + PLAIN_KEY_MAX);
    return (struct slice){room->room, STORED_KEY_MAX};
}

uint64_t stored_key_hash(struct slice stored_key) {
    return XXH3_64bits(stored_key.data, stored_key.size);
}

static bool has_long_key(struct entry entry) {
    return entry.key.size == STORED_KEY_MAX;
}

static struct slice body_of(struct entry entry) {
    take_bytes(&entry.bytes, CHECKSUM_SIZE);
    return entry.bytes;
}

static uint32_t computed_checksum(struct entry entry) {
    struct slice body = body_of(entry);
    return (uint32_t)(stored_key_hash(entry.key) ^ XXH3_64bits(body.data, body.size));
}

static uint32_t stored_checksum(struct entry entry) {
    return (uint32_t)take_number(&entry.bytes, CHECKSUM_SIZE);
}

struct entry entry_seal(struct slice stored_key, struct buffer *bytes) {
    struct entry entry = {stored_key, buffer_slice(bytes)};
    uint32_t checksum = htole32(computed_checksum(entry));
    memcpy(bytes->data, &checksum, CHECKSUM_SIZE);
    return entry;
}

bool entry_intact(struct entry entry) {
    return entry.key.size > 0 && entry.key.size <= STORED_KEY_MAX &&
           entry.bytes.size > CHECKSUM_SIZE && stored_checksum(entry) == computed_checksum(entry);
}

bool entry_well_formed(struct entry entry) {
    if (!entry_intact(entry) || (uint8_t)entry.key.data[0] >= SPACE_MANIFEST ||
        (has_long_key(entry) && !holds_sized(body_of(entry), 0)))
        return false;
    struct stored_key room;
    if (!slice_equal(entry.key, stored_key_make(&room, entry_space(entry), entry_user_key(entry))))
        return false;
    struct slice rest = entry_versions(entry);
    struct row row;
    do {
        if (!holds_sized(rest, VERSION_HEAD_SIZE) || (uint8_t)rest.data[0] > ROW_BAD)
            return false;
    } while (version_next(&rest, &row) && rest.size > 0);
    return true;
}

struct slice entry_user_key(struct entry entry) {
    struct slice body = body_of(entry);
    return has_long_key(entry) ? take_sized(&body)
                               : (struct slice){entry.key.data + 1, entry.key.size - 1};
}

struct slice entry_versions(struct entry entry) {
    struct slice body = body_of(entry);
    if (has_long_key(entry))
        take_sized(&body);
    return body;
}

bool version_next(struct slice *rest, struct row *row) {
    if (rest->size == 0)
        return false;
    row->kind = (enum row_kind)take_number(rest, 1);
    row->partition = (int32_t)take_number(rest, 4);
    row->offset = take_number(rest, 8);
    row->timestamp = take_number(rest, 8);
    row->value = take_sized(rest);
    return true;
}

struct row entry_row(struct entry entry) {
    struct slice versions = entry_versions(entry);
    struct row winner = {};
    version_next(&versions, &winner);
    return winner;
}

static void put_head(struct buffer *bytes, struct slice user_key) {
    bytes->size = 0;
    put_number(bytes, 0, CHECKSUM_SIZE);
    if (user_key.size > PLAIN_KEY_MAX)
        put_sized(bytes, user_key);
}

static void put_version(struct buffer *bytes, const struct row *row) {
    put_number(bytes, row->kind, 1);
    put_number(bytes, row->partition, 4);
    put_number(bytes, row->offset, 8);
    put_number(bytes, row->timestamp, 8);
    put_sized(bytes, row->value);
}

struct entry entry_of_change(const struct row_change *change, struct stored_key *room,
                             struct buffer *bytes) {
    put_head(bytes, change->key);
    struct row row = change->row;
    uint64_t read_at = htole64((uint64_t)change->read_at_ms);
    if (row.kind == ROW_ABSENT)
        row.value = (struct slice){(const char *)&read_at, DELETE_VALUE_SIZE};
    put_version(bytes, &row);
    enum key_space space = change->unreadable_key ? SPACE_UNREADABLE : SPACE_ROWS;
    return entry_seal(stored_key_make(room, space, change->key), bytes);
}

bool row_outranks(const struct row *a, const struct row *b) {
    return a->timestamp != b->timestamp ? a->timestamp > b->timestamp : a->partition > b->partition;
}

/* The next version that no record at or past `lead` offsets later in its partition replaces. */
static bool next_surviving(struct slice *rest, struct entry rival, int lead, struct row *row) {
    while (version_next(rest, row)) {
        bool replaced = false;
        struct row other;
        for (struct slice others = entry_versions(rival); version_next(&others, &other);)
            replaced |= other.partition == row->partition && other.offset - lead >= row->offset;
        if (!replaced)
            return true;
    }
    return false;
}

struct entry entry_combine(struct entry a, struct entry b, struct buffer *bytes) {
    put_head(bytes, entry_user_key(a));
    struct slice rest_a = entry_versions(a);
    struct slice rest_b = entry_versions(b);
    struct row from_a;
    struct row from_b;
    /* The leads differ so that a record held by both survives exactly once. */
    bool has_a = next_surviving(&rest_a, b, 0, &from_a);
    bool has_b = next_surviving(&rest_b, a, 1, &from_b);
    while (has_a || has_b) {
        if (has_a && (!has_b || row_outranks(&from_a, &from_b))) {
            put_version(bytes, &from_a);
            has_a = next_surviving(&rest_a, b, 0, &from_a);
        } else {
            put_version(bytes, &from_b);
            has_b = next_surviving(&rest_b, a, 1, &from_b);
        }
    }
    return entry_seal(a.key, bytes);
}

bool entry_forgettable(struct entry entry, int64_t before_ms) {
    struct row row;
    for (struct slice rest = entry_versions(entry); version_next(&rest, &row);)
        if (row.kind != ROW_ABSENT || take_number(&row.value, DELETE_VALUE_SIZE) >= before_ms)
            return false;
    return true;
}

void tally_count(struct tally *tally, struct entry entry, int sign) {
    int64_t step = sign;
    tally->entries += step;
    tally->bytes += step * (int64_t)(entry.key.size + entry.bytes.size);
    tally->digest = (int64_t)((uint64_t)tally->digest + (uint64_t)step * stored_checksum(entry));

    struct slice others = entry_versions(entry);
    struct row row = {};
    version_next(&others, &row);
    bool present = row.kind != ROW_ABSENT;
    if (entry_space(entry) == SPACE_UNREADABLE) {
        tally->unreadable_keys += step * present;
        return;
    }
    tally->rows += step * present;
    tally->bad_rows += step * (row.kind == ROW_BAD);
    if (others.size == 0)
        return;
    while (version_next(&others, &row))
        present |= row.kind != ROW_ABSENT;
    tally->split_keys += step * present;
}
