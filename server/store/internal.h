/* What the files of the store share, and nothing else may include. */
#pragma once

#include "store/cursor.h"
#include "store/filter.h"
#include "store/generation.h"
#include "store/shortcuts.h"

#include <pthread.h>

struct generation {
    struct tree *tree;
    char *folder;
    atomic_int holders;
    struct filter filter;       /* gets every key written since the file was opened */
    atomic_bool filter_is_full; /* and has got the older ones too */
    struct buffer changed_keys; /* since the shortcuts' commit; for the thread that updates */
    size_t change_count; /* of those, and of any past LIMIT_FOLLOWED_KEYS, which are not kept */

    pthread_mutex_t check_mutex; /* guards these two, and is taken before the other */
    bool checking;
    struct cursor *described; /* keeps open the commit that the shortcuts have reached, or null */

    pthread_mutex_t mutex; /* guards what follows */
    struct view *resting_views;
    struct shortcuts *shortcuts; /* changed only under both */
};

struct view {
    struct generation *generation;
    struct cursor *cursor;
    bool filtered;
    struct shortcuts *shortcuts; /* or null */
    struct manifest manifest;
    uint64_t manifest_commit_id;
    struct view *next_resting;
};

void view_destroy(struct view *view);

/* For every key that an update writes or removes. */
void generation_note_change(struct generation *generation, struct slice stored_key);

/* The lowest key that an entry can have. */
#define FIRST_KEY SLICE("\0")

/* Whether a walk has come to the manifest. */
static inline bool past_last_entry(struct entry entry) {
    return entry_space(entry) == SPACE_MANIFEST;
}
