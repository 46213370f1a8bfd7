/* Schemas as a registry numbers them, and where readers get them. */
#pragma once

#include "base/error.h"
#include "value/arena.h"

#include <stdint.h>

/* It never changes, so threads share it. */
struct schema {
    uint32_t id;
    const char *type;             /* as the registry says: "AVRO", "JSON" or "PROTOBUF" */
    const struct avro_type *avro; /* null for other types, and if `flaw` is set */
    const char *flaw;             /* why an Avro schema cannot be used */
    struct arena arena;
};

/* The definitions are JSON texts, each ended by a NUL: those referred to, then the schema's own. */
struct schema *schema_new(uint32_t id, struct slice type, struct slice definitions);
void schema_free(struct schema *schema);

/* Any thread may call `find`, which may block for a moment. A schema lasts as long as its source.
 * Null with ERROR_NOT_FOUND if there is no such id, or ERROR_UNAVAILABLE if nobody can tell. */
struct schema_source {
    const struct schema *(*find)(void *context, uint32_t id, struct error *error);
    void *context;
};
