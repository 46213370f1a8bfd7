/* A schema with all that it refers to, as bytes that can be kept: its type, then its definitions,
 * each ended by a NUL. */
#pragma once

#include "registry/http_client.h"

/* Each of these two fills an empty buffer. The errors are those of http_client_get. */
bool bundle_download(struct http_client *client, uint32_t id, struct buffer *bundle,
                     struct error *error);

/* False if the file is missing or damaged. */
bool bundle_load(const char *folder, uint32_t id, struct buffer *bundle);

bool bundle_save(const char *folder, uint32_t id, struct slice bundle, struct error *error);

struct schema *bundle_compile(uint32_t id, struct slice bundle);
