#include "store/view.h"

#include "store/internal.h"

#include <stdlib.h>
#include <sys/param.h>

void view_destroy(struct view *view) {
    cursor_close(view->cursor);
    manifest_clear(&view->manifest);
    free(view);
}

static bool read_manifest(struct view *view, struct error *error) {
    uint64_t commit_id = cursor_commit_id(view->cursor);
    if (view->manifest.topic && view->manifest_commit_id == commit_id)
        return true;
    view->manifest_commit_id = commit_id;
    struct entry entry;
    if (!cursor_find(view->cursor, MANIFEST_KEY, &entry, error))
        return false;
    if (!entry.key.data)
        return tree_report_damage(view->generation->tree, "it has no manifest", error);
    return manifest_decode(&view->manifest, entry, error);
}

static bool begin(struct view *view, struct error *error) {
    /* Read first: the filter covers only commits from the check's own onwards. */
    view->filtered = view->generation->filter_is_full;
    if (view->cursor)
        return cursor_renew(view->cursor, error);
    view->cursor = cursor_open(view->generation->tree, false, error);
    return view->cursor != nullptr;
}

static void take_shortcuts(struct view *view) {
    struct generation *generation = view->generation;
    pthread_mutex_lock(&generation->mutex);
    if (generation->shortcuts)
        view->shortcuts = shortcuts_hold(generation->shortcuts);
    pthread_mutex_unlock(&generation->mutex);
}

struct view *generation_view(struct generation *generation, struct error *error) {
    pthread_mutex_lock(&generation->mutex);
    struct view *view = generation->resting_views;
    if (view)
        generation->resting_views = view->next_resting;
    pthread_mutex_unlock(&generation->mutex);

    if (!view)
        view = allocate(1, sizeof *view);
    view->generation = generation;
    if (!begin(view, error) || !read_manifest(view, error)) {
        view_destroy(view);
        return nullptr;
    }
    take_shortcuts(view);
    generation_hold(generation);
    return view;
}

void view_close(struct view *view) {
    if (!view)
        return;
    struct generation *generation = view->generation;
    if (view->cursor)
        cursor_rest(view->cursor);
    shortcuts_release(view->shortcuts);
    view->shortcuts = nullptr;
    pthread_mutex_lock(&generation->mutex);
    view->next_resting = generation->resting_views;
    generation->resting_views = view;
    pthread_mutex_unlock(&generation->mutex);
    generation_release(generation);
}

const struct manifest *view_manifest(const struct view *view) {
    return &view->manifest;
}

void view_expect(struct view *view, const struct slice *keys, size_t count) {
    if (!view->filtered)
        return;
    const struct filter *filter = &view->generation->filter;
    uint64_t hashes[LIMIT_EXPECTED_KEYS];
    size_t hashed = 0;
    for (size_t i = 0; i < count; i++) {
        struct stored_key room;
        if (keys[i].size <= PLAIN_KEY_MAX)
            hashes[hashed++] = stored_key_hash(stored_key_make(&room, SPACE_ROWS, keys[i]));
    }
    for (size_t i = 0; i < hashed; i++)
        __builtin_prefetch((const void *)filter_word(filter, hashes[i]));
    size_t likely = 0;
    for (size_t i = 0; i < hashed; i++) {
        hashes[likely] = hashes[i];
        likely += filter_may_hold(filter, hashes[i]); /* no branch, so that the reads overlap */
    }
    if (view->shortcuts)
        shortcuts_expect(view->shortcuts, hashes, likely);
}

bool view_get(struct view *view, struct slice key, struct row *row, struct error *error) {
    *row = (struct row){.kind = ROW_ABSENT};
    struct stored_key room;
    struct slice stored = stored_key_make(&room, SPACE_ROWS, key);
    uint64_t hash = stored_key_hash(stored);
    if (view->filtered && !filter_may_hold(&view->generation->filter, hash))
        return true;
    struct entry entry;
    bool found = view->shortcuts &&
                 shortcuts_find(view->shortcuts, view->manifest_commit_id, hash, stored, &entry);
    if (!found && !cursor_find(view->cursor, stored, &entry, error))
        return false;
    if (entry.key.data)
        *row = entry_row(entry);
    return true;
}

static bool scan_space(struct view *view, enum key_space space, struct scan scan,
                       row_visitor *visit, void *context, struct error *error) {
    struct stored_key rooms[2];
    struct slice plain_part = {scan.prefix.data, MIN(scan.prefix.size, PLAIN_KEY_MAX)};
    struct slice range = stored_key_make(&rooms[0], space, plain_part);
    struct slice visited =
        scan.after.data ? stored_key_make(&rooms[1], space, scan.after) : SLICE("");

    struct entry entry;
    struct slice first = slice_compare(visited, range) > 0 ? visited : range;
    bool going = cursor_seek(view->cursor, first, &entry, error);
    for (; going && slice_starts_with(entry.key, range);
         going = cursor_next(view->cursor, &entry, error)) {
        struct slice key = entry_user_key(entry);
        struct row row = entry_row(entry);
        if ((scan.with_deletes || row.kind != ROW_ABSENT) && !slice_equal(entry.key, visited) &&
            slice_starts_with(key, scan.prefix) && !visit(context, key, &row))
            break;
    }
    return going;
}

bool view_scan(struct view *view, struct scan scan, row_visitor *visit, void *context,
               struct error *error) {
    return scan_space(view, SPACE_ROWS, scan, visit, context, error);
}

static bool keep_first(void *context, struct slice key, const struct row *row) {
    *(struct row *)context = *row;
    return false;
}

bool view_first_unreadable(struct view *view, struct row *row, struct error *error) {
    *row = (struct row){.kind = ROW_ABSENT};
    return scan_space(view, SPACE_UNREADABLE, (struct scan){}, keep_first, row, error);
}

bool view_walk(struct view *view, struct walk *walk, struct error *error) {
    if (!(walk->entry.key.data ? cursor_next(view->cursor, &walk->entry, error)
                               : cursor_seek(view->cursor, FIRST_KEY, &walk->entry, error)))
        return false;
    if (!past_last_entry(walk->entry)) {
        tally_count(&walk->seen, walk->entry, 1);
        return true;
    }
    walk->entry = (struct entry){};
    return memcmp(&walk->seen, &view->manifest.tally, sizeof walk->seen) == 0 ||
           tree_report_damage(view->generation->tree, "its rows do not add up to its digest",
                              error);
}
