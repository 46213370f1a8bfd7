/* One open file of a table. Rows change within a generation; a build makes the next.
 *
 * A generation is counted: it stays open while anyone holds it or has a view of it. Any thread may
 * call these. */
#pragma once

#include "store/manifest.h"
#include "store/view.h"

#include <stdatomic.h>

struct generation;

/* Opens the current generation and changes nothing. Null with ERROR_NOT_FOUND if there is none,
 * ERROR_DAMAGED, ERROR_UNSUPPORTED for a newer format, or ERROR_SYSTEM. */
struct generation *generation_open(const char *table_folder, struct error *error);

struct generation *generation_hold(struct generation *generation);
void generation_release(struct generation *generation);

/* The newest commit. */
struct view *generation_view(struct generation *generation, struct error *error);

/* Replaces the manifest with that of the newest commit. */
bool generation_manifest(struct generation *generation, struct manifest *manifest,
                         struct error *error);

/* Reads every entry and compares the sums with the manifest. Passing also makes reads faster.
 * Gives up with ERROR_UNAVAILABLE once *cancelled, which may be null, is true. One at a time. */
bool generation_check(struct generation *generation, const atomic_bool *cancelled,
                      struct error *error);

/* Another check would make reads faster again. If writes outran the last one, that is only while
 * the table is quiet. */
bool generation_wants_check(struct generation *generation, bool quiet);

/* What any reader or writer has found wrong with the file, or null. */
const char *generation_damage(const struct generation *generation);

int64_t generation_file_bytes(const struct generation *generation);

/* As tree_unshared_bytes. */
int64_t generation_unshared_bytes(const struct generation *generation);

/* The file will soon have used its map, so the next change must be a build. */
bool generation_nearly_full(const struct generation *generation);
