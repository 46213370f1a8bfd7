/* An Avro schema, compiled for reading what was written with it. */
#pragma once

#include "base/error.h"
#include "value/arena.h"

/* The primitives come first. */
enum avro_kind {
    AVRO_NULL,
    AVRO_BOOLEAN,
    AVRO_INT,
    AVRO_LONG,
    AVRO_FLOAT,
    AVRO_DOUBLE,
    AVRO_BYTES,
    AVRO_STRING,
    AVRO_RECORD,
    AVRO_ENUM,
    AVRO_FIXED,
    AVRO_ARRAY,
    AVRO_MAP,
    AVRO_UNION,
};

/* What bytes or a fixed stand for. Logical types over numbers and strings read as those. */
enum avro_meaning { AVRO_OPAQUE, AVRO_DECIMAL, AVRO_UUID };

/* A record's field, an enum's symbol, a union's branch, or the items of an array or a map. */
struct avro_part {
    struct slice name;
    const struct avro_type *type;
};

/* Named types may refer to themselves, so this is a graph. */
struct avro_type {
    enum avro_kind kind;
    enum avro_meaning meaning;
    int scale;   /* of a decimal */
    size_t size; /* of a fixed */
    struct avro_part *parts;
    size_t part_count;
};

/* The definitions are as for schema_new. The type lives in the arena. */
const struct avro_type *avro_compile(struct slice definitions, struct arena *arena,
                                     struct error *error);
