#include "store/generation.h"

#include "base/thread.h"
#include "store/folders.h"
#include "store/internal.h"

#include <stdlib.h>

static void *destroy(void *argument) {
    struct generation *generation = argument;
    for (struct view *view; (view = generation->resting_views);) {
        generation->resting_views = view->next_resting;
        view_destroy(view);
    }
    shortcuts_release(generation->shortcuts);
    cursor_close(generation->described);
    buffer_free(&generation->changed_keys);
    tree_close(generation->tree);
    pthread_mutex_destroy(&generation->mutex);
    pthread_mutex_destroy(&generation->check_mutex);
    free((void *)generation->filter.words);
    free(generation->folder);
    free(generation);
    return nullptr;
}

static bool open_file(struct generation *generation, struct error *error) {
    generation->tree = tree_open(generation->folder, TREE_LIVE, 0, error);
    struct view *view = generation->tree ? generation_view(generation, error) : nullptr;
    if (!view)
        return fail_within(error, "%s", generation->folder);
    generation->filter = filter_sized_for(view_manifest(view)->tally.entries);
    view_close(view);
    return true;
}

struct generation *generation_open(const char *table_folder, struct error *error) {
    char *folder = generation_current_folder(table_folder, error);
    if (!folder)
        return nullptr;
    struct generation *generation = allocate(1, sizeof *generation);
    generation->folder = folder;
    generation->holders = 1;
    pthread_mutex_init(&generation->mutex, nullptr);
    pthread_mutex_init(&generation->check_mutex, nullptr);
    return open_file(generation, error) ? generation : destroy(generation);
}

struct generation *generation_hold(struct generation *generation) {
    generation->holders++;
    return generation;
}

void generation_release(struct generation *generation) {
    if (!generation || --generation->holders > 0)
        return;
    /* Closing a removed file frees its blocks, which takes too long for whoever lets go last. */
    if (tree_is_removed(generation->tree))
        pthread_detach(thread_start("closer", destroy, generation));
    else
        destroy(generation);
}

bool generation_manifest(struct generation *generation, struct manifest *manifest,
                         struct error *error) {
    struct view *view = generation_view(generation, error);
    if (view)
        manifest_copy(manifest, view_manifest(view));
    view_close(view);
    return view != nullptr;
}

const char *generation_damage(const struct generation *generation) {
    return tree_damage(generation->tree);
}

int64_t generation_file_bytes(const struct generation *generation) {
    return tree_file_bytes(generation->tree);
}

int64_t generation_unshared_bytes(const struct generation *generation) {
    return tree_unshared_bytes(generation->tree);
}

bool generation_nearly_full(const struct generation *generation) {
    return tree_nearly_full(generation->tree);
}
