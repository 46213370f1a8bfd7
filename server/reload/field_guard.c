#include "reload/field_guard.h"

#include "base/memory.h"
#include "base/utf8.h"
#include "format/stored_row.h"
#include "reload/guard.h"
#include "reload/members.h"
#include "value/json_writer.h"
#include "value/packed.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

/* Losing fewer is an edit to a small table, whatever share of it they are. */
enum { FEWEST_VALUES_MISSED = 10 };

struct value_losses {
    int64_t values; /* in the rows that keep the field */
    int64_t values_left;
};

struct path_losses {
    int64_t held;    /* rows that have the field now */
    int64_t removed; /* those that would not */
    int64_t filled;  /* rows that have a value in it now */
    int64_t emptied; /* those that would have none */
    int64_t retyped; /* those that would have one of another kind */
    struct value_losses values;
};

struct field_losses {
    struct value_losses values;
    int64_t last_row; /* the latest that would have the field, and its values there */
    int64_t last_values;
};

void read_fields_add(struct read_fields *fields, const struct path_step *path) {
    if (path && path->name.data)
        name_set_add(&fields->names, path->name);
    fields->paths = reallocate(fields->paths, fields->path_count + 1, sizeof(void *));
    fields->paths[fields->path_count++] = path;
}

void read_fields_free(struct read_fields *fields) {
    name_set_free(&fields->names);
    free((void *)fields->paths);
}

void field_watch_init(struct field_watch *watch, const struct name_set *fields,
                      const struct read_fields *read) {
    *watch = (struct field_watch){fields, read, allocate(fields->count, sizeof *watch->by_field),
                                  .by_path = allocate(read->path_count, sizeof *watch->by_path)};
}

void field_watch_free(struct field_watch *watch) {
    free(watch->by_field);
    free(watch->by_path);
}

/* Cells stay text, so a null or an empty list arrives as the exporter spelled it. */
static bool spells_nothing(struct slice text) {
    return slice_equal(text, SLICE("\\N")) || names_alike(text, SLICE("null")) ||
           slice_equal(text, SLICE("[]")) || slice_equal(text, SLICE("{}"));
}

static int64_t count_listed(struct slice text) {
    int64_t count = 0;
    bool within = false;
    for (size_t i = 0; i < text.size; i++) {
        bool separates = text.data[i] == ',' || text.data[i] == ';' || text.data[i] == '|';
        count += !separates && !within;
        within = !separates;
    }
    return count;
}

static int64_t count_values(struct value value) {
    if (value.kind == VALUE_TEXT) {
        struct slice text = text_trim(value.bytes);
        return spells_nothing(text) ? 0 : count_listed(text);
    }
    if (!value_is_container(&value))
        return value.kind != VALUE_NULL;
    int64_t count = 0;
    struct items items = items_of(&value);
    struct value item;
    for (size_t i = 0; items_next(&items, &item); i++)
        if (value.kind == VALUE_ARRAY || i % 2) /* names are no values */
            count += count_values(item);
    return count;
}

/* Moves on to the next member that is watched. Null after the last. */
static struct field_losses *next_watched(struct field_watch *watch, struct slice *members,
                                         int64_t *values) {
    for (struct member member; member_next(members, &member);) {
        size_t number = name_set_find(watch->fields, member.name);
        if (number != NAME_ABSENT) {
            *values = count_values(member.value);
            return &watch->by_field[number];
        }
    }
    return nullptr;
}

static void count_fields(struct field_watch *watch, struct slice before, struct slice after) {
    struct field_losses *field;
    int64_t values;
    while ((field = next_watched(watch, &after, &values))) {
        field->last_row = watch->rows;
        field->last_values = values;
    }
    while ((field = next_watched(watch, &before, &values)))
        if (field->last_row == watch->rows) {
            field->values.values += values;
            field->values.values_left += field->last_values;
        }
}

/* A list may grow shorter, so an item that is gone is only empty. */
static struct value follow(struct value value, const struct path_step *step) {
    for (; step && value.kind != VALUE_NULL; step = step->next) {
        bool in_list = value.kind == VALUE_ARRAY && !step->name.data;
        value = path_step_take(step, &value);
        if (in_list && value.kind == VALUE_NULL)
            value.cause = NULL_STATED;
    }
    return value;
}

static void count_path(struct path_losses *losses, struct value before, struct value after) {
    if (before.kind == VALUE_NULL)
        return;
    losses->held++;
    losses->removed += after.kind == VALUE_NULL && after.cause == NULL_MISSING;
    losses->retyped += after.kind != VALUE_NULL && after.kind != before.kind &&
                       !(value_is_number(&before) && value_is_number(&after));
    int64_t values = count_values(before);
    int64_t values_left = count_values(after);
    losses->filled += values > 0;
    losses->emptied += values > 0 && values_left == 0;
    losses->values.values += values;
    losses->values.values_left += values_left;
}

void field_watch_count(struct field_watch *watch, struct slice before, struct slice after) {
    watch->rows++;
    count_fields(watch, members_of_row(before), members_of_row(after));
    struct value rows[2];
    if (!stored_row_read(before, &rows[0]) || !stored_row_read(after, &rows[1]))
        return;
    for (size_t i = 0; i < watch->read->path_count; i++) {
        const struct path_step *path = watch->read->paths[i];
        count_path(&watch->by_path[i], follow(rows[0], path), follow(rows[1], path));
    }
}

/* The loss is measured against the values, or against `least` if they are fewer. */
static bool guard_values(struct value_losses losses, int64_t least, const char *field,
                         struct error *objection) {
    int64_t lost = losses.values - losses.values_left;
    return lost < FEWEST_VALUES_MISSED || !is_over_a_fifth(lost, MAX(losses.values, least)) ||
           fail(objection, ERROR_INVALID,
                "this would leave %" PRId64 " of the %" PRId64
                " values in %s, as an export that is cut off might",
                losses.values_left, losses.values, field);
}

static bool object(const char *verb, const char *field, int64_t rows, int64_t of,
                   struct error *objection) {
    return fail(objection, ERROR_INVALID,
                "this would %s %s, which a stream reads, in %" PRId64 " of %" PRId64 " rows", verb,
                field, rows, of);
}

static bool guard_path(const struct path_losses *losses, bool is_whole_row, const char *field,
                       struct error *objection) {
    if (losses->removed > 0)
        return object("remove", field, losses->removed, losses->held, objection);
    /* A row is mostly read whole to see if it is there. */
    if (!is_whole_row && is_over_a_fifth(losses->emptied, losses->filled))
        return object("empty", field, losses->emptied, losses->filled, objection);
    if (is_over_a_fifth(losses->retyped, losses->held))
        return object("change the type of", field, losses->retyped, losses->held, objection);
    return is_whole_row || guard_values(losses->values, 0, field, objection);
}

static const char *name_path(const struct path_step *path, struct buffer *name) {
    name->size = 0;
    buffer_printf(name, path ? "the field " : "the whole row");
    for (const struct path_step *step = path; step; step = step->next)
        if (step->name.data)
            buffer_printf(name, "%s%s", step == path ? "" : ".", step->name.data);
        else
            buffer_printf(name, "[%zu]", step->index);
    return name->data;
}

/* The name may come from the topic, so it is quoted. */
static const char *name_field(struct slice field, struct buffer *name) {
    name->size = 0;
    buffer_printf(name, "the field ");
    json_write_text(name, field);
    buffer_append_byte(name, '\0');
    return name->data;
}

/* Lookups may read any field. But in one that few rows fill, such as a remark, a fifth of the
 * values is soon gone, so unless a stream reads it the loss is also measured against the rows. */
bool guard_fields(const struct field_watch *watch, struct error *objection) {
    struct buffer name = {};
    bool fine = true;
    for (size_t i = 0; fine && i < watch->read->path_count; i++) {
        const struct path_step *path = watch->read->paths[i];
        fine = guard_path(&watch->by_path[i], !path, name_path(path, &name), objection);
    }
    for (size_t i = 0; fine && i < watch->fields->count; i++)
        fine = guard_values(watch->by_field[i].values, watch->rows,
                            name_field(watch->fields->names[i], &name), objection);
    buffer_free(&name);
    return fine;
}
