/* Snapshots read back as written, and none that is damaged or forged is taken for whole. */
#include "job.h"
#include "memory_file.h"
#include "snapshot/encoder.h"
#include "snapshot/snapshot.h"
#include "store/numbers.h"

#include <stdio.h>
#include <zstd.h>

enum { MOST_ENTRIES = 30000, OFFSETS = 100 };

static struct error error;
static struct manifest manifest;
static struct entry entries[MOST_ENTRIES + 1];
static size_t entry_count;
static struct buffer file;

static struct slice copy_of(struct slice bytes) {
    return (struct slice){memcpy(allocate(bytes.size, 1), bytes.data, bytes.size), bytes.size};
}

static void add_entry(struct entry entry) {
    entries[entry_count++] = (struct entry){copy_of(entry.key), copy_of(entry.bytes)};
    tally_count(&manifest.tally, entry, 1);
}

static void add(struct slice key, struct row row) {
    struct stored_key room;
    struct buffer bytes = {};
    add_entry(entry_of_change(&(struct row_change){.key = key, .row = row}, &room, &bytes));
    buffer_free(&bytes);
}

static struct row present(struct slice value) {
    return (struct row){ROW_PRESENT, value, .partition = 1, .offset = 7, .timestamp = 1000};
}

static void start_afresh() {
    while (entry_count > 0) {
        struct entry *entry = &entries[--entry_count];
        free((void *)entry->key.data);
        free((void *)entry->bytes.data);
        *entry = (struct entry){};
    }
    buffer_free(&file);
    manifest_clear(&manifest);
    manifest = (struct manifest){text_of("list"), text_of("cluster/id"), text_of("formats"),
                                 .confirmed_at_ms = 1234};
    manifest_widen(&manifest, 2);
    manifest.bookmarks[0].offset = manifest.bookmarks[1].offset = OFFSETS;
}

TestSuite(snapshot, .init = start_afresh);

static bool next_entry(void *context, struct entry *entry, struct error *unused) {
    *entry = entries[(*(size_t *)context)++];
    return true;
}

static bool append(void *context, struct slice bytes, int64_t count, struct error *unused) {
    buffer_append_slice(&file, bytes);
    return true;
}

static struct slice encode() {
    size_t given = 0;
    file.size = 0;
    cr_assert(snapshot_encode(&manifest, (struct entry_source){next_entry, &given, 0},
                              (struct snapshot_sink){append, nullptr}, &error));
    return buffer_slice(&file);
}

/* The error, or nothing if it gave exactly the entries and the manifest above. */
static const char *read_back(struct slice bytes) {
    int descriptor = memory_file(bytes);
    struct snapshot *snapshot = snapshot_open(descriptor, SLICE(""), &error);
    struct entry_source source = snapshot ? snapshot_entries(snapshot) : (struct entry_source){};
    bool whole = false;
    bool same = snapshot && snapshot_manifest(snapshot)->confirmed_at_ms == 1234;
    struct entry entry;
    for (size_t i = 0; snapshot && !whole && source.next(source.context, &entry, &error); i++) {
        same &=
            slice_equal(entry.key, entries[i].key) && slice_equal(entry.bytes, entries[i].bytes);
        whole = !entry.key.data;
    }
    snapshot_close(snapshot);
    close(descriptor);
    cr_assert(!whole || same);
    return whole ? "" : error.text;
}

static void add_one_of_each_kind() {
    char long_key[2000];
    memset(long_key, 'z', sizeof long_key);
    add(SLICE(""), present(SLICE("\x80")));
    add(SLICE("\0\xff"), present(SLICE("\xc1\xc7\4\1"
                                       "1.50")));
    add(SLICE("bad"), (struct row){ROW_BAD, .value = SLICE("it is not JSON")});
    add(SLICE("deleted"), (struct row){.kind = ROW_ABSENT});
    add((struct slice){long_key, sizeof long_key}, present(SLICE("\x81\xa1k\x92\1\xa2hi")));
}

static void add_many() {
    for (int i = 0; i < MOST_ENTRIES - 1; i++) {
        char key[200];
        add((struct slice){key, (size_t)snprintf(key, sizeof key, "%0*d", 150, i)},
            present(SLICE("\1")));
    }
}

Test(snapshot, no_entries_and_every_kind_read_back) {
    assert_is(read_back(encode()), "");
    add_one_of_each_kind();
    assert_is(read_back(encode()), "");
}

Test(snapshot, entries_may_span_blocks_or_outgrow_them) {
    add_many();
    struct buffer huge = {};
    buffer_append_slice(&huge, SLICE("\xdb\0\x50\0\0"));
    memset(buffer_reserve(&huge, 5 * MIB), 'x', 5 * MIB);
    huge.size += 5 * MIB;
    add(SLICE("huge"), present(buffer_slice(&huge)));
    buffer_free(&huge);
    assert_is(read_back(encode()), "");
}

Test(snapshot, may_be_closed_half_read) {
    add_many();
    struct snapshot *snapshot = snapshot_open(memory_file(encode()), SLICE(""), &error);
    struct entry first;
    cr_assert(snapshot_entries(snapshot).next(snapshot, &first, &error));
    cr_assert(slice_equal(first.key, entries[0].key));
    snapshot_close(snapshot);
}

Test(snapshot, every_cut_and_every_flipped_bit_is_refused) {
    add_one_of_each_kind();
    struct slice intact = encode();
    for (size_t size = 4; size < intact.size; size++)
        assert_is(read_back((struct slice){intact.data, size}), "the snapshot is cut off");
    for (size_t bit = 0; bit < 8 * intact.size; bit++) {
        ((uint8_t *)file.data)[bit / 8] ^= 1U << bit % 8;
        cr_assert(*read_back(intact), "bit %zu", bit);
        cr_assert_eq(error.code, ERROR_DAMAGED, "bit %zu: %s", bit, error.text);
        ((uint8_t *)file.data)[bit / 8] ^= 1U << bit % 8;
    }
    buffer_append_byte(&file, 0);
    assert_holds(read_back(buffer_slice(&file)), "other bytes follow its end");
    assert_holds(read_back(SLICE("")), "it is empty");
    assert_holds(read_back(SLICE("key,hashes\n")), "not a snapshot");
}

Test(snapshot, a_malformed_row_is_refused_whatever_the_digest_says) {
    const struct row rows[] = {
        present(SLICE("")),
        present(SLICE("\x92\1")),   /* an item is missing */
        present(SLICE("\1\1")),     /* two values */
        present(SLICE("\x81\1\1")), /* a name that is not text */
        present(SLICE("\xa1\xff")), /* not UTF-8 */
        present(SLICE("\xc1\xc7\3\1"
                      "1,}")), /* digits that are no number */
        present(SLICE("\xc7\3\1"
                      "1.5")), /* digits without their mark */
        {ROW_PRESENT, SLICE("\1"), .partition = 2},
        {ROW_PRESENT, SLICE("\1"), .partition = -1},
        {ROW_PRESENT, SLICE("\1"), .offset = OFFSETS},
        {ROW_BAD + 1, .value = SLICE("")},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        start_afresh();
        add(SLICE("key"), rows[i]);
        cr_assert_str_eq(read_back(encode()), "the snapshot is damaged: entry 1 is malformed",
                         "row %zu", i);
    }
}

Test(snapshot, keys_must_rise_and_add_up_to_the_manifest) {
    add(SLICE("a"), present(SLICE("\1")));
    manifest.tally.rows++;
    assert_holds(read_back(encode()), "do not add up");
    add(SLICE("a"), present(SLICE("\2")));
    assert_holds(read_back(encode()), "entry 2 is out of order");
    manifest.topic[0] = '\033';
    assert_holds(read_back(encode()), "its manifest makes no sense");
}

Test(snapshot, a_newer_format_is_refused_by_name) {
    struct buffer body = {};
    manifest_encode(&manifest, &body);
    body.data[CHECKSUM_SIZE] = STORE_FORMAT_VERSION + 1;
    buffer_append_slice(&file, SLICE("ktabled snapshot"));
    put_sized(&file, MANIFEST_KEY);
    put_sized(&file, entry_seal(MANIFEST_KEY, &body).bytes);
    buffer_free(&body);
    char packed[1000];
    size_t size = ZSTD_compress(packed, sizeof packed, file.data, file.size, 1);
    assert_holds(read_back((struct slice){packed, size}), "this ktabled reads up to version");
    cr_assert_eq(error.code, ERROR_UNSUPPORTED);
}

Test(snapshot, a_forged_row_that_is_accepted_can_be_written_as_json) {
    static const char genuine[] = "\xc1\x82\xa1k\x93\1\xa2hi\xc0\xa1n\xc7\3\1"
                                  "1.5";
    unsigned seed = 1;
    size_t accepted = 0;
    for (int round = 0; round < 20000; round++) {
        char forged[sizeof genuine - 1];
        memcpy(forged, genuine, sizeof forged);
        for (int changes = 1 + round % 3; changes > 0; changes--)
            forged[(size_t)rand_r(&seed) % sizeof forged] = (char)rand_r(&seed);
        struct slice row = {forged, sizeof forged};
        if (!stored_row_is_well_formed(row))
            continue;
        accepted++;
        file.size = 0;
        cr_assert(stored_row_to_json(row, &file), "round %d", round);
        table("");
        decode(SLICE("key"), buffer_slice(&file));
        cr_assert_eq(job.change.row.kind, ROW_PRESENT, "%.*s", (int)file.size, file.data);
    }
    cr_assert(accepted > 100);
}
