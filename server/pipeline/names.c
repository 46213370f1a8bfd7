#include "pipeline/names.h"

#include "base/memory.h"

#include <stdlib.h>
#include <strings.h>

static bool is_named(const struct path_step *step, const char *name) {
    return step && step->name.data && slice_equal(step->name, slice_of(name));
}

static bool refuse_column(const struct name_set *columns, struct slice name, struct error *error) {
    struct suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < columns->count; i++)
        suggestion_offer(&suggestion, columns->names[i].data);
    return refuse_unknown("csv column", &suggestion, error);
}

bool part_add_field(struct part *part, struct slice name, size_t *field, struct error *error) {
    const struct format *format = &part->format;
    if (!format_has_fields(format))
        return fail(error, ERROR_INVALID, "there is no field `%s`, because %s_format is %s",
                    name.data, format->is_key ? "key" : "value", format_kind_name(format->kind));
    if (format->kind == FORMAT_CSV && name_set_find(&format->columns, name) == NAME_ABSENT)
        return refuse_column(&format->columns, name, error);
    part->needs_object = true;
    *field = name_set_add(&part->picks.fields, name);
    return true;
}

static bool bind_field(struct part *part, const struct path_step *step, struct binding *binding,
                       struct error *error) {
    binding->group = part->format.is_key ? INPUTS_KEY_FIELDS : INPUTS_VALUE_FIELDS;
    binding->rest = step->next;
    return part_add_field(part, step->name, &binding->index, error);
}

void names_read_whole_key(struct names *names) {
    names->reads_key = true;
    if (names->key.format.kind == FORMAT_AVRO) /* it has no text of its own */
        names->key.picks.rest = REST_TO_READ;
}

static bool bind_key(struct names *names, const struct path_step *step, struct binding *binding,
                     struct error *error) {
    names->reads_key = true;
    if (!step) {
        names_read_whole_key(names);
        *binding = (struct binding){.group = INPUTS_RECORD, .index = RECORD_KEY};
        return true;
    }
    if (!step->name.data)
        return fail(error, ERROR_INVALID, "a part of the key is named as in kafka.key.id");
    return bind_field(&names->key, step, binding, error);
}

static bool bind_header(struct names *names, const struct path_step *step, struct binding *binding,
                        struct error *error) {
    if (names->reach != REACH_STREAM)
        return fail(error, ERROR_INVALID, "a table does not read headers");
    if (!step || !step->name.data || step->next)
        return fail(error, ERROR_INVALID,
                    "a header is named as in kafka.header.source or kafka.header.\"trace.id\"");
    *binding = (struct binding){.group = INPUTS_HEADERS,
                                .index = name_set_add(&names->headers, step->name)};
    return true;
}

static bool bind_metadata(struct names *names, const struct path_step *step,
                          struct binding *binding, struct error *error) {
    static const char *const columns[] = {
        [RECORD_KEY] = "key",       [RECORD_TIMESTAMP] = "timestamp",
        [RECORD_TOPIC] = "topic",   [RECORD_PARTITION] = "partition",
        [RECORD_OFFSET] = "offset",
    };
    if (!step || !step->name.data)
        return fail(error, ERROR_INVALID,
                    "`kafka` is the record, as in kafka.key; a field of that name is value.kafka");
    if (is_named(step, "header"))
        return bind_header(names, step->next, binding, error);
    struct suggestion suggestion = {.typed = step->name};
    suggestion_offer(&suggestion, "header");
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        if (is_named(step, columns[i])) {
            names->reads_metadata = true;
            *binding = (struct binding){.group = INPUTS_RECORD, .index = i};
            return !step->next || fail(error, ERROR_INVALID, "kafka.%s has no parts", columns[i]);
        }
        suggestion_offer(&suggestion, columns[i]);
    }
    return refuse_unknown("kafka.* column", &suggestion, error);
}

/* `value.x` is the field x. Bare, it is an object's field `value`, or all of anything else. */
static bool bind_value(struct names *names, const struct path_step *step, struct binding *binding,
                       struct error *error) {
    if (step->next && step->next->name.data)
        return bind_field(&names->value, step->next, binding, error);
    if (names->value.format.kind == FORMAT_CSV)
        return bind_field(&names->value, step, binding, error);
    names->value_field = name_set_add(&names->value.picks.fields, step->name);
    *binding = (struct binding){.group = INPUTS_RECORD, .index = RECORD_VALUE, .rest = step->next};
    return true;
}

static bool bind_row(struct names *names, size_t join, const struct path_step *step,
                     struct binding *binding) {
    names->joins[join].used = true;
    struct row_read read = {names->joins[join].table, step};
    buffer_append(&names->row_reads, &read, sizeof read);
    *binding = (struct binding){INPUTS_ROWS, join, step, .is_row = true};
    return true;
}

/* Taken for a field of the message, `Blacklist` would be null for ever. */
static bool check_letter_case(const struct names *names, const struct path_step *path,
                              struct error *error) {
    const char *typed = path->name.data;
    const char *meant = strcasecmp(typed, "kafka") == 0 ? "kafka" : nullptr;
    for (size_t i = 0; i < names->join_names.count; i++)
        if (strcasecmp(typed, names->join_names.names[i].data) == 0)
            meant = names->join_names.names[i].data;
    return !meant || path->quoted ||
           fail(error, ERROR_INVALID,
                "names are case-sensitive, so write `%s`, or value.%s for the message's own field",
                meant, typed);
}

static bool bind(struct binder *binder, const struct path_step *path, struct binding *binding,
                 struct error *error) {
    struct names *names = (struct names *)binder;
    if (is_named(path, "kafka") && is_named(path->next, "key"))
        return bind_key(names, path->next->next, binding, error);
    if (names->reach == REACH_TABLE_KEY)
        return fail(error, ERROR_INVALID,
                    "a table's key can only be made from kafka.key, since a delete has no value");
    if (is_named(path, "kafka"))
        return bind_metadata(names, path->next, binding, error);
    if (is_named(path, "secret"))
        return fail(error, ERROR_INVALID,
                    "a secret can only be the first argument of hmac_sha256; a field of that name "
                    "is value.secret");
    if (is_named(path, "value") && !path->quoted)
        return bind_value(names, path, binding, error);
    size_t join = name_set_find(&names->join_names, path->name);
    if (join != NAME_ABSENT)
        return bind_row(names, join, path->next, binding);
    name_set_add(&names->bare_fields, path->name);
    return check_letter_case(names, path, error) && bind_field(&names->value, path, binding, error);
}

static bool find_secret(struct binder *binder, struct slice name, struct slice *secret,
                        struct error *error) {
    struct names *names = (struct names *)binder;
    if (names->reach != REACH_STREAM)
        return fail(error, ERROR_INVALID, "a table cannot use a secret");
    struct suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < names->scope->secrets.count; i++) {
        const struct setting *setting = &names->scope->secrets.items[i];
        if (slice_equal(name, slice_of(setting->name))) {
            *secret = slice_of(setting->text);
            return secret->size || fail(error, ERROR_INVALID, "secret.%s is empty", name.data);
        }
        suggestion_offer(&suggestion, setting->name);
    }
    return refuse_unknown("secret", &suggestion, error);
}

void names_init(struct names *names, const struct compile_scope *scope) {
    *names = (struct names){
        .binder = {bind, find_secret},
        .scope = scope,
        .key.format = {.kind = FORMAT_TEXT, .is_key = true, .schemas = scope->schemas},
        .value.format = {.kind = FORMAT_JSON, .schemas = scope->schemas},
        .value_field = NAME_ABSENT,
    };
}

static void part_free(struct part *part) {
    name_set_free(&part->format.columns);
    name_set_free(&part->picks.fields);
}

void names_free(struct names *names) {
    part_free(&names->key);
    part_free(&names->value);
    buffer_free(&names->row_reads);
    free(names->joins);
    name_set_free(&names->tables);
    name_set_free(&names->join_names);
    name_set_free(&names->bare_fields);
    name_set_free(&names->headers);
    arena_free(&names->arena);
}

const struct expr *names_compile(struct names *names, const struct setting *setting, enum type type,
                                 struct error *error) {
    struct lexer lexer = lexer_start(setting, &names->arena, error);
    const struct expr *expr = expr_parse(&lexer, &names->binder, type);
    return expr && lexer_expect_end(&lexer) ? expr : nullptr;
}

static bool check_table(const struct compile_scope *scope, struct slice table,
                        struct error *error) {
    struct suggestion suggestion = {.typed = table};
    for (size_t i = 0; i < scope->table_count; i++) {
        if (slice_equal(table, slice_of(scope->tables[i])))
            return true;
        suggestion_offer(&suggestion, scope->tables[i]);
    }
    return refuse_unknown("table", &suggestion, error);
}

static bool check_join_name(const struct names *names, struct slice name, struct error *error) {
    const struct path_step step = {.name = name};
    if (is_named(&step, "kafka") || is_named(&step, "secret") || is_named(&step, "value") ||
        name_set_find(&names->join_names, name) != NAME_ABSENT)
        return fail(error, ERROR_INVALID,
                    "the name `%s` is taken; give this join another with `as`", name.data);
    if (name_set_find(&names->bare_fields, name) != NAME_ABSENT)
        return fail(error, ERROR_INVALID,
                    "`%s` is used before it is joined; move the join up, or write value.%s for "
                    "the message's own field",
                    name.data, name.data);
    return true;
}

bool names_add_join(struct names *names, struct slice table, struct slice name,
                    struct error *error) {
    if (!check_table(names->scope, table, error) || !check_join_name(names, name, error))
        return false;
    size_t join = name_set_add(&names->join_names, name);
    names->joins = reallocate(names->joins, join + 1, sizeof *names->joins);
    names->joins[join] = (struct join){.table = name_set_add(&names->tables, table)};
    return true;
}
