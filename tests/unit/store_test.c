/* The store against a plain map, and against damage to its file. */
#include "base/files.h"
#include "base/memory.h"
#include "store/builder.h"
#include "store/cursor.h"
#include "store/numbers.h"
#include "store/update.h"

#include <criterion/criterion.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { KEYS = 400, PARTITIONS = 3, SMALL_SORT = 8 * KIB };

#define must(call) cr_assert(call, "%s", error.text)

static char folder[] = "/tmp/ktabled-store-XXXXXX";
static struct error error;
static struct manifest manifest;
static struct generation *generation;
static unsigned seed;

/* The plain map: each key's last record in each partition. */
static struct model {
    bool written;
    struct row row;
    char value[40];
} model[KEYS][PARTITIONS];

static int below(int limit) {
    return rand_r(&seed) % limit;
}

/* Empty, binary, either side of LMDB's limit, and long ones that differ only at the end. */
static struct slice key_of(int number) {
    static char room[2000];
    static const size_t sizes[] = {3, 21, PLAIN_KEY_MAX, PLAIN_KEY_MAX + 1, STORED_KEY_MAX, 2000};
    size_t size = number ? sizes[number % COUNT_OF(sizes)] : 0;
    memset(room, number % 2 ? 'k' : 0, sizeof room);
    if (size)
        memcpy(room + size - 2, &(uint16_t){(uint16_t)number}, 2);
    return (struct slice){room, size};
}

static struct row_change random_change() {
    static const enum row_kind kinds[] = {ROW_PRESENT, ROW_PRESENT, ROW_PRESENT, ROW_ABSENT,
                                          ROW_BAD};
    int number = below(KEYS);
    int32_t partition = below(4) ? number % PARTITIONS : below(PARTITIONS);
    struct model *last = &model[number][partition];
    int size = snprintf(last->value, sizeof last->value, "value %d", below(1000000));
    last->written = true;
    last->row = (struct row){kinds[below(COUNT_OF(kinds))],
                             {last->value, (size_t)size},
                             partition,
                             manifest.bookmarks[partition].offset++,
                             1000 + below(20)};
    return (struct row_change){
        .key = key_of(number), .row = last->row, .read_at_ms = last->row.offset};
}

static struct row expected_row(int number) {
    struct row winner = {.kind = ROW_ABSENT, .timestamp = -1};
    for (int partition = 0; partition < PARTITIONS; partition++)
        if (model[number][partition].written &&
            model[number][partition].row.timestamp >= winner.timestamp)
            winner = model[number][partition].row;
    return winner;
}

static bool is_expected(int number, const struct row *row) {
    struct row expected = expected_row(number);
    return row->kind == expected.kind &&
           (row->kind == ROW_ABSENT ||
            (slice_equal(row->value, expected.value) && row->partition == expected.partition &&
             row->offset == expected.offset && row->timestamp == expected.timestamp));
}

static void reopen() {
    generation_release(generation);
    must(generation = generation_open(folder, &error));
}

static void merge(int change_count, int64_t forget_before_ms) {
    struct builder *builder = builder_new(folder, SMALL_SORT, &error);
    must(builder);
    for (int i = 0; i < change_count; i++) {
        struct row_change change = random_change();
        must(builder_add(builder, &change, &error));
    }
    struct view_entries base = {.view = generation ? generation_view(generation, &error) : nullptr};
    struct build_plan plan = {.manifest = &manifest, .forget_before_ms = forget_before_ms};
    if (base.view)
        plan.base = entries_of_view(&base);
    must(builder_finish(builder, &plan, &error));
    view_close(base.view);
    builder_free(builder);
    reopen();
}

static void update_in_place(int change_count) {
    struct update *update = update_begin(generation, &manifest, &error);
    must(update);
    for (int i = 0; i < change_count; i++) {
        struct row_change change = random_change();
        must(update_apply(update, &change, &error));
    }
    must(update_commit(update, &error));
    if (below(4))
        generation_keep_up(generation);
}

struct page {
    struct buffer last;
    int count;
};

static bool take_seven(void *context, struct slice key, const struct row *row) {
    struct page *page = context;
    page->last.size = 0;
    buffer_append_slice(&page->last, key);
    return ++page->count % 7 != 0;
}

static int count_by_pages(struct view *view, struct slice prefix) {
    struct page page = {};
    struct buffer after = {};
    for (int before = -1; page.count > before;) {
        before = page.count;
        after.size = 0;
        buffer_append_slice(&after, buffer_slice(&page.last));
        struct scan scan = {prefix, .after = before ? buffer_slice(&after) : (struct slice){}};
        must(view_scan(view, scan, take_seven, &page, &error));
    }
    buffer_free(&after);
    buffer_free(&page.last);
    return page.count;
}

static void assert_equal_to_the_map() {
    struct view *view = generation_view(generation, &error);
    must(view);
    int rows = 0;
    int bad_rows = 0;
    int rows_under_k = 0;
    for (int number = 0; number < KEYS; number++) {
        struct row row;
        must(view_get(view, key_of(number), &row, &error));
        cr_assert(is_expected(number, &row), "key %d", number);
        rows += row.kind != ROW_ABSENT;
        bad_rows += row.kind == ROW_BAD;
        rows_under_k += row.kind != ROW_ABSENT && number % 2;
    }
    const struct manifest *stored = view_manifest(view);
    cr_assert_eq(stored->tally.rows, rows);
    cr_assert_eq(stored->tally.bad_rows, bad_rows);
    for (int partition = 0; partition < PARTITIONS; partition++)
        cr_assert_eq(stored->bookmarks[partition].offset, manifest.bookmarks[partition].offset);
    cr_assert_eq(count_by_pages(view, SLICE("")), rows);
    cr_assert_eq(count_by_pages(view, SLICE("k")), rows_under_k);
    view_close(view);
}

static void set_up() {
    cr_assert(mkdtemp(folder));
    manifest_copy(&manifest, &(struct manifest){"topic", "cluster/id", .signature = "formats"});
    manifest_widen(&manifest, PARTITIONS);
}

static void tear_down() {
    generation_release(generation);
    manifest_clear(&manifest);
    folder_remove(folder, &error);
}

TestSuite(store, .init = set_up, .fini = tear_down);

Test(store, equals_a_plain_map_through_merges_updates_and_reopenings) {
    merge(0, 0);
    for (unsigned step = 1; step <= 120; step++) {
        seed = step;
        int action = below(6);
        if (action == 0)
            merge(below(1500), 0);
        else if (action == 1)
            reopen();
        else if (action == 2)
            must(generation_check(generation, nullptr, &error));
        else
            update_in_place(below(60));
        assert_equal_to_the_map();
    }
}

Test(store, an_aborted_update_and_an_unfinished_build_leave_no_trace) {
    merge(500, 0);
    struct row_change change = {.key = key_of(1),
                                .row = {ROW_PRESENT, SLICE("new"), 1, 9999, 9999}};
    struct manifest scratch = {};
    manifest_copy(&scratch, &manifest);
    struct update *update = update_begin(generation, &scratch, &error);
    must(update_apply(update, &change, &error));
    update_abort(update);
    manifest_clear(&scratch);
    struct builder *builder = builder_new(folder, SMALL_SORT, &error);
    must(builder_add(builder, &change, &error));
    builder_free(builder);
    reopen();
    assert_equal_to_the_map();
}

Test(store, a_view_outlives_its_generation_unchanged) {
    merge(500, 0);
    struct view *view = generation_view(generation, &error);
    int rows = count_by_pages(view, SLICE(""));
    update_in_place(500);
    merge(500, 0);
    cr_assert_eq(count_by_pages(view, SLICE("")), rows);
    view_close(view);
}

Test(store, a_view_keeps_its_rows_while_the_shortcuts_move_on) {
    merge(2000, 0);
    must(generation_check(generation, nullptr, &error));
    for (int commit = 0; commit < 20; commit++) {
        manifest_widen(&manifest, PARTITIONS + 10 * commit); /* until its page splits */
        update_in_place(0);
        assert_equal_to_the_map();
    }

    struct view *earlier = generation_view(generation, &error);
    static struct model model_then[KEYS][PARTITIONS];
    memcpy(model_then, model, sizeof model);
    update_in_place(2000);
    assert_equal_to_the_map();
    must(generation_check(generation, nullptr, &error));
    assert_equal_to_the_map();

    memcpy(model, model_then, sizeof model);
    for (int number = 0; number < KEYS; number++) {
        struct row row;
        must(view_get(earlier, key_of(number), &row, &error));
        cr_assert(is_expected(number, &row), "key %d", number);
    }
    view_close(earlier);
}

static int64_t entries_worth_keeping(int64_t forget_before_ms) {
    int64_t count = 0;
    for (int number = 0; number < KEYS; number++) {
        bool kept = false;
        for (const struct model *last = model[number]; last < model[number] + PARTITIONS; last++)
            kept |= last->written &&
                    (last->row.kind != ROW_ABSENT || last->row.offset >= forget_before_ms);
        count += kept;
    }
    return count;
}

Test(store, old_deletes_are_forgotten_unless_they_hide_a_row) {
    merge(2000, 0);
    cr_assert_lt(entries_worth_keeping(500), manifest.tally.entries);
    struct buffer place = {};
    struct update *update = update_begin(generation, &manifest, &error);
    must(update_forget_deletes(update, 500, &place, &error) && update_commit(update, &error));
    cr_assert_eq(place.size, 0);
    buffer_free(&place);
    cr_assert_eq(manifest.tally.entries, entries_worth_keeping(500));
    must(generation_check(generation, nullptr, &error));

    merge(0, 2000);
    cr_assert_eq(manifest.tally.entries, entries_worth_keeping(2000));
    assert_equal_to_the_map();
}

static char *data_file() {
    generation_release(generation);
    generation = nullptr;
    return text_of("%s/000001/data.mdb", folder);
}

/* Returns whether damage was reported. Whatever is answered must be right. */
static bool notices_damage(bool before_the_check) {
    struct generation *damaged = generation_open(folder, &error);
    bool noticed = !damaged || (!before_the_check && !generation_check(damaged, nullptr, &error));
    struct view *view = noticed ? nullptr : generation_view(damaged, &error);
    for (int number = 0; view && !noticed && number < KEYS; number++) {
        struct row row;
        view_expect(view, (struct slice[]){key_of(number)}, 1);
        noticed = !view_get(view, key_of(number), &row, &error);
        cr_assert(noticed || is_expected(number, &row), "key %d, seed %u", number, seed);
    }
    cr_assert(!noticed || error.code == ERROR_DAMAGED, "%s", error.text);
    view_close(view);
    generation_release(damaged);
    return noticed;
}

Test(store, a_flipped_bit_never_gives_a_wrong_row) {
    merge(2000, 0);
    char *path = data_file();
    struct buffer sound = {};
    must(file_read(path, 64 * MIB, &sound, &error));
    int file = open(path, O_WRONLY);
    int noticed = 0;
    for (unsigned trial = 1; trial <= 3000; trial++) {
        seed = trial;
        /* Half of the flips are near a page's start, where LMDB keeps its structure. */
        int at = below((int)sound.size);
        at = trial % 2 ? at : at / 4096 * 4096 + below(trial % 4 ? 32 : 160);
        cr_assert_eq(pwrite(file, &(char){(char)(sound.data[at] ^ 1 << below(8))}, 1, at), 1);
        seed = trial;
        noticed += notices_damage(true) | notices_damage(false);
        cr_assert_eq(pwrite(file, &sound.data[at], 1, at), 1);
    }
    cr_assert_gt(noticed, 1000);
    close(file);
    buffer_free(&sound);
    free(path);
}

Test(store, a_truncated_file_is_damage_and_no_crash) {
    merge(2000, 0);
    int64_t size = generation_file_bytes(generation);
    char *path = data_file();
    for (size -= 4096; size >= 0; size -= size > 9000 ? 9000 : 512) {
        cr_assert_eq(truncate(path, size), 0);
        cr_assert(notices_damage(false));
    }
    cr_assert_eq(truncate(path, 0), 0);
    cr_assert(notices_damage(true));
    free(path);
}

Test(store, a_newer_format_is_refused_by_name_and_left_alone) {
    merge(100, 0);
    char *path = data_file();
    char *generation_folder = text_of("%s/000001", folder);
    struct tree *tree = tree_open(generation_folder, TREE_LIVE, 0, &error);
    struct cursor *cursor = cursor_open(tree, true, &error);
    struct buffer bytes = {};
    put_number(&bytes, 0, CHECKSUM_SIZE);
    put_number(&bytes, STORE_FORMAT_VERSION + 1, 4);
    must(cursor_put(cursor, entry_seal(MANIFEST_KEY, &bytes), &error) &&
         cursor_commit(cursor, &error));
    tree_close(tree);

    struct buffer after = {};
    bytes.size = 0;
    must(file_read(path, 64 * MIB, &bytes, &error));
    cr_assert_null(generation_open(folder, &error));
    cr_assert_eq(error.code, ERROR_UNSUPPORTED);
    cr_assert(strstr(error.text, "format version 2"), "%s", error.text);
    must(file_read(path, 64 * MIB, &after, &error));
    cr_assert(slice_equal(buffer_slice(&bytes), buffer_slice(&after)));
    buffer_free(&after);
    buffer_free(&bytes);
    free(generation_folder);
    free(path);
}
