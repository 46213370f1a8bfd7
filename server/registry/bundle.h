/* A schema with all that it refers to, as bytes that can be kept: its type, then its definitions,
 * each ended by a NUL. */
#pragma once

#include "registry/connection.h"

/* Each of these two fills an empty buffer. The errors are those of connection_get. */
bool bundle_download(struct connection *connection, uint32_t id, struct buffer *bundle,
                     struct error *error);

/* False if the file is missing or damaged. */
bool bundle_load(const char *folder, uint32_t id, struct buffer *bundle);

bool bundle_save(const char *folder, uint32_t id, struct slice bundle, struct error *error);

struct schema *bundle_compile(uint32_t id, struct slice bundle);
