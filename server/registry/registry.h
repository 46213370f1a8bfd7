/* A Schema Registry as a source of schemas. It answers from memory, then from its folder, and only
 * then asks the registry, in a thread of its own that starts on first need. */
#pragma once

#include "format/schema.h"

/* All but the url may be null. */
struct registry_options {
    const char *url;
    const char *username;
    const char *password;
    const char *ca_file;
    const char *cert_file;
    const char *key_file;
    const char *key_password;
};

bool registry_check_url(const char *url, struct error *error);

struct registry;

/* Does no I/O yet. The options must outlive it. With no state folder, nothing is kept on disk. */
struct registry *registry_new(const struct registry_options *options, const char *state_dir);

/* Nobody may be using its source, or a schema from it. */
void registry_free(struct registry *registry);

const struct schema_source *registry_source(const struct registry *registry);
