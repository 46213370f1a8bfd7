/* Bytes as a file to be read from its start. */
#pragma once

#include "base/bytes.h"

#include <criterion/criterion.h>
#include <sys/mman.h>
#include <unistd.h>

static inline int memory_file(struct slice bytes) {
    int file = memfd_create("test", 0);
    cr_assert(pwrite(file, bytes.data, bytes.size, 0) == (ssize_t)bytes.size);
    return file;
}
