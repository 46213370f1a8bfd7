#include "reload/members.h"

#include "format/stored_row.h"
#include "value/packed.h"

#include <ctype.h>

struct slice members_of_row(struct slice row) {
    struct value value;
    if (!stored_row_read(row, &value) || value.kind != VALUE_OBJECT)
        return (struct slice){};
    return items_of(&value).rest;
}

static struct slice up_to(struct slice from, struct slice rest) {
    return (struct slice){from.data, from.size - rest.size};
}

bool member_next(struct slice *rest, struct member *member) {
    struct slice at_name = *rest;
    struct value name;
    size_t children = 0;
    if (!packed_next(rest, &name, &children))
        return false;
    struct slice at_value = *rest;
    if (!packed_next(rest, &member->value, &children) || !packed_skip(rest, children))
        return false;
    member->name = name.bytes;
    member->packed_value = up_to(at_value, *rest);
    member->packed = up_to(at_name, *rest);
    return true;
}

struct value members_find(struct slice members, struct slice name) {
    for (struct member member; member_next(&members, &member);)
        if (slice_equal(member.name, name))
            return member.value;
    return value_null(NULL_MISSING);
}

void member_index_free(struct member_index *index) {
    name_set_free(&index->names);
    buffer_free(&index->values);
}

void member_index_reset(struct member_index *index, struct slice members) {
    name_set_reset(&index->names, 0);
    index->values.size = 0;
    index->unread = members;
}

/* The member's packed value, or null. */
static struct slice index_find(struct member_index *index, struct slice name) {
    for (struct member member; member_next(&index->unread, &member);) {
        name_set_add(&index->names, member.name);
        buffer_append(&index->values, &member.packed_value, sizeof member.packed_value);
    }
    size_t number = name_set_find(&index->names, name);
    return number == NAME_ABSENT ? (struct slice){} : ((struct slice *)index->values.data)[number];
}

bool member_index_has(struct member_index *index, struct slice name) {
    return index_find(index, name).data != nullptr;
}

bool members_equal(struct slice a, struct slice b, struct member_index *index) {
    if (a.size != b.size || slice_equal(a, b))
        return a.size == b.size;
    member_index_reset(index, a);
    for (struct member member; member_next(&b, &member);)
        if (!slice_equal(index_find(index, member.name), member.packed_value))
            return false;
    return true;
}

bool names_alike(struct slice a, struct slice b) {
    bool alike = a.size == b.size;
    for (size_t i = 0; alike && i < a.size; i++)
        alike = tolower((unsigned char)a.data[i]) == tolower((unsigned char)b.data[i]);
    return alike;
}
