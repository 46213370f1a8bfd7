#include "rpc/socket_file.h"

#include "base/files.h"

#include <errno.h>
#include <grp.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

constexpr gid_t SAME_GROUP = (gid_t)-1;

static int new_socket() {
    return socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
}

static bool find_group(const char *name, gid_t *group, struct error *error) {
    *group = SAME_GROUP;
    if (!name)
        return true;
    errno = 0;
    const struct group *entry = getgrnam(name);
    /* A directory service may be away for the moment, and then another start can succeed. */
    enum error_code code = errno == 0 || errno == ENOENT ? ERROR_USAGE : ERROR_UNAVAILABLE;
    char *end;
    unsigned long number = strtoul(name, &end, 10);
    if (!entry && (end == name || *end || number >= SAME_GROUP))
        return fail(error, code, "socket_group: there is no group named %s", name);
    *group = entry ? entry->gr_gid : (gid_t)number;
    return true;
}

static bool remove_leftover(const struct sockaddr_un *address, struct error *error) {
    struct stat found;
    if (lstat(address->sun_path, &found) != 0)
        return true;
    if (!S_ISSOCK(found.st_mode))
        return fail(error, ERROR_INVALID, "something that is not a socket has this name");
    int probe = new_socket();
    if (probe < 0)
        return fail_errno(error, "cannot make a socket");
    int cause = connect(probe, address, sizeof *address) == 0 ? EAGAIN : errno;
    close(probe);
    errno = cause;
    if (cause == EAGAIN)
        return fail(error, ERROR_UNAVAILABLE, "it is in use: another server is listening there");
    if (cause != ECONNREFUSED)
        return fail_errno(error, "cannot tell whether another server is listening there");
    return unlink(address->sun_path) == 0 || fail_errno(error, "cannot remove the old socket");
}

/* The file is private from birth, and opens to its group only once that is the right one. */
static bool listen_at(struct socket_file *file, const struct sockaddr_un *address, gid_t group,
                      struct error *error) {
    if (fchmod(file->fd, 0600) != 0 || bind(file->fd, address, sizeof *address) != 0 ||
        lstat(file->path, &file->bound) != 0 || listen(file->fd, SOMAXCONN) != 0)
        return fail_errno(error, "cannot listen");
    if (lchown(file->path, (uid_t)-1, group) != 0)
        return fail_errno(error, "cannot give it to socket_group, which the server must be in");
    return chmod(file->path, 0660) == 0 || fail_errno(error, "cannot set its mode");
}

static bool open_file(struct socket_file *file, const char *group_name, struct error *error) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    size_t length = strlen(file->path);
    if (length >= sizeof address.sun_path)
        return fail(error, ERROR_TOO_LARGE, "the path is too long; the system allows %zu bytes",
                    sizeof address.sun_path - 1);
    memcpy(address.sun_path, file->path, length);

    gid_t group;
    if (!find_group(group_name, &group, error) || !remove_leftover(&address, error) ||
        !folder_make_way_to(file->path, error))
        return false;
    file->fd = new_socket();
    if (file->fd < 0)
        return fail_errno(error, "cannot make a socket");
    if (listen_at(file, &address, group, error))
        return true;
    socket_file_close(file);
    return false;
}

bool socket_file_open(struct socket_file *file, const struct rpc_options *options,
                      struct error *error) {
    *file = (struct socket_file){.path = options->socket};
    return open_file(file, options->socket_group, error) ||
           fail_within(error, "socket %s", file->path);
}

void socket_file_close(struct socket_file *file) {
    struct stat found;
    if (lstat(file->path, &found) == 0 && found.st_dev == file->bound.st_dev &&
        found.st_ino == file->bound.st_ino)
        unlink(file->path);
    close(file->fd);
}
