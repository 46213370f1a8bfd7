/* A folder of snapshots, named TABLE-20260131T080000.000Z.snapshot so that they sort by age. */
#pragma once

#include "base/error.h"

#include <stdint.h>

/* For a snapshot taken now. The caller frees it. */
char *archive_new_path(const char *folder, const char *table);

/* Leaves this many of the table's snapshots: the one at `newest`, and the latest of the others.
 * Files with other names are never touched. */
bool archive_rotate(const char *folder, const char *table, const char *newest, int64_t keep,
                    struct error *error);
