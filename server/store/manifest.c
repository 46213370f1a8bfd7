#include "store/manifest.h"

#include "base/memory.h"
#include "store/numbers.h"

#include <stdlib.h>

/* In every format, the key, the checksum and the 4-byte version after it stay as they are here.
 * That is how a newer file is told from a damaged one. */

#define STORED_NUMBERS(X)    \
    X(confirmed_at_ms)       \
    X(deletes_kept_ms)       \
    X(newest_timestamp)      \
    X(null_keys)             \
    X(topic_was_filled)      \
    X(tally.entries)         \
    X(tally.bytes)           \
    X(tally.rows)            \
    X(tally.bad_rows)        \
    X(tally.unreadable_keys) \
    X(tally.split_keys)      \
    X(tally.digest)

enum { BOOKMARK_SIZE = 8 + 4 };

void manifest_clear(struct manifest *manifest) {
    free(manifest->topic);
    free(manifest->identity);
    free(manifest->signature);
    free(manifest->bookmarks);
    memset(manifest, 0, sizeof *manifest);
}

static char *copy_of(const char *text) {
    return text ? text_of("%s", text) : nullptr;
}

void manifest_copy(struct manifest *to, const struct manifest *from) {
    manifest_clear(to);
    *to = *from;
    to->topic = copy_of(from->topic);
    to->identity = copy_of(from->identity);
    to->signature = copy_of(from->signature);
    to->bookmarks = allocate((size_t)from->partition_count, sizeof *to->bookmarks);
    for (int32_t partition = 0; partition < from->partition_count; partition++)
        to->bookmarks[partition] = from->bookmarks[partition];
}

void manifest_widen(struct manifest *manifest, int32_t partition_count) {
    if (partition_count <= manifest->partition_count)
        return;
    manifest->bookmarks =
        reallocate(manifest->bookmarks, (size_t)partition_count, sizeof *manifest->bookmarks);
    while (manifest->partition_count < partition_count)
        manifest->bookmarks[manifest->partition_count++] = (struct bookmark){0, EPOCH_NONE};
}

struct entry manifest_encode(const struct manifest *manifest, struct buffer *bytes) {
    bytes->size = 0;
    put_number(bytes, 0, CHECKSUM_SIZE);
    put_number(bytes, STORE_FORMAT_VERSION, 4);
#define PUT(field) put_number(bytes, manifest->field, 8);
    STORED_NUMBERS(PUT)
    put_sized(bytes, slice_of(manifest->topic));
    put_sized(bytes, slice_of(manifest->identity));
    put_sized(bytes, slice_of(manifest->signature));
    for (int32_t partition = 0; partition < manifest->partition_count; partition++) {
        put_number(bytes, manifest->bookmarks[partition].offset, 8);
        put_number(bytes, manifest->bookmarks[partition].leader_epoch, 4);
    }
    return entry_seal(MANIFEST_KEY, bytes);
}

static bool take_text(struct slice *rest, char **text) {
    if (!holds_sized(*rest, 0))
        return false;
    struct slice taken = take_sized(rest);
    *text = text_of("%.*s", SLICE_ARGS(taken));
    return true;
}

static bool take_fields(struct slice *rest, struct manifest *manifest) {
#define TAKE(field)     \
    if (rest->size < 8) \
        return false;   \
    manifest->field = take_number(rest, 8);
    STORED_NUMBERS(TAKE)
    if (!take_text(rest, &manifest->topic) || !take_text(rest, &manifest->identity) ||
        !take_text(rest, &manifest->signature))
        return false;
    manifest_widen(manifest, (int32_t)(rest->size / BOOKMARK_SIZE));
    for (int32_t partition = 0; partition < manifest->partition_count; partition++) {
        manifest->bookmarks[partition].offset = take_number(rest, 8);
        manifest->bookmarks[partition].leader_epoch = (int32_t)take_number(rest, 4);
    }
    return rest->size == 0;
}

bool manifest_decode(struct manifest *manifest, struct entry entry, struct error *error) {
    manifest_clear(manifest);
    struct slice rest = entry.bytes;
    take_bytes(&rest, CHECKSUM_SIZE);
    int64_t version = rest.size < 4 ? 0 : take_number(&rest, 4);
    if (version > STORE_FORMAT_VERSION)
        return fail(error, ERROR_UNSUPPORTED,
                    "it has format version %lld, and this ktabled reads up to version %d",
                    (long long)version, STORE_FORMAT_VERSION);
    if (version == STORE_FORMAT_VERSION && take_fields(&rest, manifest))
        return true;
    manifest_clear(manifest);
    return fail(error, ERROR_DAMAGED, "its manifest cannot be read");
}
