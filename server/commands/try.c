#include "base/clock.h"
#include "base/memory.h"
#include "commands/command.h"
#include "commands/record_file.h"
#include "commands/sample_table.h"
#include "pipeline/trace.h"

#include <stdio.h>
#include <stdlib.h>

struct trial {
    const struct config *config;
    const struct stream_options *stream;
    struct sample_table *tables; /* by the pipeline's indexes */
    struct pipeline_runner *runner;
    bool shows_steps;
    size_t first_failure; /* its line, or 0 */
    struct buffer report;
};

static bool load_named(struct trial *trial, const char *name, const char *path,
                       struct error *error) {
    const struct pipeline *pipeline = trial->stream->pipeline;
    const struct table_options *options = config_table(trial->config, name, error);
    if (!options)
        return false;
    size_t index = pipeline_table_index(pipeline, name);
    if (index != NAME_ABSENT)
        return sample_table_load(&trial->tables[index], options, path, error);
    fprintf(stderr, "note: stream %s does not join table %s\n", trial->stream->name, name);
    return true;
}

static bool load_table(struct trial *trial, const char *option, struct error *error) {
    const char *equals = strchr(option, '=');
    if (!equals)
        return fail(error, ERROR_USAGE, "--table takes NAME=FILE");
    char *name = text_of("%.*s", (int)(equals - option), option);
    bool loaded = load_named(trial, name, equals + 1, error);
    free(name);
    return loaded;
}

static bool load_tables(struct trial *trial, struct settings options, struct error *error) {
    for (size_t i = 0; i < options.count; i++)
        if (strcmp(options.items[i].name, "table") == 0 &&
            !load_table(trial, options.items[i].text, error))
            return false;
    for (size_t i = 0; i < pipeline_table_count(trial->stream->pipeline); i++) {
        const char *name = pipeline_table_name(trial->stream->pipeline, i);
        if (!trial->tables[i].keys.count)
            fprintf(stderr, "note: table %s is empty; give it rows with --table %s=FILE\n", name,
                    name);
    }
    return true;
}

static bool find_row(void *tables, size_t table, struct slice key, struct row *row,
                     struct error *error) {
    *row = sample_table_find((struct sample_table *)tables + table, key);
    return true;
}

static void print_bytes(struct slice bytes, char end, FILE *file) {
    if (bytes.size)
        fwrite(bytes.data, 1, bytes.size, file);
    putc(end, file);
}

static void report(struct trial *trial, const struct record_line *line, const struct trace *trace) {
    struct buffer *text = &trial->report;
    text->size = 0;
    buffer_printf(text, "%s:%zu: ", line->file, line->number);
    trace_describe_verdict(trace, text);
    if (line->lacks_separator && trace->verdict->outcome == OUTCOME_FAILED)
        buffer_printf(text, " (the line has no `|` between a key and a value)");
    for (size_t i = 0; trial->shows_steps && i < trace->count; i++) {
        buffer_printf(text, "\n  ");
        trace_describe_step(&trace->steps[i], clock_wall_ms(), text);
    }
    fflush(stdout); /* keeps the two in order where they go to one place */
    print_bytes(buffer_slice(text), '\n', stderr);
}

static bool try_line(void *context, const struct record_line *line, struct error *error) {
    struct trial *trial = context;
    struct row_source rows = {find_row, trial->tables};
    struct trace trace = pipeline_trace(trial->runner, &line->record, &rows);
    for (int attempt = 1; trace.verdict->outcome == OUTCOME_LATER; attempt++) {
        *error = trace.verdict->cause;
        if (attempt == SAMPLE_ATTEMPTS)
            return false;
        trace = pipeline_trace(trial->runner, &line->record, &rows);
    }

    const struct verdict *verdict = trace.verdict;
    if (verdict->outcome != OUTCOME_PASS || trial->shows_steps)
        report(trial, line, &trace);
    if (verdict->outcome == OUTCOME_PASS) {
        print_bytes(verdict->output.key, '|', stdout);
        print_bytes(verdict->output.value, '\n', stdout);
    }
    if (verdict->outcome == OUTCOME_FAILED && !trial->first_failure)
        trial->first_failure = line->number;
    return true;
}

static bool run_trial(struct trial *trial, struct settings options, struct error *error) {
    if (!load_tables(trial, options, error) ||
        !record_file_read(nullptr, trial->stream->from[0], try_line, trial, error))
        return false;
    return !trial->first_failure || trial->stream->dead_letter ||
           fail(error, ERROR_INVALID, "with no dead_letter, stream %s would stop at stdin:%zu",
                trial->stream->name, trial->first_failure);
}

static bool try(const struct invocation *invocation, struct error *error) {
    const char *name = invocation->operand_count ? invocation->operands[0] : nullptr;
    const struct stream_options *stream = config_stream(invocation->config, name, error);
    if (!stream)
        return false;
    size_t table_count = pipeline_table_count(stream->pipeline);
    struct trial trial = {
        .config = invocation->config,
        .stream = stream,
        .tables = allocate(table_count, sizeof *trial.tables),
        .runner = pipeline_runner_new(stream->pipeline),
        .shows_steps = invocation_option(invocation, "steps"),
    };
    bool done = run_trial(&trial, invocation->options, error);
    for (size_t i = 0; i < table_count; i++)
        sample_table_free(&trial.tables[i]);
    free(trial.tables);
    pipeline_runner_free(trial.runner);
    buffer_free(&trial.report);
    return done;
}

static const struct command_option options[] = {
    {"table", "NAME=FILE", "Rows for a table, in the same form. May be repeated."},
    {"steps", nullptr, "Report every step of every message."},
    {},
};

const struct command command_try = {
    .name = "try",
    .summary = "Run a stream on key|value lines or kcat -J output, with no broker.",
    .operands = "[STREAM]",
    .max_operands = 1,
    .options = options,
    .scope = CONFIG_JOBS,
    .run = try,
};
