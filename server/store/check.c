/* The pass over a whole generation, which proves it sound and makes it quick to read. */
#include "base/thread.h"
#include "store/guard.h"
#include "store/internal.h"

static bool visit_entries(struct view *view, struct shortcuts *shortcuts,
                          const atomic_bool *cancelled, struct error *error) {
    for (struct walk walk = {}; view_walk(view, &walk, error);) {
        if (!walk.entry.key.data)
            return true;
        if (cancelled && *cancelled)
            return fail(error, ERROR_UNAVAILABLE, "the check was cancelled");
        thread_give_way();
        uint64_t hash = stored_key_hash(walk.entry.key);
        filter_add(&view->generation->filter, hash);
        if (shortcuts)
            shortcuts_add(shortcuts, hash, walk.entry);
    }
    return false;
}

struct pass {
    struct view *view;
    struct shortcuts *shortcuts;
    const atomic_bool *cancelled;
    struct error *error;
    bool sound;
};

static void make_pass(void *argument) {
    struct pass *pass = argument;
    pass->sound = visit_entries(pass->view, pass->shortcuts, pass->cancelled, pass->error);
}

/* Entries lie in the map, and the file can be cut short after LMDB has handed one over. */
static bool pass_under_guard(struct pass pass) {
    if (guard_call(make_pass, &pass))
        return pass.sound;
    return tree_report_damage(pass.view->generation->tree, "it is cut short", pass.error);
}

/* Gives back the shortcuts that these replace. */
static struct shortcuts *put_to_use(struct view *view, struct shortcuts *shortcuts) {
    struct generation *generation = view->generation;
    generation->filter_is_full = true;
    pthread_mutex_lock(&generation->mutex);
    struct shortcuts *replaced = generation->shortcuts;
    generation->shortcuts = shortcuts;
    generation->checked_commit_id = view->manifest_commit_id;
    pthread_mutex_unlock(&generation->mutex);
    return replaced;
}

bool generation_check(struct generation *generation, const atomic_bool *cancelled,
                      struct error *error) {
    struct view *view = generation_view(generation, error);
    struct entry manifest;
    struct shortcuts *shortcuts = nullptr;
    bool sound = view && cursor_find(view->cursor, MANIFEST_KEY, &manifest, error);
    if (sound)
        shortcuts = shortcuts_new(generation->folder, manifest, view->manifest.tally.entries,
                                  tree_page_bytes(generation->tree));
    sound = sound && pass_under_guard((struct pass){view, shortcuts, cancelled, .error = error});
    shortcuts_release(sound ? put_to_use(view, shortcuts) : shortcuts);
    view_close(view);
    return sound;
}

bool generation_changed_since_check(struct generation *generation) {
    pthread_mutex_lock(&generation->mutex);
    bool changed =
        generation->shortcuts && generation->rows_changed_in > generation->checked_commit_id;
    pthread_mutex_unlock(&generation->mutex);
    return changed;
}
