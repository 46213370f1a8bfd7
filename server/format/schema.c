#include "format/schema.h"

#include "base/memory.h"
#include "format/avro_schema.h"

#include <stdlib.h>

struct schema *schema_new(uint32_t id, struct slice type, struct slice definitions) {
    struct schema *schema = allocate(1, sizeof *schema);
    struct error error;
    schema->id = id;
    schema->type = arena_copy(&schema->arena, type).data;
    if (slice_equal(type, SLICE("AVRO")) &&
        !(schema->avro = avro_compile(definitions, &schema->arena, &error)))
        schema->flaw = arena_copy(&schema->arena, slice_of(error.text)).data;
    return schema;
}

void schema_free(struct schema *schema) {
    if (schema)
        arena_free(&schema->arena);
    free(schema);
}
