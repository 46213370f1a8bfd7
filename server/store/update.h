/* Changes to a generation in place, for one thread. Rows and the manifest commit as one. */
#pragma once

#include "store/generation.h"

struct update;

/* The manifest must describe the generation's last commit. Its tally follows the changes, so after
 * a failure it no longer does. */
struct update *update_begin(struct generation *generation, struct manifest *manifest,
                            struct error *error);

bool update_apply(struct update *update, const struct row_change *change, struct error *error);

/* Looks at a few thousand entries from *place on, and removes deletes read before the given time.
 * An empty place is the start, and is left after reaching the end. */
bool update_forget_deletes(struct update *update, int64_t before_ms, struct buffer *place,
                           struct error *error);

/* Each frees the update. */
bool update_commit(struct update *update, struct error *error);
void update_abort(struct update *update);

/* For the same thread, between updates. Until then, reads of a new commit are right but slower. */
void generation_keep_up(struct generation *generation);
