#include "format/avro_reader.h"

#include "base/utf8.h"
#include "format/avro_values.h"

#include <endian.h>
#include <sys/param.h>

/* What a value is charged against the allowance, beside the names that the schema gives it. */
enum { VALUE_COST = 4 };

/* Wherever a sink is passed below, null means that the value is only stepped over. */
struct decoder {
    const struct avro_type *root;
    const char *at;
    const char *end;
    int depth;
    /* Some values take no bytes, so the size of the input does not bound the work. */
    int64_t allowance;
    struct buffer *room;
    struct error *error;
};

static bool refuse(struct decoder *decoder, const char *why) {
    return fail(decoder->error, ERROR_INVALID, "does not fit its Avro schema: %s", why);
}

static bool charge(struct decoder *decoder, size_t cost) {
    decoder->allowance -= (int64_t)cost;
    return decoder->allowance >= 0 ||
           fail(decoder->error, ERROR_TOO_LARGE,
                "is Avro that unfolds to more than %d times its size, or %ld MiB",
                LIMIT_AVRO_GROWTH, LIMIT_AVRO_UNFOLDED / MIB);
}

static bool take_bytes(struct decoder *decoder, uint64_t size, struct slice *bytes) {
    if (size > (uint64_t)(decoder->end - decoder->at))
        return refuse(decoder, "it is cut off, or a length in it is wrong");
    *bytes = (struct slice){decoder->at, size};
    decoder->at += size;
    return true;
}

/* Seven bits a byte, lowest first, with the sign in the lowest bit of all. */
static inline bool take_long(struct decoder *decoder, int64_t *number) {
    uint64_t bits = 0;
    for (int shift = 0; decoder->at < decoder->end; shift += 7) {
        uint8_t byte = (uint8_t)*decoder->at++;
        if (shift == 63 && byte > 1)
            return refuse(decoder, "a number has more than 64 bits");
        bits |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) {
            *number = (int64_t)((bits >> 1) ^ -(bits & 1));
            return true;
        }
    }
    return refuse(decoder, "it is cut off");
}

static bool take_counted(struct decoder *decoder, struct slice *bytes) {
    int64_t size = 0;
    return take_long(decoder, &size) && take_bytes(decoder, (uint64_t)size, bytes);
}

static bool take_string(struct decoder *decoder, bool wanted, struct slice *text) {
    return take_counted(decoder, text) &&
           (!wanted || utf8_is_valid(*text) || refuse(decoder, "a string is not valid UTF-8"));
}

static const struct avro_part *take_choice(struct decoder *decoder, const struct avro_type *type) {
    int64_t index = 0;
    bool valid = take_long(decoder, &index) &&
                 ((uint64_t)index < type->part_count ||
                  refuse(decoder, "it names a branch or a symbol that does not exist"));
    return valid ? &type->parts[index] : nullptr;
}

static bool take_real(struct decoder *decoder, enum avro_kind kind, bool wanted,
                      struct value *value) {
    struct slice bytes;
    uint64_t bits = 0;
    if (!take_bytes(decoder, kind == AVRO_FLOAT ? sizeof(float) : sizeof(double), &bytes))
        return false;
    if (!wanted)
        return true;
    memcpy(&bits, bytes.data, bytes.size);
    union {
        uint64_t bits;
        double real;
    } wide = {le64toh(bits)};
    union {
        uint32_t bits;
        float real;
    } narrow = {(uint32_t)wide.bits};
    *value = kind == AVRO_FLOAT ? avro_float_value(narrow.real) : avro_double_value(wide.real);
    return true;
}

static bool take_binary(struct decoder *decoder, const struct avro_type *type, bool wanted,
                        struct value *value) {
    struct slice bytes;
    /* Confluent's serializers write a top-level `bytes` without its length. */
    bool is_bare = type->kind == AVRO_BYTES && type == decoder->root && !type->meaning;
    size_t size = is_bare ? (size_t)(decoder->end - decoder->at) : type->size;
    if (!(is_bare || type->kind == AVRO_FIXED ? take_bytes(decoder, size, &bytes)
                                              : take_counted(decoder, &bytes)))
        return false;
    return !wanted || (charge(decoder, (size_t)type->scale) &&
                       (avro_bytes_value(type, bytes, decoder->room, value) ||
                        refuse(decoder, "a decimal is empty, or far too long")));
}

static bool take_scalar(struct decoder *decoder, const struct avro_type *type, bool wanted,
                        struct value *value) {
    const struct avro_part *symbol = nullptr;
    struct slice byte;
    switch (type->kind) {
    case AVRO_BOOLEAN:
        if (!take_bytes(decoder, 1, &byte))
            return false;
        *value = value_boolean(byte.data[0]);
        return (uint8_t)byte.data[0] <= 1 || refuse(decoder, "a boolean is neither 0 nor 1");
    case AVRO_INT:
    case AVRO_LONG:
        value->kind = VALUE_INTEGER;
        return take_long(decoder, &value->integer) &&
               (type->kind == AVRO_LONG || value->integer == (int32_t)value->integer ||
                refuse(decoder, "an int has more than 32 bits"));
    case AVRO_FLOAT:
    case AVRO_DOUBLE:
        return take_real(decoder, type->kind, wanted, value);
    case AVRO_STRING:
        value->kind = VALUE_TEXT;
        return take_string(decoder, wanted, &value->bytes);
    case AVRO_BYTES:
    case AVRO_FIXED:
        return take_binary(decoder, type, wanted, value);
    case AVRO_ENUM:
        if (!(symbol = take_choice(decoder, type)))
            return false;
        *value = value_text(symbol->name);
        return charge(decoder, symbol->name.size);
    default:
        return true;
    }
}

static bool read_value(struct decoder *decoder, const struct avro_type *type, struct sink *sink);

static bool read_member(struct decoder *decoder, struct slice name, const struct avro_type *type,
                        struct sink *sink) {
    return charge(decoder, name.size) &&
           read_value(decoder, type, sink && sink->member(sink, name) ? sink : nullptr);
}

static bool read_fields(struct decoder *decoder, const struct avro_type *type, struct sink *sink) {
    for (size_t i = 0; i < type->part_count; i++)
        if (!read_member(decoder, type->parts[i].name, type->parts[i].type, sink))
            return false;
    return true;
}

static bool read_item(struct decoder *decoder, const struct avro_type *type, struct sink *sink) {
    struct slice name;
    if (type->kind == AVRO_ARRAY)
        return read_value(decoder, type->parts[0].type, sink);
    return take_string(decoder, sink, &name) &&
           read_member(decoder, name, type->parts[0].type, sink);
}

/* A negative count is followed by the block's size in bytes, and a zero ends the blocks. */
static bool read_blocks(struct decoder *decoder, const struct avro_type *type, struct sink *sink) {
    int64_t count = 0;
    do {
        int64_t size = 0;
        if (!take_long(decoder, &count) || (count < 0 && !take_long(decoder, &size)))
            return false;
        for (uint64_t left = count < 0 ? -(uint64_t)count : (uint64_t)count; left; left--)
            if (!read_item(decoder, type, sink))
                return false;
    } while (count);
    return true;
}

static bool read_container(struct decoder *decoder, const struct avro_type *type,
                           struct sink *sink) {
    if (++decoder->depth > LIMIT_NESTING)
        return fail(decoder->error, ERROR_TOO_LARGE, "is nested more than %d deep", LIMIT_NESTING);
    if (sink)
        sink->open(sink, type->kind == AVRO_ARRAY ? VALUE_ARRAY : VALUE_OBJECT);
    if (!(type->kind == AVRO_RECORD ? read_fields : read_blocks)(decoder, type, sink))
        return false;
    if (sink)
        sink->close(sink);
    decoder->depth--;
    return true;
}

static bool read_value(struct decoder *decoder, const struct avro_type *type, struct sink *sink) {
    if (!charge(decoder, VALUE_COST))
        return false;
    if (type->kind == AVRO_UNION) {
        const struct avro_part *branch = take_choice(decoder, type);
        if (!branch)
            return false;
        type = branch->type;
    }
    if (type->kind == AVRO_RECORD || type->kind == AVRO_ARRAY || type->kind == AVRO_MAP)
        return read_container(decoder, type, sink);
    struct value value = value_null(NULL_STATED);
    if (!take_scalar(decoder, type, sink, &value))
        return false;
    if (sink)
        sink->scalar(sink, &value);
    return true;
}

bool avro_read(const struct avro_type *type, struct slice bytes, struct sink *sink,
               struct buffer *room, struct error *error) {
    struct decoder decoder = {
        .root = type,
        .at = bytes.data,
        .end = bytes.data + bytes.size,
        .allowance = MIN(64 * KIB + LIMIT_AVRO_GROWTH * (int64_t)bytes.size, LIMIT_AVRO_UNFOLDED),
        .room = room,
        .error = error,
    };
    sink->start(sink, bytes);
    return read_value(&decoder, type, sink) &&
           (decoder.at == decoder.end || refuse(&decoder, "bytes are left over"));
}
