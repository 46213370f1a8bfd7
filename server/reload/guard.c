#include "reload/guard.h"

#include "base/memory.h"
#include "base/utf8.h"
#include "reload/members.h"
#include "value/json_writer.h"
#include "value/packed.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

/* Losing fewer is an edit to a small table, whatever share of it they are. */
enum { FEWEST_VALUES_MISSED = 10 };

struct path_losses {
    int64_t held;    /* rows that have the field now */
    int64_t removed; /* those that would not */
    int64_t filled;  /* rows that have a value in it now */
    int64_t emptied; /* those that would have none */
};

struct value_losses {
    int64_t values; /* in the rows that keep the field */
    int64_t values_left;

    int64_t last_row; /* the latest that would have the field, and its values there */
    int64_t last_values;
};

static bool is_over_a_fifth(int64_t part, int64_t whole) {
    return 5 * part > whole;
}

bool caution_allows(struct caution caution, const struct error *objection, struct error *error) {
    return !objection->text[0] || caution.dry_run || caution.force ||
           fail(error, ERROR_INVALID, "%s; nothing was written. If that is meant, add --force",
                objection->text);
}

bool guard_rows(const struct table_options *table, int64_t rows, int64_t removed, int64_t added,
                struct error *objection) {
    if (is_over_a_fifth(removed, rows))
        return fail(objection, ERROR_INVALID,
                    "this would remove %" PRId64 " of the %" PRId64
                    " rows, which is more than a fifth",
                    removed, rows);
    int64_t left = rows - removed + added;
    return rows < table->min_rows || left >= table->min_rows ||
           fail(objection, ERROR_INVALID,
                "this would leave %" PRId64 " rows, and min_rows is %" PRId64, left,
                table->min_rows);
}

void read_fields_add(struct read_fields *fields, const struct path_step *path) {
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
static struct value_losses *next_watched(struct field_watch *watch, struct slice *members,
                                         int64_t *values) {
    for (struct member member; member_next(members, &member);) {
        size_t number = name_set_find(watch->fields, member.name);
        if (number != NAME_ABSENT) {
            *values = count_values(member.value);
            return &watch->by_field[number];
        }
    }
    return NULL;
}

static void count_fields(struct field_watch *watch, struct slice before, struct slice after) {
    struct value_losses *field;
    int64_t values;
    while ((field = next_watched(watch, &after, &values))) {
        field->last_row = watch->rows;
        field->last_values = values;
    }
    while ((field = next_watched(watch, &before, &values)))
        if (field->last_row == watch->rows) {
            field->values += values;
            field->values_left += field->last_values;
        }
}

/* As far as its first index, since a list may grow shorter. */
static struct value follow(struct slice members, const struct path_step *step) {
    struct value value = members_find(members, step->name);
    while ((step = step->next) && step->name.data && value.kind != VALUE_NULL)
        value = packed_member(&value, step->name);
    return value;
}

static void count_path(struct path_losses *losses, struct value before, struct value after) {
    if (before.kind == VALUE_NULL)
        return;
    losses->held++;
    losses->removed += after.kind == VALUE_NULL && after.cause == NULL_MISSING;
    if (count_values(before) > 0) {
        losses->filled++;
        losses->emptied += count_values(after) == 0;
    }
}

void field_watch_count(struct field_watch *watch, struct slice before, struct slice after) {
    before = members_of_row(before);
    after = members_of_row(after);
    watch->rows++;
    count_fields(watch, before, after);
    for (size_t i = 0; i < watch->read->path_count; i++) {
        const struct path_step *path = watch->read->paths[i];
        count_path(&watch->by_path[i], follow(before, path), follow(after, path));
    }
}

static bool guard_path(const struct path_losses *losses, const struct path_step *step,
                       struct error *objection) {
    bool removes = losses->removed > 0;
    if (!removes && !is_over_a_fifth(losses->emptied, losses->filled))
        return true;
    struct buffer name = {0};
    for (; step && step->name.data; step = step->next)
        buffer_printf(&name, "%s%s", name.size ? "." : "", step->name.data);
    error_set(objection, ERROR_INVALID,
              "this would %s the field %s, which a stream reads, in %" PRId64 " of %" PRId64
              " rows",
              removes ? "remove" : "empty", name.data, removes ? losses->removed : losses->emptied,
              removes ? losses->held : losses->filled);
    buffer_free(&name);
    return false;
}

/* The name may come from the topic, so it is quoted. */
static bool object_to_loss(const struct value_losses *losses, struct slice name,
                           struct error *objection) {
    struct buffer quoted = {0};
    json_write_text(&quoted, name);
    error_set(objection, ERROR_INVALID,
              "this would leave %" PRId64 " of the %" PRId64
              " values in the field %.*s, as an export that is cut off might",
              losses->values_left, losses->values, SLICE_ARGS(buffer_slice(&quoted)));
    buffer_free(&quoted);
    return false;
}

/* Lookups may read any field. But in one that no stream reads and few rows fill, such as a remark,
 * a fifth of the values is soon gone, so there the loss is also measured against the rows. */
bool guard_fields(const struct field_watch *watch, struct error *objection) {
    for (size_t i = 0; i < watch->read->path_count; i++)
        if (!guard_path(&watch->by_path[i], watch->read->paths[i], objection))
            return false;
    for (size_t i = 0; i < watch->fields->count; i++) {
        const struct value_losses *losses = &watch->by_field[i];
        bool is_read = i < watch->read->names.count;
        int64_t lost = losses->values - losses->values_left;
        if (lost >= FEWEST_VALUES_MISSED &&
            is_over_a_fifth(lost, MAX(losses->values, is_read ? 0 : watch->rows)))
            return object_to_loss(losses, watch->fields->names[i], objection);
    }
    return true;
}
