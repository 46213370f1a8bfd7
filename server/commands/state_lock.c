#include "commands/state_lock.h"

#include "base/files.h"
#include "base/memory.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pwd.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Unlike flock, a record lock can tell who holds it. */
static bool take(int file, const char *state_dir, struct error *error) {
    struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    if (fcntl(file, F_SETLK, &lock) == 0)
        return true;
    if ((errno != EAGAIN && errno != EACCES) || fcntl(file, F_GETLK, &lock) != 0)
        return fail_errno(error, "cannot lock the state folder %s", state_dir);
    if (lock.l_pid <= 0)
        return fail(error, ERROR_UNAVAILABLE, "the state folder %s is in use by another ktabled",
                    state_dir);
    return fail(error, ERROR_UNAVAILABLE,
                "the state folder %s is in use by another ktabled, process %d", state_dir,
                (int)lock.l_pid);
}

/* As /var/lib or a home does. A fresh disk has lost+found, and a used state folder our own. */
static bool holds_other_folders(const char *state_dir) {
    DIR *listing = opendir(state_dir);
    if (!listing)
        return false;
    bool others = false, used = false;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        const char *name = entry->d_name;
        others |=
            entry->d_type == DT_DIR && name[strspn(name, ".")] && strcmp(name, "lost+found") != 0;
        used |= strcmp(name, "tables") == 0 || strcmp(name, "streams") == 0;
    }
    closedir(listing);
    return others && !used;
}

static bool refuse_other_owner(const char *state_dir, uid_t owner, struct error *error) {
    const struct passwd *user = getpwuid(owner);
    char *name = user ? text_of("%s", user->pw_name) : text_of("'#%u'", owner);
    error_set(
        error, ERROR_DENIED,
        "the state folder %s belongs to another user; run this as that user, as with sudo -u %s",
        state_dir, name);
    free(name);
    return false;
}

static bool make_private(const char *state_dir, struct error *error) {
    struct stat folder;
    if (!folder_make_way_to(state_dir, error) || !folder_make(state_dir, error))
        return false;
    if (stat(state_dir, &folder) != 0)
        return fail_errno(error, "cannot use the state folder %s", state_dir);
    if (!S_ISDIR(folder.st_mode))
        return fail(error, ERROR_INVALID, "the state folder %s is not a folder", state_dir);
    bool private = (folder.st_mode & 0777) == 0700;
    if (!private && (folder.st_mode & S_ISVTX || holds_other_folders(state_dir)))
        return fail(error, ERROR_INVALID,
                    "%s is used for other things, so it will not be made private; give state_dir a "
                    "folder of its own",
                    state_dir);
    /* Files that root made here would lock the server's own user out. */
    if (geteuid() == 0 && folder.st_uid != 0)
        return refuse_other_owner(state_dir, folder.st_uid, error);
    return private || chmod(state_dir, 0700) == 0 ||
           fail_errno(error, "cannot make the state folder %s private", state_dir);
}

int state_lock(const char *state_dir, struct error *error) {
    if (!make_private(state_dir, error))
        return -1;
    char *path = text_of("%s/lock", state_dir);
    int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
    bool held =
        file >= 0 ? take(file, state_dir, error) : fail_errno(error, "cannot open %s", path);
    free(path);
    if (!held && file >= 0)
        close(file);
    return held ? file : -1;
}
