/* Reads a snapshot from a file or a pipe, once, from start to end. For one thread; another, of its
 * own, decompresses and checks a little way ahead.
 *
 * Each entry given is well-formed and in order, but only reaching the end shows that the file is
 * the one that was written. Nothing made from the entries may take effect before then. */
#pragma once

#include "store/builder.h"

struct snapshot;

/* Whether a file's first bytes, four or more, could be a snapshot's. */
bool snapshot_may_begin_with(struct slice head);

/* Reads as far as the manifest. `head` is what has been read from the file already. The caller
 * closes the file afterwards. ERROR_UNSUPPORTED for a newer format, ERROR_DAMAGED for nonsense. */
struct snapshot *snapshot_open(int file, struct slice head, struct error *error);
void snapshot_close(struct snapshot *snapshot);

const struct manifest *snapshot_manifest(const struct snapshot *snapshot);

struct entry_source snapshot_entries(struct snapshot *snapshot);
