/* A table's folder holds numbered generations, each a folder of its own, and the highest is
 * current. Only one thread changes it, and a crash at any point leaves it usable. The caller frees
 * the paths. */
#pragma once

#include "base/error.h"

/* Null with ERROR_NOT_FOUND if there is none. */
char *generation_current_folder(const char *table_folder, struct error *error);

/* Where the next generation is built. */
char *generation_draft_folder(const char *table_folder);

/* Makes the finished draft current by a synced rename, and removes the one before. */
bool generation_promote_draft(const char *table_folder, struct error *error);

/* Removes what a crash or a build left behind: all but the current generation. */
bool generations_tidy(const char *table_folder, struct error *error);

/* Removes every generation. Open ones stay readable. */
bool generations_remove(const char *table_folder, struct error *error);
