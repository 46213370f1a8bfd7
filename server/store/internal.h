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
    struct filter filter;             /* gets every key written since the file was opened */
    atomic_bool filter_is_full;       /* and has got the older ones too */
    _Atomic uint64_t rows_changed_in; /* the last commit that did, set before it is made */

    pthread_mutex_t mutex; /* guards what follows */
    struct view *resting_views;
    struct shortcuts *shortcuts;
    uint64_t checked_commit_id; /* the one that the shortcuts are of */
};

struct view {
    struct generation *generation;
    struct cursor *cursor;
    bool filtered;
    struct shortcuts *shortcuts; /* if they hold for this commit */
    struct manifest manifest;
    uint64_t manifest_commit_id;
    struct view *next_resting;
};

void view_destroy(struct view *view);

/* The lowest key that an entry can have. */
#define FIRST_KEY SLICE("\0")

/* Whether a walk has come to the manifest. */
static inline bool past_last_entry(struct entry entry) {
    return entry_space(entry) == SPACE_MANIFEST;
}
