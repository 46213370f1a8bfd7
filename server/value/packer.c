#include "value/packer.h"

#include "value/number.h"
#include "value/packed.h"

#include <msgpack.h>

enum {
    WIDEST_HEADER = 5,
    /* Moving a body up to a shorter header pays for small ones, and must not be repeated at every
     * level of a large one. */
    LARGEST_MOVED_BODY = 512,
};

struct container {
    enum value_kind kind;
    size_t start;
    size_t outer_item_count;
};

struct member {
    size_t start;
    size_t name_start;
    size_t name_size;
    bool replaced;
};

static inline int append(void *buffer, const char *bytes, size_t size) {
    buffer_append(buffer, bytes, size);
    return 0;
}

static void pack_text(struct buffer *packed, struct slice text) {
    msgpack_pack_str(&(msgpack_packer){packed, append}, text.size);
    buffer_append_slice(packed, text);
}

/* Flattened, so that msgpack-c's writes through a pointer become plain stores. */
[[gnu::flatten]] void pack_scalar(struct buffer *packed, const struct value *scalar) {
    msgpack_packer out = {packed, append};
    int64_t integer = 0;
    if (scalar->kind == VALUE_TEXT) {
        pack_text(packed, scalar->bytes);
    } else if (scalar->kind == VALUE_INTEGER) {
        msgpack_pack_int64(&out, scalar->integer);
    } else if (scalar->kind == VALUE_DIGITS && integer_parse(scalar->bytes, &integer)) {
        msgpack_pack_int64(&out, integer);
    } else if (scalar->kind == VALUE_DIGITS) {
        msgpack_pack_ext(&out, scalar->bytes.size, PACKED_DIGITS_EXTENSION);
        buffer_append_slice(packed, scalar->bytes);
    } else if (scalar->kind == VALUE_REAL) {
        msgpack_pack_double(&out, scalar->real);
    } else if (scalar->kind == VALUE_BOOLEAN) {
        scalar->boolean ? msgpack_pack_true(&out) : msgpack_pack_false(&out);
    } else {
        msgpack_pack_nil(&out);
    }
}

void pack_unsigned(struct buffer *packed, uint64_t number) {
    msgpack_pack_uint64(&(msgpack_packer){packed, append}, number);
}

void packer_reset(struct packer *packer) {
    packer->packed.size = packer->containers.size = packer->members.size = packer->depth = 0;
}

void packer_free(struct packer *packer) {
    buffer_free(&packer->packed);
    buffer_free(&packer->containers);
    buffer_free(&packer->members);
    name_set_free(&packer->names);
}

void packer_scalar(struct packer *packer, const struct value *scalar) {
    packer->item_count++;
    pack_scalar(&packer->packed, scalar);
}

void packer_open(struct packer *packer, enum value_kind kind) {
    struct container container = {kind, packer->packed.size, packer->item_count + 1};
    buffer_append(&packer->containers, &container, sizeof container);
    buffer_reserve(&packer->packed, WIDEST_HEADER);
    packer->packed.size += WIDEST_HEADER;
    packer->item_count = 0;
    packer->depth++;
}

[[gnu::flatten]] void packer_member(struct packer *packer, struct slice name) {
    size_t start = packer->packed.size;
    pack_text(&packer->packed, name);
    struct member *member = (void *)buffer_reserve(&packer->members, sizeof *member);
    *member = (struct member){start, packer->packed.size - name.size, name.size, false};
    packer->members.size += sizeof *member;
}

/* The result is valid until the stack is next added to. */
static void *pop(struct buffer *stack, size_t size) {
    stack->size -= size;
    return stack->data + stack->size;
}

/* Returns how many members are left. */
static size_t mark_replaced(struct packer *packer, struct member *members, size_t count) {
    name_set_reset(&packer->names, count);
    for (struct member *member = members + count; member-- > members;) {
        struct slice name = {packer->packed.data + member->name_start, member->name_size};
        size_t known = packer->names.count;
        member->replaced = name_set_add(&packer->names, name) < known;
    }
    return packer->names.count;
}

static void remove_replaced(struct buffer *packed, const struct member *members, size_t count) {
    size_t kept_end = members[0].start;
    for (size_t i = 0; i < count; i++) {
        size_t size = (i + 1 < count ? members[i + 1].start : packed->size) - members[i].start;
        if (!members[i].replaced) {
            memmove(packed->data + kept_end, packed->data + members[i].start, size);
            kept_end += size;
        }
    }
    packed->size = kept_end;
}

/* Most objects are small and repeat no name, which their names' sizes and ends show at once. */
static bool plainly_distinct(const struct packer *packer, const struct member *members,
                             size_t count) {
    uint32_t marks[NAME_SET_FEW];
    if (count > NAME_SET_FEW)
        return false;
    for (size_t i = 0; i < count; i++) {
        const uint8_t *end =
            (const uint8_t *)packer->packed.data + members[i].name_start + members[i].name_size;
        /* Before an empty name is its header. */
        marks[i] = (uint32_t)members[i].name_size << 8 | end[-1];
        for (size_t earlier = 0; earlier < i; earlier++)
            if (marks[earlier] == marks[i])
                return false;
    }
    return true;
}

static size_t close_members(struct packer *packer, size_t count) {
    if (!count)
        return 0;
    struct member *members = pop(&packer->members, count * sizeof *members);
    size_t distinct =
        plainly_distinct(packer, members, count) ? count : mark_replaced(packer, members, count);
    if (distinct < count)
        remove_replaced(&packer->packed, members, count);
    return distinct;
}

static void write_header(struct buffer *packed, const struct container *container, size_t count) {
    bool is_object = container->kind == VALUE_OBJECT;
    char *header = packed->data + container->start;
    size_t body_size = packed->size - container->start - WIDEST_HEADER;
    if (count < 16 && body_size <= LARGEST_MOVED_BODY) {
        header[0] = (char)((is_object ? 0x80 : 0x90) | count);
        memmove(header + 1, header + WIDEST_HEADER, body_size);
        packed->size -= WIDEST_HEADER - 1;
    } else {
        header[0] = (char)(is_object ? 0xdf : 0xdd);
        memcpy(header + 1, &(uint32_t){htobe32((uint32_t)count)}, sizeof(uint32_t));
    }
}

void packer_close(struct packer *packer) {
    const struct container *container = pop(&packer->containers, sizeof *container);
    size_t count = packer->item_count;
    if (container->kind == VALUE_OBJECT)
        count = close_members(packer, count);
    write_header(&packer->packed, container, count);
    packer->item_count = container->outer_item_count;
    packer->depth--;
}

struct value packer_value_at(const struct packer *packer, size_t offset) {
    struct slice rest = {packer->packed.data + offset, packer->packed.size - offset};
    struct value value;
    size_t children = 0;
    packed_next(&rest, &value, &children);
    return value;
}
