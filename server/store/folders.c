#include "store/folders.h"

#include "base/files.h"
#include "base/memory.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static char *numbered_folder(const char *table_folder, long number) {
    return text_of("%s/%06ld", table_folder, number);
}

/* The lowest and highest generation in the folder, both 0 if there is none. */
static bool find_numbers(const char *table_folder, long *lowest, long *highest,
                         struct error *error) {
    *lowest = *highest = 0;
    DIR *folder = opendir(table_folder);
    if (!folder)
        return errno == ENOENT || fail_errno(error, "cannot read %s", table_folder);
    for (struct dirent *item; (item = readdir(folder));) {
        char *end = nullptr;
        long number = strtol(item->d_name, &end, 10);
        if (*end || number <= 0 || end - item->d_name < 6)
            continue;
        *lowest = *lowest && *lowest < number ? *lowest : number;
        *highest = *highest > number ? *highest : number;
    }
    closedir(folder);
    return true;
}

/* It becomes the draft first, so that a crash leaves no half of it to be taken for damage. */
static bool remove_generation(const char *table_folder, long number, struct error *error) {
    char *folder = numbered_folder(table_folder, number);
    char *draft = generation_draft_folder(table_folder);
    bool removed = folder_remove(draft, error) && (rename(folder, draft) == 0 || errno == ENOENT ||
                                                   fail_errno(error, "cannot remove %s", folder));
    free(folder);
    free(draft);
    return removed;
}

/* Oldest first, so that a crash never makes an older one current again. */
static bool remove_all_but(const char *table_folder, long kept_count, struct error *error) {
    long lowest;
    long highest;
    if (!find_numbers(table_folder, &lowest, &highest, error))
        return false;
    for (long number = lowest; number > 0 && number <= highest - kept_count; number++)
        if (!remove_generation(table_folder, number, error))
            return false;
    char *draft = generation_draft_folder(table_folder);
    bool removed = folder_remove(draft, error);
    free(draft);
    return removed;
}

bool generations_tidy(const char *table_folder, struct error *error) {
    return remove_all_but(table_folder, 1, error);
}

bool generations_remove(const char *table_folder, struct error *error) {
    return remove_all_but(table_folder, 0, error) &&
           (access(table_folder, F_OK) != 0 || path_sync(table_folder, error));
}

char *generation_draft_folder(const char *table_folder) {
    return text_of("%s/draft", table_folder);
}

bool generation_promote_draft(const char *table_folder, struct error *error) {
    long lowest;
    long highest;
    if (!find_numbers(table_folder, &lowest, &highest, error))
        return false;
    char *draft = generation_draft_folder(table_folder);
    char *next = numbered_folder(table_folder, highest + 1);
    bool promoted = path_sync(draft, error) && path_rename_durably(draft, next, error);
    free(draft);
    free(next);
    return promoted && generations_tidy(table_folder, error);
}

char *generation_current_folder(const char *table_folder, struct error *error) {
    long lowest;
    long highest;
    if (!find_numbers(table_folder, &lowest, &highest, error))
        return nullptr;
    if (highest > 0)
        return numbered_folder(table_folder, highest);
    error_set(error, ERROR_NOT_FOUND, "%s holds no table yet", table_folder);
    return nullptr;
}
