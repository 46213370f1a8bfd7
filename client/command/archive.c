#include "client/command/archive.h"

#include "base/bytes.h"
#include "base/clock.h"
#include "base/memory.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

char *archive_new_path(const char *folder, const char *table) {
    int64_t now_ms = clock_wall_ms();
    struct tm now;
    char seconds[32];
    strftime(seconds, sizeof seconds, "%Y%m%dT%H%M%S", gmtime_r(&(time_t){now_ms / 1000}, &now));
    bool has_slash = folder[strlen(folder) - 1] == '/';
    return text_of("%s%s%s-%s.%03dZ.snapshot", folder, has_slash ? "" : "/", table, seconds,
                   (int)(now_ms % 1000));
}

static bool is_snapshot_of(const char *name, const char *table) {
    if (!slice_starts_with(slice_of(name), slice_of(table)))
        return false;
    name += strlen(table);
    const char *form = "-########T######.###Z.snapshot";
    for (; *form && (*form == '#' ? isdigit((unsigned char)*name) : *name == *form); form++)
        name++;
    return !*form && !*name;
}

bool archive_rotate(const char *folder, const char *table, const char *newest, int64_t keep,
                    struct error *error) {
    struct dirent **items;
    int count = scandir(folder, &items, nullptr, alphasort);
    if (count < 0)
        return fail_errno(error, "cannot read %s", folder);
    bool rotated = true;
    for (int64_t kept = 1; count-- > 0; free(items[count])) {
        const char *name = items[count]->d_name;
        if (!is_snapshot_of(name, table) || strcmp(name, basename(newest)) == 0 || ++kept <= keep)
            continue;
        char *path = text_of("%s/%s", folder, name);
        if (unlink(path) != 0 && errno != ENOENT)
            rotated = fail_errno(error, "the snapshot is saved, but %s cannot be removed", path);
        free(path);
    }
    free((void *)items);
    return rotated;
}
