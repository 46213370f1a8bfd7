/* A pipeline and its tables made from text, and their results as text. Each result lasts until the
 * next call. */
#pragma once

#include "base/memory.h"
#include "format/stored_row.h"
#include "pipeline/compile.h"
#include "pipeline/trace.h"

#include <criterion/criterion.h>
#include <stdlib.h>

#define assert_holds(text, part)                                                    \
    do {                                                                            \
        const char *whole = (text);                                                 \
        cr_assert(strstr(whole, part), "`%.900s` does not hold `%s`", whole, part); \
    } while (0)

#define assert_is(text, expected)                                                           \
    do {                                                                                    \
        const char *actual = (text);                                                        \
        cr_assert(strcmp(actual, expected) == 0, "`%.900s` is not `%s`", actual, expected); \
    } while (0)

/* The tables are `list`, `other` and `hive.deny-set`. */
static struct job {
    char *text;
    struct setting settings[16];
    struct compile_scope scope;
    struct pipeline *pipeline;
    struct pipeline_runner *runner;
    struct row_format *format;
    struct row_decoder *decoder;
    struct row_change change;
    struct trace trace;
    struct buffer result;
    struct job_row {
        const char *key;
        struct row row;
    } rows[8];
    size_t row_count;
    bool tables_away;
} job;

static inline char *job_say(struct slice text) {
    job.result.size = 0;
    buffer_printf(&job.result, "%.*s", (int)text.size, text.data);
    return job.result.data;
}

/* From lines of `name = text`. */
static inline struct settings job_settings(const char *lines) {
    static const char *const tables[] = {"list", "other", "hive.deny-set"};
    static struct setting secrets[] = {
        {"pii", .text = "key"}, {"second", .text = "Jefe"}, {"empty", .text = ""}};
    job.scope = (struct compile_scope){
        tables, COUNT_OF(tables), {secrets, COUNT_OF(secrets)}, job.scope.schemas};
    free(job.text);
    char *rest = job.text = text_of("%s", lines);
    size_t count = 0;
    for (char *line = nullptr; (line = strsep(&rest, "\n")) && *line; count++) {
        const char *name = strsep(&line, " ");
        job.settings[count] = (struct setting){name, line + strlen("= "), .line = (int)count + 1};
    }
    return (struct settings){job.settings, count};
}

static inline const char *job_refusal(const struct setting *fault, const struct error *error) {
    job_say(SLICE(""));
    if (fault)
        buffer_printf(&job.result, "line %d: %s", fault->line, error->text);
    return job.result.data;
}

/* These two give "line N: why", or nothing if all is well. */
static inline const char *try_stream(const char *lines) {
    const struct setting *fault = nullptr;
    struct error error;
    pipeline_runner_free(job.runner);
    pipeline_free(job.pipeline);
    job.pipeline = pipeline_compile(job_settings(lines), &job.scope, &fault, &error);
    job.runner = job.pipeline ? pipeline_runner_new(job.pipeline) : nullptr;
    return job_refusal(job.pipeline ? nullptr : fault, &error);
}

static inline const char *try_table(const char *lines) {
    const struct setting *fault = nullptr;
    struct error error;
    row_decoder_free(job.decoder);
    row_format_free(job.format);
    job.format = row_format_compile(job_settings(lines), &job.scope, &fault, &error);
    job.decoder = job.format ? row_decoder_new(job.format) : nullptr;
    return job_refusal(job.format ? nullptr : fault, &error);
}

#define stream(lines) assert_is(try_stream(lines), "")
#define table(lines) assert_is(try_table(lines), "")

/* The row as JSON, or "deleted", "skipped", "bad: ...", "unreadable: ..." or "later: ...". */
static inline const char *decode(struct slice key, struct slice value) {
    struct record record = {"t", 1, 7, 1000, key, value, nullptr, 0};
    struct error error;
    const struct row *row = &job.change.row;
    job_say(SLICE(""));
    if (!row_decode(job.decoder, &record, &job.change, &error))
        buffer_printf(&job.result, "later: %s", error.text);
    else if (row->kind == ROW_ABSENT)
        buffer_printf(&job.result, job.change.key.data ? "deleted" : "skipped");
    else if (row->kind == ROW_BAD)
        buffer_printf(&job.result, "%s: %.*s", job.change.unreadable_key ? "unreadable" : "bad",
                      (int)row->value.size, row->value.data);
    else
        cr_assert(stored_row_to_json(row->value, &job.result));
    buffer_append_byte(&job.result, '\0');
    return job.result.data;
}

/* Both tables hold every row. Call it before stream(). */
static inline void add_row(const char *key, const char *json) {
    table("");
    decode(slice_of(key), slice_of(json));
    struct row row = job.change.row;
    row.value.data = memcpy(allocate(row.value.size, 1), row.value.data, row.value.size);
    job.rows[job.row_count++] = (struct job_row){key, row};
}

static inline bool job_find(void *context, size_t table, struct slice key, struct row *row,
                            struct error *error) {
    *row = (struct row){.kind = ROW_ABSENT};
    for (size_t i = 0; i < job.row_count; i++)
        if (slice_equal(key, slice_of(job.rows[i].key)))
            *row = job.rows[i].row;
    return !job.tables_away || fail(error, ERROR_NOT_READY, "the table is loading");
}

/* The value that is written, or the verdict in words. */
static inline const char *run_record(struct record record) {
    job.trace = pipeline_trace(job.runner, &record, &(struct row_source){.find = job_find});
    if (job.trace.verdict->outcome == OUTCOME_PASS)
        return job_say(job.trace.verdict->output.value);
    job.result.size = 0;
    trace_describe_verdict(&job.trace, &job.result);
    buffer_append_byte(&job.result, '\0');
    return job.result.data;
}

static inline const char *run_bytes(struct slice key, struct slice value) {
    return run_record((struct record){"in", 3, 42, 1700000000123, key, value, nullptr, 0});
}

static inline const char *run(const char *key, const char *value) {
    return run_bytes(key ? slice_of(key) : (struct slice){}, slice_of(value));
}

static inline const char *output_key() {
    return job_say(job.trace.verdict->output.key);
}

/* JSON is written in tests with ' for ". Several results can be alive at once. */
static inline const char *json(const char *text) {
    static char *results[8];
    static size_t next;
    char **result = &results[next++ % COUNT_OF(results)];
    free(*result);
    *result = text_of("%s", text);
    for (char *at = *result; (at = strchr(at, '\''));)
        *at = '"';
    return *result;
}
