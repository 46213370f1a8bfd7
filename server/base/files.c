#include "base/files.h"

#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <libgen.h>
#include <poll.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static bool make_one(const char *path, mode_t mode) {
    if (mkdir(path, mode) != 0)
        return errno == EEXIST;
    chmod(path, mode); /* past the umask, on a file system that has modes */
    return true;
}

static bool make_all(const char *path, mode_t mode, struct error *error);

static bool make_parents(const char *path, mode_t mode, struct error *error) {
    char *copy = text_of("%s", path);
    bool made = make_all(dirname(copy), mode, error);
    free(copy);
    return made;
}

static bool make_all(const char *path, mode_t mode, struct error *error) {
    if (make_one(path, mode))
        return true;
    if (errno == ENOENT && *path) {
        if (!make_parents(path, mode, error))
            return false;
        if (make_one(path, mode))
            return true;
    }
    return fail_errno(error, "cannot make the folder %s", path);
}

bool folder_make(const char *path, struct error *error) {
    return make_all(path, 0700, error);
}

bool folder_make_way_to(const char *path, struct error *error) {
    return make_parents(path, 0755, error);
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place) {
    return remove(path);
}

bool folder_remove(const char *path, struct error *error) {
    if (nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS) == 0 || errno == ENOENT)
        return true;
    return fail_errno(error, "cannot remove %s", path);
}

bool path_sync(const char *path, struct error *error) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    bool synced = (file >= 0 && fsync(file) == 0) || fail_errno(error, "cannot sync %s", path);
    if (file >= 0)
        close(file);
    return synced;
}

bool path_rename_durably(const char *from, const char *to, struct error *error) {
    if (rename(from, to) != 0)
        return fail_errno(error, "cannot rename %s to %s", from, to);
    char *copy = text_of("%s", to);
    bool synced = path_sync(dirname(copy), error);
    free(copy);
    return synced;
}

static bool file_write(const char *path, struct slice contents, struct error *error) {
    int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    FILE *file = descriptor < 0 ? nullptr : fdopen(descriptor, "w");
    if (!file)
        return fail_errno(error, "cannot create %s", path);
    bool written = fwrite(contents.data, 1, contents.size, file) == contents.size;
    return (fclose(file) == 0 && written) || fail_errno(error, "cannot write %s", path);
}

bool file_replace(const char *path, struct slice contents, struct error *error) {
    char *draft = text_of("%s.new", path);
    bool replaced = file_write(draft, contents, error) && path_sync(draft, error) &&
                    path_rename_durably(draft, path, error);
    free(draft);
    return replaced;
}

bool file_read(const char *path, size_t limit, struct buffer *contents, struct error *error) {
    FILE *file = fopen(path, "re");
    if (!file)
        return fail(error, errno == ENOENT ? ERROR_NOT_FOUND : ERROR_SYSTEM, "cannot open %s: %m",
                    path);
    size_t total = 0;
    while (total <= limit && !feof(file) && !ferror(file)) {
        size_t got = fread(buffer_reserve(contents, BUFSIZ), 1, BUFSIZ, file);
        contents->size += got;
        total += got;
    }
    bool read = !ferror(file) || fail_errno(error, "cannot read %s", path);
    fclose(file);
    if (read && total > limit)
        return fail(error, ERROR_TOO_LARGE, "%s is larger than the limit of %zu bytes", path,
                    limit);
    return read;
}

/* The kernel takes back pages that were used once before those that were used twice. */
void file_keep_cached(int file, off_t from, off_t to) {
    from -= from % sysconf(_SC_PAGESIZE);
    size_t size = (size_t)(to - from);
    void *pages = mmap(nullptr, size, PROT_READ, MAP_SHARED, file, from);
    if (pages == MAP_FAILED)
        return;
    madvise(pages, size, MADV_POPULATE_READ);
    madvise(pages, size, MADV_POPULATE_READ);
    munmap(pages, size);
}

int file_unnamed(const char *folder, struct error *error) {
    char *path = text_of("%s/unnamed-XXXXXX", folder);
    int file = mkostemp(path, O_CLOEXEC);
    if (file < 0)
        error_set(error, ERROR_SYSTEM, "cannot create a file in %s: %m", folder);
    else
        unlink(path);
    free(path);
    return file;
}

bool file_read_some(int file, size_t most, const atomic_bool *cancelled, struct buffer *contents,
                    struct error *error) {
    enum { LOOK_MS = 100 };
    while (!*cancelled) {
        if (poll(&(struct pollfd){.fd = file, .events = POLLIN}, 1, LOOK_MS) <= 0)
            continue;
        ssize_t got = read(file, buffer_reserve(contents, most), most);
        if (got < 0)
            return fail_errno(error, "cannot read it");
        contents->size += (size_t)got;
        return true;
    }
    return fail(error, ERROR_UNAVAILABLE, "interrupted");
}

bool file_read_at_least(int file, size_t size, const atomic_bool *cancelled,
                        struct buffer *contents, struct error *error) {
    enum { READ_BYTES = 128 * KIB };
    for (size_t before = SIZE_MAX; contents->size < size && contents->size != before;) {
        before = contents->size;
        if (!file_read_some(file, READ_BYTES, cancelled, contents, error))
            return false;
    }
    return true;
}
