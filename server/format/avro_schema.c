#include "format/avro_schema.h"

#include "format/json_document.h"
#include "value/name_set.h"
#include "value/packed.h"

struct compiler {
    struct arena *arena;
    struct error *error;
    struct name_set names; /* full names */
    struct buffer named;   /* their types, as pointers */
};

static const char *const kind_names[] = {
    "null",   "boolean", "int",  "long",  "float", "double", "bytes",
    "string", "record",  "enum", "fixed", "array", "map",
};

static struct avro_type *refuse(struct compiler *compiler, const char *what, struct slice name) {
    error_set(compiler->error, ERROR_INVALID, "%s `%.*s`", what, SLICE_ARGS(name));
    return nullptr;
}

/* AVRO_UNION, which has no name, if it is none of them. */
static enum avro_kind kind_named(struct slice name) {
    enum avro_kind kind = 0;
    while (kind < AVRO_UNION && !slice_equal(name, slice_of(kind_names[kind])))
        kind++;
    return slice_equal(name, SLICE("error")) ? AVRO_RECORD : kind;
}

static struct avro_type *new_type(struct compiler *compiler, enum avro_kind kind) {
    struct avro_type *type = arena_take(compiler->arena, sizeof *type);
    *type = (struct avro_type){.kind = kind};
    return type;
}

static void add_parts(struct compiler *compiler, struct avro_type *type, size_t count) {
    type->parts = arena_take(compiler->arena, count * sizeof *type->parts);
    type->part_count = count;
}

static struct slice full_name(struct compiler *compiler, struct slice space, struct slice name) {
    if (!space.size || memchr(name.data, '.', name.size))
        return name;
    char *full = arena_take(compiler->arena, space.size + 1 + name.size);
    memcpy(mempcpy(mempcpy(full, space.data, space.size), ".", 1), name.data, name.size);
    return (struct slice){full, space.size + 1 + name.size};
}

static const struct avro_type *compile_name(struct compiler *compiler, struct slice name,
                                            struct slice space) {
    if (kind_named(name) <= AVRO_STRING)
        return new_type(compiler, kind_named(name));
    size_t index = name_set_find(&compiler->names, full_name(compiler, space, name));
    if (index == NAME_ABSENT)
        index = name_set_find(&compiler->names, name);
    if (index == NAME_ABSENT)
        return refuse(compiler, "it refers to the undefined type", name);
    return ((const struct avro_type **)compiler->named.data)[index];
}

/* Gives the type its name, and moves into its namespace. */
static bool define(struct compiler *compiler, const struct value *json,
                   const struct avro_type *type, struct slice *space) {
    struct slice name = json_text_member(json, "name");
    struct slice own_space = json_text_member(json, "namespace");
    if (!name.size)
        return refuse(compiler, "it has no name for a", slice_of(kind_names[type->kind]));
    name = full_name(compiler, own_space.data ? own_space : *space, name);
    if (name.size > LIMIT_AVRO_NAME_BYTES)
        return fail(compiler->error, ERROR_TOO_LARGE, "a type's name is longer than %d bytes",
                    LIMIT_AVRO_NAME_BYTES);
    const char *dot = memrchr(name.data, '.', name.size);
    *space = (struct slice){name.data, dot ? (size_t)(dot - name.data) : 0};

    size_t known = compiler->names.count;
    size_t index = name_set_add(&compiler->names, name);
    if (index == known)
        buffer_append(&compiler->named, &type, sizeof(void *));
    ((const struct avro_type **)compiler->named.data)[index] = type;
    return true;
}

static const struct avro_type *compile(struct compiler *compiler, const struct value *json,
                                       struct slice space);

static bool compile_part(struct compiler *compiler, enum avro_kind kind, const struct value *json,
                         struct slice space, struct avro_part *part) {
    struct value name = kind == AVRO_RECORD ? packed_member(json, SLICE("name")) : *json;
    struct value type = kind == AVRO_RECORD ? packed_member(json, SLICE("type")) : *json;
    if (kind != AVRO_UNION && name.kind != VALUE_TEXT)
        return refuse(compiler, "it has no name for a part of a", slice_of(kind_names[kind]));
    *part = (struct avro_part){.name = kind == AVRO_UNION ? SLICE("") : name.bytes};
    if (kind == AVRO_ENUM)
        return true;
    part->type = compile(compiler, &type, space);
    if (part->type && kind == AVRO_UNION && part->type->kind == AVRO_UNION)
        return fail(compiler->error, ERROR_INVALID, "it has a union directly within a union");
    return part->type;
}

static bool compile_parts(struct compiler *compiler, struct avro_type *type, struct value list,
                          struct slice space) {
    if (list.kind != VALUE_ARRAY)
        return refuse(compiler, "it lists no parts for a", slice_of(kind_names[type->kind]));
    struct items items = items_of(&list);
    add_parts(compiler, type, items.left);
    struct value item;
    for (struct avro_part *part = type->parts; items_next(&items, &item); part++)
        if (!compile_part(compiler, type->kind, &item, space, part))
            return false;
    return true;
}

static bool compile_items(struct compiler *compiler, struct avro_type *type, struct value items,
                          struct slice space) {
    add_parts(compiler, type, 1);
    type->parts[0] = (struct avro_part){.type = compile(compiler, &items, space)};
    return type->parts[0].type;
}

static bool read_count(const struct value *json, const char *name, int64_t most, size_t *count) {
    struct value member = packed_member(json, slice_of(name));
    if (member.kind != VALUE_INTEGER || member.integer < 0 || member.integer > most)
        return false;
    *count = (size_t)member.integer;
    return true;
}

static bool read_meaning(struct compiler *compiler, const struct value *json,
                         struct avro_type *type) {
    struct slice logical = json_text_member(json, "logicalType");
    if (slice_equal(logical, SLICE("uuid")) && type->size == 16)
        type->meaning = AVRO_UUID;
    if (!slice_equal(logical, SLICE("decimal")))
        return true;
    size_t scale = 0;
    if (packed_member(json, SLICE("scale")).kind != VALUE_NULL &&
        !read_count(json, "scale", LIMIT_DECIMAL_SCALE, &scale))
        return fail(compiler->error, ERROR_INVALID, "a decimal's scale is not from 0 to %d",
                    LIMIT_DECIMAL_SCALE);
    type->meaning = AVRO_DECIMAL;
    type->scale = (int)scale;
    return true;
}

static bool compile_details(struct compiler *compiler, const struct value *json,
                            struct avro_type *type, struct slice space) {
    switch (type->kind) {
    case AVRO_RECORD:
        return define(compiler, json, type, &space) &&
               compile_parts(compiler, type, packed_member(json, SLICE("fields")), space);
    case AVRO_ENUM:
        return define(compiler, json, type, &space) &&
               compile_parts(compiler, type, packed_member(json, SLICE("symbols")), space);
    case AVRO_FIXED:
        if (!read_count(json, "size", LIMIT_MESSAGE_BYTES, &type->size))
            return refuse(compiler, "it has no usable size for a", SLICE("fixed"));
        return define(compiler, json, type, &space) && read_meaning(compiler, json, type);
    case AVRO_BYTES:
        return read_meaning(compiler, json, type);
    case AVRO_ARRAY:
        return compile_items(compiler, type, packed_member(json, SLICE("items")), space);
    case AVRO_MAP:
        return compile_items(compiler, type, packed_member(json, SLICE("values")), space);
    default:
        return true;
    }
}

/* It recurses as deep as the JSON is nested, which its reader limits. */
static const struct avro_type *compile(struct compiler *compiler, const struct value *json,
                                       struct slice space) {
    if (json->kind == VALUE_TEXT)
        return compile_name(compiler, json->bytes, space);
    if (json->kind == VALUE_ARRAY) {
        struct avro_type *type = new_type(compiler, AVRO_UNION);
        return compile_parts(compiler, type, *json, space) ? type : nullptr;
    }
    if (json->kind != VALUE_OBJECT)
        return refuse(compiler, "a type is missing, or is", slice_of(value_kind_name(json->kind)));

    struct value inner = packed_member(json, SLICE("type"));
    if (inner.kind != VALUE_TEXT || kind_named(inner.bytes) == AVRO_UNION)
        return compile(compiler, &inner, space);
    struct avro_type *type = new_type(compiler, kind_named(inner.bytes));
    return compile_details(compiler, json, type, space) ? type : nullptr;
}

static const struct avro_type *compile_text(struct compiler *compiler, struct slice text) {
    struct value json;
    if (json_parse(text, compiler->arena, &json, compiler->error))
        return compile(compiler, &json, SLICE(""));
    error_lead(compiler->error, "it");
    return nullptr;
}

const struct avro_type *avro_compile(struct slice definitions, struct arena *arena,
                                     struct error *error) {
    struct compiler compiler = {.arena = arena, .error = error};
    const struct avro_type *type = nullptr;
    size_t at = 0;
    do {
        struct slice text = {definitions.data + at,
                             strnlen(definitions.data + at, definitions.size - at)};
        type = compile_text(&compiler, text);
        at += text.size + 1;
    } while (type && at < definitions.size);
    name_set_free(&compiler.names);
    buffer_free(&compiler.named);
    return type;
}
