/* Shortcuts against LMDB's own search, while rows are written, removed and checked. */
#include "base/files.h"
#include "base/thread.h"
#include "store/builder.h"
#include "store/internal.h"
#include "store/update.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>

enum { FIRST_KEYS = 2000, KEYS = 2400, OLD_VIEWS = 3 };

#define must(call) cr_assert(call, "%s", error.text)

static char folder[] = "/tmp/ktabled-shortcuts-XXXXXX";
static thread_local struct error error;
static struct manifest manifest;
static struct generation *generation;
static unsigned seed = 1;

static int below(int limit) {
    return rand_r(&seed) % limit;
}

/* In order of their numbers, but with the later ones in between the first. */
static struct slice key_of(int number) {
    static thread_local char room[16];
    int place = number < FIRST_KEYS ? 2 * number : 2 * (number - FIRST_KEYS) * 5 + 1;
    return (struct slice){room, (size_t)snprintf(room, sizeof room, "%08d", place)};
}

/* Now and then too large for a shortcut, or for a page. */
static struct row_change change_of(int number, enum row_kind kind) {
    static const char filler[9000];
    struct slice value = {filler, (size_t)(below(100) ? below(200) : below(sizeof filler))};
    return (struct row_change){.key = key_of(number),
                               .row = {kind, value, .offset = manifest.bookmarks[0].offset++}};
}

static void set_up() {
    cr_assert(mkdtemp(folder));
    manifest_copy(&manifest, &(struct manifest){"topic", "cluster/id", .signature = "formats"});
    manifest_widen(&manifest, 1);
    struct builder *builder = builder_new(folder, MIB, &error);
    for (int number = 0; number < FIRST_KEYS; number++) {
        struct row_change change = change_of(number, ROW_PRESENT);
        must(builder_add(builder, &change, &error));
    }
    must(builder_finish(builder, &(struct build_plan){.manifest = &manifest}, &error));
    builder_free(builder);
    must(generation = generation_open(folder, &error));
    must(generation_check(generation, nullptr, &error));
}

static void tear_down() {
    generation_release(generation);
    manifest_clear(&manifest);
    folder_remove(folder, &error);
}

TestSuite(shortcuts, .init = set_up, .fini = tear_down);

/* Scattered writes, or a run of deletes that are then forgotten, which makes pages merge. */
static void update_at_random() {
    struct update *update = update_begin(generation, &manifest, &error);
    must(update);
    bool deletes = below(8) == 0;
    for (int i = 0, first = below(KEYS), count = below(40); i < count; i++) {
        struct row_change change = deletes ? change_of((first + i) % KEYS, ROW_ABSENT)
                                           : change_of(below(KEYS), ROW_PRESENT);
        must(update_apply(update, &change, &error));
    }
    struct buffer place = {};
    must(below(8) || update_forget_deletes(update, INT64_MAX, &place, &error));
    buffer_free(&place);
    must(update_commit(update, &error));
}

struct comparison {
    int entries;
    int reached;   /* by a shortcut */
    int elsewhere; /* reached with the right bytes, but in another commit's page */
    int wrong;
};

static struct comparison compare_with_search(struct view *view) {
    struct comparison seen = {};
    for (int number = 0; number < KEYS; number++) {
        struct stored_key room;
        struct slice key = stored_key_make(&room, SPACE_ROWS, key_of(number));
        struct entry sought;
        struct entry reached;
        seen.wrong += !cursor_find(view->cursor, key, &sought, &error);
        seen.entries += sought.key.data != nullptr;
        if (!view->shortcuts || !shortcuts_find(view->shortcuts, view->manifest_commit_id,
                                                stored_key_hash(key), key, &reached))
            continue;
        seen.reached++;
        seen.elsewhere += reached.key.data != sought.key.data;
        seen.wrong += !slice_equal(reached.bytes, sought.bytes);
    }
    return seen;
}

static void assert_up_to_date() {
    struct view *view = generation_view(generation, &error);
    struct comparison seen = compare_with_search(view);
    cr_assert_eq(seen.wrong + seen.elsewhere, 0);
    cr_assert_gt(seen.reached, seen.entries * 0.85);
    view_close(view);
}

Test(shortcuts, follow_every_entry_that_moves) {
    for (int step = 0; step < 150; step++) {
        for (int commits = 1 + below(3); commits--;)
            update_at_random();
        generation_keep_up(generation);
        assert_up_to_date();
    }
}

Test(shortcuts, give_a_view_of_any_age_its_own_rows) {
    struct view *views[OLD_VIEWS] = {};
    int elsewhere = 0;
    for (int step = 0; step < 100; step++) {
        update_at_random();
        struct view **replaced = &views[below(OLD_VIEWS)];
        view_close(*replaced);
        *replaced = generation_view(generation, &error);
        if (below(3))
            generation_keep_up(generation);
        if (below(20) == 0)
            must(generation_check(generation, nullptr, &error));
        for (int i = 0; i < OLD_VIEWS; i++) {
            struct comparison seen =
                views[i] ? compare_with_search(views[i]) : (struct comparison){};
            cr_assert_eq(seen.wrong, 0, "step %d", step);
            elsewhere += seen.elsewhere;
        }
    }
    cr_assert_gt(elsewhere, 0);
    for (int i = 0; i < OLD_VIEWS; i++)
        view_close(views[i]);
}

/* A whole check can pass between a view's beginning and its taking the shortcuts. */
Test(shortcuts, do_not_serve_a_view_from_before_their_check) {
    struct view *view = generation_view(generation, &error);
    for (int step = 0; step < 5; step++)
        update_at_random();
    must(generation_check(generation, nullptr, &error));
    shortcuts_release(view->shortcuts);
    view->shortcuts = shortcuts_hold(generation->shortcuts);
    cr_assert_eq(compare_with_search(view).reached, 0);
    view_close(view);
}

static atomic_bool finished;
static atomic_int wrong;

static void *read_until_finished(void *unused) {
    while (!finished) {
        struct view *view = generation_view(generation, &error);
        wrong += compare_with_search(view).wrong;
        view_close(view);
    }
    return nullptr;
}

static void *check_once(void *unused) {
    wrong += !generation_check(generation, nullptr, &error);
    finished = true;
    return nullptr;
}

Test(shortcuts, catch_up_with_what_was_written_during_a_check) {
    for (int round = 0; round < 30; round++) {
        finished = false;
        pthread_t checker = thread_start("checker", check_once, nullptr);
        do {
            update_at_random();
            generation_keep_up(generation);
        } while (!finished);
        pthread_join(checker, nullptr);
        generation_keep_up(generation);
        assert_up_to_date();
    }
    cr_assert_eq(wrong, 0);
}

Test(shortcuts, are_right_for_a_reader_while_they_move) {
    pthread_t reader = thread_start("reader", read_until_finished, nullptr);
    for (int step = 0; step < 300; step++) {
        update_at_random();
        generation_keep_up(generation);
    }
    finished = true;
    pthread_join(reader, nullptr);
    cr_assert_eq(wrong, 0);
}

static void write_rows(int first, int count, int key_count) {
    struct update *update = update_begin(generation, &manifest, &error);
    for (int i = 0; i < count; i++) {
        struct row_change change = change_of(first + i % key_count, ROW_PRESENT);
        must(update_apply(update, &change, &error));
    }
    must(update_commit(update, &error));
    generation_keep_up(generation);
}

Test(shortcuts, are_made_anew_when_new_keys_crowd_them) {
    write_rows(0, FIRST_KEYS, FIRST_KEYS);
    cr_assert_not(generation_wants_check(generation, true));
    write_rows(FIRST_KEYS, FIRST_KEYS / 2, FIRST_KEYS);
    cr_assert(generation_wants_check(generation, false));
    must(generation_check(generation, nullptr, &error));
    cr_assert_not(generation_wants_check(generation, true));
}

Test(shortcuts, wait_for_a_quiet_time_after_too_many_changes) {
    write_rows(0, LIMIT_FOLLOWED_KEYS, 10);
    struct view *view = generation_view(generation, &error);
    cr_assert_eq(compare_with_search(view).reached, 0);
    view_close(view);
    cr_assert_not(generation_wants_check(generation, false));
    cr_assert(generation_wants_check(generation, true));
    must(generation_check(generation, nullptr, &error));
    update_at_random();
    generation_keep_up(generation);
    assert_up_to_date();
}
