#include "reload/spellings.h"

#include "reload/members.h"

void spellings_free(struct spellings *spellings) {
    arena_free(&spellings->text);
    name_set_free(&spellings->fields);
    name_set_free(&spellings->asked);
    buffer_free(&spellings->answers);
}

/* Rows that are maps, with names all their own, have no fields to speak of past the limits. */
static bool has_room(const struct name_set *set, struct slice name) {
    return set->count < LIMIT_EXPORT_COLUMNS && name.size <= KIB;
}

static bool learn_from_row(void *context, struct slice key, const struct row *row) {
    struct spellings *spellings = context;
    struct name_set *fields = &spellings->fields;
    struct slice rest = row->kind == ROW_PRESENT ? members_of_row(row->value) : SLICE("");
    for (struct member member; member_next(&rest, &member);)
        if (has_room(fields, member.name) && name_set_find(fields, member.name) == NAME_ABSENT)
            name_set_add(fields, arena_copy(&spellings->text, member.name));
    return true;
}

bool spellings_learn(struct spellings *spellings, const struct name_set *read_fields,
                     struct view *view, struct error *error) {
    for (size_t i = 0; i < read_fields->count; i++)
        name_set_add(&spellings->fields, read_fields->names[i]);
    spellings->read_count = read_fields->count;
    return view_scan(view, (struct scan){}, learn_from_row, spellings, error);
}

/* Counts the fields before `end` that are like the name; an exact one counts alone. */
static size_t count_alike(const struct spellings *spellings, size_t end, struct slice name,
                          struct slice *spelling) {
    if (name_set_find(&spellings->fields, name) < end)
        return 1;
    size_t count = 0;
    for (size_t i = 0; i < end; i++) {
        if (names_alike(spellings->fields.names[i], name)) {
            *spelling = spellings->fields.names[i];
            count++;
        }
    }
    return count;
}

bool spellings_find(struct spellings *spellings, struct slice name, struct slice *spelling,
                    struct error *error) {
    size_t number = name_set_find(&spellings->asked, name);
    if (number != NAME_ABSENT) {
        *spelling = ((const struct slice *)spellings->answers.data)[number];
        return true;
    }
    bool remembered = has_room(&spellings->asked, name);
    *spelling = name = remembered ? arena_copy(&spellings->text, name) : name;
    size_t count = count_alike(spellings, spellings->read_count, name, spelling);
    if (count == 0 && remembered)
        count = count_alike(spellings, spellings->fields.count, name, spelling);
    if (count > 1)
        return fail(error, ERROR_INVALID,
                    "a column is named like %zu of the table's fields, which differ only in case; "
                    "spell it as one of them",
                    count);
    if (remembered) {
        name_set_add(&spellings->asked, name);
        buffer_append(&spellings->answers, spelling, sizeof *spelling);
    }
    return true;
}
