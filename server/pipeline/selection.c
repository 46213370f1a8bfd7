#include "pipeline/selection.h"

#include "base/memory.h"
#include "pipeline/section.h"
#include "value/json_writer.h"

#include <stdlib.h>

struct column {
    const struct expr *expr; /* null for `*` */
    const char *name;
    struct slice label; /* as in "name": */
};

static void add_column(struct selection *selection, struct column column) {
    selection->columns = reallocate(selection->columns, selection->count + 1, sizeof column);
    selection->columns[selection->count++] = column;
}

static bool parse_exceptions(struct selection *selection, struct lexer *lexer, struct part *value) {
    if (!lexer_expect(lexer, "("))
        return false;
    do {
        struct slice name;
        size_t field = 0;
        /* Read as a label, a.b would except nothing, and let through what was to be kept in. */
        if (!lexer_name(lexer, &name) || (value->format.kind == FORMAT_CSV &&
                                          !part_add_field(value, name, &field, lexer->error)))
            return false;
        name_set_add(&selection->left_out, name);
    } while (lexer_accept(lexer, ","));
    if (lexer_sees(lexer, "."))
        return fail(lexer->error, ERROR_INVALID, "`except` takes top-level fields only");
    return lexer_expect(lexer, ")");
}

static bool parse_star(struct selection *selection, struct lexer *lexer, struct part *value) {
    if (value->picks.rest != REST_UNWANTED)
        return fail(lexer->error, ERROR_INVALID, "`*` appears twice");
    if (!format_has_fields(&value->format))
        return fail(lexer->error, ERROR_INVALID,
                    "`*` has no fields to give, because value_format is %s; select `value`",
                    format_kind_name(value->format.kind));
    value->needs_object = true;
    value->picks.rest = value->format.kind == FORMAT_JSON ? REST_TO_WRITE : REST_TO_READ;
    add_column(selection, (struct column){});
    return !lexer_accept(lexer, "except") || parse_exceptions(selection, lexer, value);
}

/* A path's last name, as in SQL, but all of kafka.header.source, as in Druid. */
static bool default_name(const struct expr *expr, struct lexer *lexer, struct slice *name) {
    const struct path_step *step = expr_path(expr);
    bool is_flat = step && slice_equal(step->name, SLICE("kafka"));
    struct buffer path = {};
    for (; step && step->name.data; step = step->next) {
        path.size = is_flat ? path.size : 0;
        buffer_printf(&path, "%s%s", path.size ? "." : "", step->name.data);
    }
    *name = arena_copy(lexer->arena, buffer_slice(&path));
    buffer_free(&path);
    return (expr_path(expr) && !step) || lexer_refuse(lexer, "`as` and a name for the column");
}

static bool parse_column(struct selection *selection, struct lexer *lexer, struct names *names) {
    const struct expr *expr = expr_parse(lexer, &names->binder, TYPE_ANY);
    struct slice name;
    if (!expr ||
        !(lexer_accept(lexer, "as") ? lexer_label(lexer, &name) : default_name(expr, lexer, &name)))
        return false;
    size_t known = selection->names.count;
    if (name_set_add(&selection->names, name) < known)
        return fail(lexer->error, ERROR_INVALID, "two columns are named `%s`; rename one with `as`",
                    name.data);
    name_set_add(&selection->left_out, name);

    struct buffer label = {};
    json_write_text(&label, name);
    buffer_append_byte(&label, ':');
    add_column(selection,
               (struct column){expr, name.data, arena_copy(lexer->arena, buffer_slice(&label))});
    buffer_free(&label);
    return true;
}

bool selection_parse(struct selection *selection, struct lexer *lexer, struct names *names) {
    do
        if (!(lexer_accept(lexer, "*") ? parse_star(selection, lexer, &names->value)
                                       : parse_column(selection, lexer, names)))
            return false;
    while (lexer_accept(lexer, ","));
    return lexer->kind == TOKEN_END || lexer_refuse(lexer, "`,`, `as` or the end");
}

void selection_free(struct selection *selection) {
    free(selection->columns);
    name_set_free(&selection->names);
    name_set_free(&selection->left_out);
}

static bool write_column(const struct column *column, struct evaluation *evaluation,
                         struct buffer *json) {
    struct value value;
    if (!expr_evaluate(column->expr, TYPE_ANY, evaluation, &value))
        return false;
    buffer_append_slice(json, column->label);
    if (!json_write(json, &value))
        return fail(evaluation->error, ERROR_INVALID,
                    "the column `%s` is not valid UTF-8, so JSON cannot hold it", column->name);
    buffer_append_byte(json, ',');
    return true;
}

bool selection_write(const struct selection *selection, struct inputs *inputs,
                     struct buffer *json) {
    json->size = 0;
    buffer_append_byte(json, '{');
    for (size_t i = 0; i < selection->count; i++) {
        if (!selection->columns[i].expr)
            picker_write_members(&inputs->value.picker, &selection->left_out, json);
        else if (!write_column(&selection->columns[i], &inputs->evaluation, json))
            return false;
    }
    json_close(json, '}');
    return true;
}
