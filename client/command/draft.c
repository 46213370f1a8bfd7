#include "client/command/draft.h"

#include "base/files.h"
#include "base/memory.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define DRAFT_PREFIX ".ktable-draft-"

static char draft_path[PATH_MAX];

static void on_signal(int number) {
    unlink(draft_path);
    signal(number, SIG_DFL);
    raise(number);
}

static void remove_when_told_to_end() {
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        if (signal(numbers[i], on_signal) == SIG_IGN)
            signal(numbers[i], SIG_IGN);
}

/* A draft is locked for as long as its writer lives. */
static void remove_abandoned_drafts(const char *folder) {
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    int within = dirfd(listing);
    for (struct dirent *item; within >= 0 && (item = readdir(listing));) {
        if (fnmatch(DRAFT_PREFIX "??????", item->d_name, 0) != 0)
            continue;
        int file = openat(within, item->d_name, O_RDWR | O_NOFOLLOW | O_CLOEXEC);
        if (file < 0)
            continue;
        if (flock(file, LOCK_EX | LOCK_NB) == 0)
            unlinkat(within, item->d_name, 0);
        close(file);
    }
    closedir(listing);
}

/* Another process may take the file for abandoned in the moment before it is locked. */
static int create_locked(const char *folder) {
    for (;;) {
        snprintf(draft_path, sizeof draft_path, "%s/" DRAFT_PREFIX "XXXXXX", folder);
        int file = mkostemp(draft_path, O_CLOEXEC);
        struct stat facts;
        if (file < 0 || flock(file, LOCK_EX) != 0 || fstat(file, &facts) != 0 || facts.st_nlink > 0)
            return file;
        close(file);
    }
}

FILE *draft_open(const char *path, struct error *error) {
    char *copy = text_of("%s", path);
    const char *folder = dirname(copy);
    remove_abandoned_drafts(folder);
    remove_when_told_to_end();
    int descriptor = create_locked(folder);
    FILE *file = descriptor < 0 ? nullptr : fdopen(descriptor, "w");
    if (!file)
        error_set(error, ERROR_SYSTEM, "cannot create a file in %s: %m", folder);
    free(copy);
    return file;
}

bool draft_publish(FILE *file, const char *path, struct error *error) {
    bool published = ((fflush(file) == 0 && fsync(fileno(file)) == 0) ||
                      fail_errno(error, "cannot write %s", path)) &&
                     path_rename_durably(draft_path, path, error);
    draft_discard(file);
    return published;
}

void draft_discard(FILE *file) {
    unlink(draft_path);
    fclose(file);
}
