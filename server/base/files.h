/* Files and folders that must survive a crash. They are private to the server's user. */
#pragma once

#include "base/bytes.h"
#include "base/error.h"

#include <stdatomic.h>
#include <sys/types.h>

/* Makes the folder and any missing parents. It may exist already. */
bool folder_make(const char *path, struct error *error);

/* Makes the missing folders above the path. These alone are open to all, so that the mode of what
 * is put in them decides who may use it. */
bool folder_make_way_to(const char *path, struct error *error);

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

/* Hints that this part of a file should outlast, in the page cache, what is only passing through.
 */
void file_keep_cached(int file, off_t from, off_t to);

/* Creates a file that has no name, and so never outlives the process. Gives a descriptor, or -1. */
int file_unnamed(const char *folder, struct error *error);

/* Appends up to `most` bytes of a file or a pipe, and none only at its end. A wait fails with
 * ERROR_UNAVAILABLE once *cancelled. */
bool file_read_some(int file, size_t most, const atomic_bool *cancelled, struct buffer *contents,
                    struct error *error);

/* Likewise, until the buffer has this size or more, or the file has ended. */
bool file_read_at_least(int file, size_t size, const atomic_bool *cancelled,
                        struct buffer *contents, struct error *error);
