/* A private file that appears under its name only when it is whole and on the disk. Until then it
 * has a hidden name in the same folder, and is removed if the process is told to end. One at a
 * time. */
#pragma once

#include "base/error.h"

#include <stdio.h>

/* Also removes the drafts that killed processes have left in that folder. */
FILE *draft_open(const char *path, struct error *error);

/* Each closes the file. */
bool draft_publish(FILE *file, const char *path, struct error *error);
void draft_discard(FILE *file);
