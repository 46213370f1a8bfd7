/* HTTP requests to the registry, through libcurl. A connection serves one thread. */
#pragma once

#include "registry/registry.h"
#include "value/value.h"

#include <stdatomic.h>

struct connection;

/* A request is given up soon after `stopping` is set. */
struct connection *connection_new(const struct registry_options *options,
                                  const atomic_bool *stopping);
void connection_free(struct connection *connection);

/* The JSON at a path below the registry's URL, in the arena. ERROR_NOT_FOUND only if the registry
 * itself says that there is no such schema; any other failure is ERROR_UNAVAILABLE. */
bool connection_get(struct connection *connection, const char *path, struct arena *arena,
                    struct value *answer, struct error *error);

/* The text as one segment of a path. The caller frees it. */
char *connection_escape(struct connection *connection, struct slice text);
