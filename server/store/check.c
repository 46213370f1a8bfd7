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

/* Takes over both, and gives back the shortcuts that these replace. */
static struct shortcuts *replace_shortcuts(struct generation *generation,
                                           struct shortcuts *shortcuts, struct cursor *described) {
    pthread_mutex_lock(&generation->mutex);
    struct shortcuts *replaced = generation->shortcuts;
    generation->shortcuts = shortcuts;
    pthread_mutex_unlock(&generation->mutex);
    cursor_close(generation->described);
    generation->described = described;
    return replaced;
}

static void begin_check(struct generation *generation) {
    pthread_mutex_lock(&generation->check_mutex);
    generation->checking = true;
    struct shortcuts *replaced = replace_shortcuts(generation, nullptr, nullptr);
    pthread_mutex_unlock(&generation->check_mutex);
    shortcuts_release(replaced);
}

/* With shortcuts, the view's cursor stays behind to keep their commit open. */
static void end_check(struct generation *generation, struct view *view,
                      struct shortcuts *shortcuts) {
    pthread_mutex_lock(&generation->check_mutex);
    generation->checking = false;
    if (shortcuts) {
        replace_shortcuts(generation, shortcuts, view->cursor);
        view->cursor = nullptr;
    }
    pthread_mutex_unlock(&generation->check_mutex);
    view_close(view);
}

bool generation_check(struct generation *generation, const atomic_bool *cancelled,
                      struct error *error) {
    begin_check(generation);
    struct view *view = generation_view(generation, error);
    struct entry manifest;
    struct shortcuts *shortcuts = nullptr;
    bool sound = view && cursor_find(view->cursor, MANIFEST_KEY, &manifest, error);
    if (sound)
        shortcuts = shortcuts_new(generation->folder, manifest.key.data,
                                  view->manifest.tally.entries, view->manifest_commit_id);
    sound = sound && pass_under_guard((struct pass){view, shortcuts, cancelled, .error = error});
    if (sound)
        generation->filter_is_full = true;
    else
        shortcuts_release(shortcuts);
    end_check(generation, view, sound ? shortcuts : nullptr);
    return sound;
}

bool generation_wants_check(struct generation *generation, bool quiet) {
    pthread_mutex_lock(&generation->check_mutex);
    bool wanted = generation->shortcuts &&
                  (generation->described ? shortcuts_are_spent(generation->shortcuts) : quiet);
    pthread_mutex_unlock(&generation->check_mutex);
    return wanted;
}
