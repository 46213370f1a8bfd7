/* The listening socket and its file. */
#pragma once

#include "rpc/rpc.h"

#include <sys/stat.h>

struct socket_file {
    const char *path;
    int fd;
    struct stat bound;
};

/* Does what rpc_start promises of the file. The descriptor does not block. */
bool socket_file_open(struct socket_file *file, const struct rpc_options *options,
                      struct error *error);

/* Removes the file too, unless another has taken its place. */
void socket_file_close(struct socket_file *file);
