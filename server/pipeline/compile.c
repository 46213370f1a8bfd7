#include "pipeline/compile.h"

#include "base/memory.h"
#include "pipeline/program.h"
#include "pipeline/section.h"

#include <stdlib.h>

static struct step step_of(const struct setting *setting, struct arena *arena) {
    char *name = text_of("%s line %d", setting->name, setting->line);
    struct step step = {.source = setting,
                        .text = setting_written(setting),
                        .name = arena_copy(arena, slice_of(name)).data};
    free(name);
    return step;
}

static bool compile_join(struct step *step, struct names *names, struct error *error) {
    struct lexer lexer = lexer_start(step->source, &names->arena, error);
    struct slice table;
    if (!lexer_label(&lexer, &table))
        return false;
    if (!lexer_accept(&lexer, "on"))
        return lexer_refuse(&lexer, "`on`, as in TABLE on EXPRESSION [as NAME]");
    step->expr = expr_parse(&lexer, &names->binder, TYPE_TEXT);
    step->join = names->join_names.count;
    struct slice name = table;
    return step->expr && (!lexer_accept(&lexer, "as") || lexer_name(&lexer, &name)) &&
           lexer_expect_end(&lexer) && names_add_join(names, table, name, error);
}

/* Whether the name was taken for a field of the message, by this step first. */
static bool is_new_field(const struct names *names, struct slice name, size_t first_field) {
    size_t field = name_set_find(&names->bare_fields, name);
    return field != NAME_ABSENT && field >= first_field;
}

/* Unquoted, Blacklist and hive.blacklist would be fields, and black-list a subtraction. */
static bool is_misspelt(const struct names *names, const struct setting *setting, const char *table,
                        size_t first_field) {
    struct lexer lexer = lexer_start(setting, nullptr, nullptr);
    for (bool after_dot = false; lexer.kind != TOKEN_END; lexer_advance(&lexer)) {
        if (!after_dot && lexer_sees_label(&lexer, table) &&
            is_new_field(names, lexer.token, lexer.token.size < strlen(table) ? 0 : first_field))
            return true;
        after_dot = lexer_sees(&lexer, ".");
    }
    return false;
}

/* With its join forgotten or renamed, `blacklist is not null` would read the message and drop
 * nothing. */
static bool check_no_table_among(const struct names *names, const struct setting *setting,
                                 size_t first_field, struct error *error) {
    for (size_t i = 0; i < names->scope->table_count; i++) {
        const char *table = names->scope->tables[i];
        if (is_new_field(names, slice_of(table), first_field))
            return fail(error, ERROR_INVALID,
                        "no earlier join has the name `%s`; join that table first, or write "
                        "value.%s for the message's own field",
                        table, table);
        if (is_misspelt(names, setting, table, first_field))
            return fail(error, ERROR_INVALID,
                        "this would read the message, not table %s; join the table first and write "
                        "\"%s\", or put `value.` before the message's own field",
                        table, table);
    }
    return true;
}

static bool compile_step(struct pipeline *pipeline, const struct setting *setting,
                         enum step_kind kind, struct error *error) {
    struct step *step = &pipeline->steps[pipeline->step_count++];
    *step = step_of(setting, &pipeline->names.arena);
    step->kind = kind;
    if (kind == STEP_JOIN)
        return compile_join(step, &pipeline->names, error);
    size_t known_fields = pipeline->names.bare_fields.count;
    step->expr = names_compile(&pipeline->names, setting, TYPE_BOOLEAN, error);
    return step->expr && check_no_table_among(&pipeline->names, setting, known_fields, error);
}

static bool compile_steps(struct pipeline *pipeline, struct settings section,
                          const struct setting **fault, struct error *error) {
    static const char *const kinds[] = {
        [STEP_KEEP_IF] = "keep_if", [STEP_DROP_IF] = "drop_if", [STEP_JOIN] = "join"};
    for (size_t i = 0; i < section.count; i++) {
        *fault = &section.items[i];
        for (enum step_kind kind = 0; kind < COUNT_OF(kinds); kind++)
            if (strcmp((*fault)->name, kinds[kind]) == 0 &&
                !compile_step(pipeline, *fault, kind, error))
                return false;
    }
    return true;
}

static bool compile_key(struct pipeline *pipeline, const struct setting *setting,
                        struct error *error) {
    pipeline->key = step_of(setting, &pipeline->names.arena);
    pipeline->key.expr = names_compile(&pipeline->names, setting, TYPE_TEXT, error);
    return pipeline->key.expr;
}

static bool compile_timestamp(struct pipeline *pipeline, const struct setting *setting,
                              struct error *error) {
    pipeline->timestamp = step_of(setting, &pipeline->names.arena);
    pipeline->timestamp.expr = names_compile(&pipeline->names, setting, TYPE_INTEGER, error);
    return pipeline->timestamp.expr;
}

static bool compile_select(struct pipeline *pipeline, const struct setting *setting,
                           struct error *error) {
    pipeline->select = step_of(setting, &pipeline->names.arena);
    struct lexer lexer = lexer_start(setting, &pipeline->names.arena, error);
    return selection_parse(&pipeline->selection, &lexer, &pipeline->names);
}

static bool compile_headers(struct pipeline *pipeline, const struct setting *setting,
                            struct error *error) {
    struct lexer lexer = lexer_start(setting, &pipeline->names.arena, error);
    pipeline->forwards_all_headers = lexer_accept(&lexer, "*");
    return (pipeline->forwards_all_headers || parse_labels(&lexer, &pipeline->forwarded_headers)) &&
           lexer_expect_end(&lexer);
}

/* After the steps, wherever it is written, so that it sees every join. */
static bool compile_output(struct pipeline *pipeline, struct settings section,
                           const struct setting **fault, struct error *error) {
    static const struct {
        const char *name;
        bool (*compile)(struct pipeline *, const struct setting *, struct error *);
    } outputs[] = {
        {"key", compile_key},
        {"timestamp", compile_timestamp},
        {"select", compile_select},
        {"headers", compile_headers},
    };
    for (size_t i = 0; i < COUNT_OF(outputs); i++) {
        *fault = settings_find(section, outputs[i].name);
        if (*fault && !outputs[i].compile(pipeline, *fault, error))
            return false;
    }
    return true;
}

/* An unused join most often means a mistyped name, which would be read as a field. */
static bool refuse_unused(const struct names *names, struct slice join, struct error *error) {
    struct suggestion suggestion = {.typed = join};
    for (size_t i = 0; i < names->bare_fields.count; i++)
        suggestion_offer(&suggestion, names->bare_fields.names[i].data);
    if (suggestion.nearest)
        return fail(error, ERROR_INVALID, "`%s` is joined but never used; is `%s` meant to be it?",
                    join.data, suggestion.nearest);
    return fail(error, ERROR_INVALID,
                "`%s` is joined but never used; a join alone stops nothing, so add a step such "
                "as drop_if = \"%s\" is not null",
                join.data, join.data);
}

static bool check_joins_used(const struct pipeline *pipeline, const struct setting **fault,
                             struct error *error) {
    const struct names *names = &pipeline->names;
    for (size_t i = 0; i < pipeline->step_count; i++) {
        const struct step *step = &pipeline->steps[i];
        if (step->kind == STEP_JOIN && !names->joins[step->join].used) {
            *fault = step->source;
            return refuse_unused(names, names->join_names.names[step->join], error);
        }
    }
    return true;
}

struct pipeline *pipeline_compile(struct settings section, const struct compile_scope *scope,
                                  const struct setting **fault, struct error *error) {
    struct pipeline *pipeline = allocate(1, sizeof *pipeline);
    pipeline->steps = allocate(section.count, sizeof *pipeline->steps);
    names_init(&pipeline->names, scope);
    if (section_read_formats(section, &pipeline->names, fault, error) &&
        compile_steps(pipeline, section, fault, error) &&
        compile_output(pipeline, section, fault, error) && check_joins_used(pipeline, fault, error))
        return pipeline;
    pipeline_free(pipeline);
    return nullptr;
}

void pipeline_free(struct pipeline *pipeline) {
    if (!pipeline)
        return;
    names_free(&pipeline->names);
    selection_free(&pipeline->selection);
    name_set_free(&pipeline->forwarded_headers);
    free(pipeline->steps);
    free(pipeline);
}

size_t pipeline_table_count(const struct pipeline *pipeline) {
    return pipeline->names.tables.count;
}

const char *pipeline_table_name(const struct pipeline *pipeline, size_t table) {
    return pipeline->names.tables.names[table].data;
}

size_t pipeline_table_index(const struct pipeline *pipeline, const char *name) {
    return name_set_find(&pipeline->names.tables, slice_of(name));
}

const struct row_read *pipeline_row_read(const struct pipeline *pipeline, size_t index) {
    const struct buffer *reads = &pipeline->names.row_reads;
    return index < reads->size / sizeof(struct row_read)
               ? (const struct row_read *)reads->data + index
               : nullptr;
}

size_t pipeline_step_count(const struct pipeline *pipeline) {
    return pipeline->step_count;
}

const char *pipeline_step_name(const struct pipeline *pipeline, size_t step) {
    return pipeline->steps[step].name;
}

bool pipeline_step_is_keep_if(const struct pipeline *pipeline, size_t step) {
    return pipeline->steps[step].kind == STEP_KEEP_IF;
}

bool pipeline_reads_headers(const struct pipeline *pipeline) {
    return pipeline->names.headers.count || pipeline->forwarded_headers.count ||
           pipeline->forwards_all_headers;
}
