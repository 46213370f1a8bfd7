/* HTTP requests to the registry, through libcurl. A client serves one thread. */
#pragma once

#include "registry/registry.h"
#include "value/value.h"

#include <stdatomic.h>

struct http_client;

/* A request is given up soon after `stopping` is set. */
struct http_client *http_client_new(const struct registry_options *options,
                                    const atomic_bool *stopping);
void http_client_free(struct http_client *client);

/* The JSON at a path below the registry's URL, in the arena. ERROR_NOT_FOUND only if the registry
 * itself says that there is no such schema; any other failure is ERROR_UNAVAILABLE. */
bool http_client_get(struct http_client *client, const char *path, struct arena *arena,
                     struct value *answer, struct error *error);

/* The text as one segment of a path. The caller frees it. */
char *http_client_escape(struct http_client *client, struct slice text);
