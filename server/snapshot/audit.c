#include "snapshot/audit.h"

#include "base/utf8.h"
#include "format/stored_row.h"
#include "snapshot/inflater.h"

#include <ctype.h>
#include <inttypes.h>

/* These names go into logs and messages as they are. */
static bool is_one_word(const char *text) {
    while (isgraph((unsigned char)*text))
        text++;
    return !*text;
}

static bool is_plausible(const struct manifest *manifest) {
    for (int32_t partition = 0; partition < manifest->partition_count; partition++)
        if (manifest->bookmarks[partition].offset < 0)
            return false;
    return is_one_word(manifest->topic) && is_one_word(manifest->identity) &&
           manifest->confirmed_at_ms >= 0 && manifest->deletes_kept_ms >= 0 &&
           manifest->null_keys >= 0 && manifest->tally.bytes >= 0 &&
           manifest->tally.bytes <= LIMIT_SNAPSHOT_BYTES;
}

bool audit_manifest(struct manifest *manifest, struct entry entry, struct error *error) {
    if (!slice_equal(entry.key, MANIFEST_KEY) || !entry_intact(entry))
        return fail_damaged(error, "its manifest fails its checksum");
    if (!manifest_decode(manifest, entry, error))
        return fail_within(error, "the snapshot cannot be used");
    return is_plausible(manifest) || fail_damaged(error, "its manifest makes no sense");
}

static bool value_fits_kind(const struct row *row, enum key_space space) {
    if (row->kind == ROW_PRESENT)
        return space == SPACE_ROWS && stored_row_is_well_formed(row->value);
    return row->kind == ROW_BAD ? utf8_is_valid(row->value) : row->value.size == DELETE_VALUE_SIZE;
}

/* A version at or past its bookmark would outlast the records that replace it. */
static bool was_read(const struct row *row, const struct manifest *manifest) {
    return row->partition >= 0 && row->partition < manifest->partition_count && row->offset >= 0 &&
           row->offset < manifest->bookmarks[row->partition].offset;
}

static bool versions_are_sound(struct entry entry, const struct manifest *manifest) {
    struct row before;
    struct row row;
    int32_t count = 0;
    for (struct slice rest = entry_versions(entry); version_next(&rest, &row);
         before = row, count++)
        if (count >= manifest->partition_count || (count > 0 && !row_outranks(&before, &row)) ||
            !was_read(&row, manifest) || !value_fits_kind(&row, entry_space(entry)))
            return false;
    return true;
}

bool audit_entry(struct audit *audit, struct entry entry, struct error *error) {
    int64_t number = audit->seen.entries + 1;
    if (!entry_well_formed(entry) || !versions_are_sound(entry, audit->manifest))
        return fail_damaged(error, "entry %" PRId64 " is malformed", number);
    if (slice_compare((struct slice){audit->last_key.room, audit->last_key_size}, entry.key) >= 0)
        return fail_damaged(error, "entry %" PRId64 " is out of order", number);
    memcpy(audit->last_key.room, entry.key.data, entry.key.size);
    audit->last_key_size = entry.key.size;
    tally_count(&audit->seen, entry, 1);
    return audit->seen.bytes <= audit->manifest->tally.bytes ||
           fail_damaged(error, "it holds more than its manifest says");
}

bool audit_end(const struct audit *audit, struct error *error) {
    return memcmp(&audit->seen, &audit->manifest->tally, sizeof audit->seen) == 0 ||
           fail_damaged(error, "its entries do not add up to its manifest");
}
