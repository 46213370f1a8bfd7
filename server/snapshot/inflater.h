/* A snapshot's outer layer: it decompresses the first frame, and checks the digest after it.
 * Private to this folder. For one thread. */
#pragma once

#include "base/bytes.h"
#include "base/error.h"

#include <stdatomic.h>

struct inflater;

/* `head` is what has been read from the file already. A wait for a pipe ends once *cancelled. */
struct inflater *inflater_new(int file, struct slice head, const atomic_bool *cancelled,
                              struct error *error);
void inflater_free(struct inflater *inflater);

/* Appends at least one byte. The frame's end is an error, since more was expected. */
bool inflater_read(struct inflater *inflater, struct buffer *plain, struct error *error);

/* Succeeds if all that is left of the file is the right digest. */
bool inflater_finish(struct inflater *inflater, struct error *error);

#define fail_damaged(error, ...) fail(error, ERROR_DAMAGED, "the snapshot is damaged: " __VA_ARGS__)
