/* Files and folders that must survive a crash. All are private to the server's user. */
#pragma once

#include "base/bytes.h"
#include "base/error.h"

/* Makes the folder and any missing parents. It may exist already. */
bool folder_make(const char *path, struct error *error);

/* Removes a folder and all in it. It may be gone already. */
bool folder_remove(const char *path, struct error *error);

/* Syncs a file's or a folder's contents. */
bool path_sync(const char *path, struct error *error);

/* Renames, then syncs the folder that holds the new name. */
bool path_rename_durably(const char *from, const char *to, struct error *error);

/* After a crash the file holds either all the old contents or all the new. */
bool file_replace(const char *path, struct slice contents, struct error *error);

/* Appends the file to the buffer. ERROR_NOT_FOUND if it is missing, ERROR_TOO_LARGE past limit. */
bool file_read(const char *path, size_t limit, struct buffer *contents, struct error *error);
