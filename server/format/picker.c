#include "format/picker.h"

#include "base/memory.h"
#include "format/json_skip.h"
#include "value/json_writer.h"
#include "value/packed.h"

#include <stdlib.h>

constexpr size_t NOT_PACKED = SIZE_MAX;

static void on_start(struct sink *sink, struct slice source) {
    struct picker *picker = (struct picker *)sink;
    picker->source = source;
    picker->picking = false;
    packer_reset(&picker->packer);
    for (size_t i = 0; i < picker->picks->fields.count; i++) {
        picker->fields[i] = value_null(NULL_MISSING);
        picker->offsets[i] = NOT_PACKED;
    }
}

static bool outlasts_event(const struct picker *picker, const struct value *scalar) {
    return !value_has_bytes(scalar) ||
           (uintptr_t)scalar->bytes.data - (uintptr_t)picker->source.data < picker->source.size;
}

static void on_scalar(struct sink *sink, const struct value *scalar) {
    struct picker *picker = (struct picker *)sink;
    if (picker->packer.depth || !outlasts_event(picker, scalar)) {
        packer_scalar(&picker->packer, scalar);
    } else if (picker->picking) {
        picker->fields[picker->field] = *scalar;
        picker->offsets[picker->field] = NOT_PACKED;
    } else {
        picker->root = *scalar;
    }
}

static void on_open(struct sink *sink, enum value_kind kind) {
    struct picker *picker = (struct picker *)sink;
    bool is_root = !picker->picking && !picker->packer.depth;
    bool packs_all = picker->picks->rest != REST_UNWANTED && !picker->written_members.size;
    if (is_root && kind == VALUE_OBJECT && !packs_all)
        picker->picking = true;
    else
        packer_open(&picker->packer, kind);
}

static bool on_member(struct sink *sink, struct slice name) {
    struct picker *picker = (struct picker *)sink;
    if (picker->packer.depth) {
        packer_member(&picker->packer, name);
        return true;
    }
    picker->field = name_set_find(&picker->picks->fields, name);
    if (picker->field == NAME_ABSENT)
        return false;
    picker->offsets[picker->field] = picker->packer.packed.size;
    return true;
}

static void on_close(struct sink *sink) {
    struct picker *picker = (struct picker *)sink;
    if (picker->packer.depth)
        packer_close(&picker->packer);
}

void picker_init(struct picker *picker, const struct picks *picks) {
    *picker = (struct picker){
        .sink = {on_start, on_scalar, on_open, on_member, on_close,
                 .only_members = picks->rest == REST_TO_READ ? nullptr : &picks->fields,
                 .written_members =
                     picks->rest == REST_TO_WRITE ? &picker->written_members : nullptr},
        .fields = allocate(picks->fields.count, sizeof *picker->fields),
        .offsets = allocate(picks->fields.count, sizeof *picker->offsets),
        .picks = picks,
    };
}

void picker_free(struct picker *picker) {
    packer_free(&picker->packer);
    buffer_free(&picker->written_members);
    free(picker->fields);
    free(picker->offsets);
}

static void pick_from_root(struct picker *picker) {
    const struct name_set *wanted = &picker->picks->fields;
    struct items items = items_of(&picker->root);
    struct value name;
    struct value member;
    for (size_t found = 0;
         found < wanted->count && items_next(&items, &name) && items_next(&items, &member);) {
        size_t field = name_set_find(wanted, name.bytes);
        if (field != NAME_ABSENT) {
            picker->fields[field] = member;
            found++;
        }
    }
}

void picker_finish(struct picker *picker) {
    if (picker->picking) {
        picker->root = value_of(VALUE_OBJECT, (struct slice){});
        for (size_t i = 0; i < picker->picks->fields.count; i++)
            if (picker->offsets[i] != NOT_PACKED)
                picker->fields[i] = packer_value_at(&picker->packer, picker->offsets[i]);
    } else if (picker->packer.packed.size) {
        picker->root = packer_value_at(&picker->packer, 0);
        if (picker->root.kind == VALUE_OBJECT)
            pick_from_root(picker);
    }
}

static void write_member(const struct picker *picker, const struct json_member *member,
                         struct buffer *json) {
    buffer_append(json, member->name.data - 1, member->name.size + 2); /* with its quotes */
    buffer_append_byte(json, ':');
    size_t field = name_set_find(&picker->picks->fields, member->name);
    if (field == NAME_ABSENT)
        buffer_append_slice(json, member->value);
    else
        json_write(json, &picker->fields[field]);
    buffer_append_byte(json, ',');
}

void picker_write_members(const struct picker *picker, const struct name_set *left_out,
                          struct buffer *json) {
    if (!picker->picking) {
        json_write_members(json, &picker->root, left_out);
        return;
    }
    const struct json_member *members = (const struct json_member *)picker->written_members.data;
    for (size_t i = 0; i < picker->written_members.size / sizeof *members; i++)
        if (name_set_find(left_out, members[i].name) == NAME_ABSENT)
            write_member(picker, &members[i], json);
}
