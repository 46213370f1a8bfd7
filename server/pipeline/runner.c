#include "pipeline/pipeline.h"

#include "base/iso8601.h"
#include "base/memory.h"
#include "format/stored_row.h"
#include "pipeline/program.h"
#include "pipeline/trace.h"

#include <inttypes.h>
#include <stdlib.h>

struct pipeline_runner {
    const struct pipeline *pipeline;
    struct inputs inputs;
    struct verdict verdict;
    struct buffer json;
    struct buffer headers;
    struct trace_step *trace;
    size_t steps_run;
};

struct pipeline_runner *pipeline_runner_new(const struct pipeline *pipeline) {
    struct pipeline_runner *runner = allocate(1, sizeof *runner);
    runner->pipeline = pipeline;
    inputs_init(&runner->inputs, &pipeline->names, &runner->verdict.cause);
    runner->trace = allocate(pipeline->step_count, sizeof *runner->trace);
    for (size_t i = 0; i < pipeline->step_count; i++)
        runner->trace[i] =
            (struct trace_step){.name = pipeline->steps[i].name, .text = pipeline->steps[i].text};
    return runner;
}

void pipeline_runner_free(struct pipeline_runner *runner) {
    if (!runner)
        return;
    inputs_free(&runner->inputs);
    buffer_free(&runner->json);
    buffer_free(&runner->headers);
    free(runner->trace);
    free(runner);
}

/* Below, OUTCOME_PASS means "go on". */

static enum outcome failure(const struct pipeline_runner *runner) {
    return runner->verdict.cause.code == ERROR_UNAVAILABLE ? OUTCOME_LATER : OUTCOME_FAILED;
}

static enum outcome run_condition(struct pipeline_runner *runner, const struct step *step,
                                  struct trace_step *trace) {
    bool drops = step->kind == STEP_DROP_IF;
    struct value truth;
    runner->inputs.evaluation.intolerable = drops ? NULL_STATED : NULL_NONE;
    if (!expr_evaluate(step->expr, TYPE_BOOLEAN, &runner->inputs.evaluation, &truth))
        return failure(runner);
    if (truth.kind == VALUE_BOOLEAN) {
        trace->result = truth.boolean ? "true" : "false";
        if (truth.boolean != drops)
            return OUTCOME_PASS;
        return drops ? OUTCOME_DROPPED : OUTCOME_FILTERED;
    }

    trace->result = "unknown";
    if (!drops) {
        runner->verdict.unknown_step = (int)(step - runner->pipeline->steps);
        return OUTCOME_FILTERED;
    }
    if (truth.cause == NULL_NO_ROW)
        return OUTCOME_PASS;
    refuse_null(&truth, "which leaves it undecided; use coalesce or `is null` if that is expected",
                &runner->verdict.cause);
    return OUTCOME_FAILED;
}

static enum outcome bind_row(struct pipeline_runner *runner, const struct step *step,
                             struct trace_step *trace) {
    const struct row *row = &trace->row;
    struct value *bound = &runner->inputs.rows[step->join];
    if (row->kind == ROW_ABSENT) {
        trace->result = "no row";
        *bound = value_null(NULL_NO_ROW);
        return OUTCOME_PASS;
    }
    if (row->kind == ROW_PRESENT && stored_row_read(row->value, bound)) {
        trace->result = "row";
        return OUTCOME_PASS;
    }
    trace->result = "bad row";
    struct slice why = row->kind == ROW_BAD ? row->value : SLICE("its stored form is damaged");
    error_set(&runner->verdict.cause, row->kind == ROW_BAD ? ERROR_INVALID : ERROR_DAMAGED,
              "the row at partition %" PRId32 " offset %" PRId64 " is bad: %.*s", row->partition,
              row->offset, SLICE_ARGS(why));
    return row->kind == ROW_BAD ? OUTCOME_FAILED : OUTCOME_LATER;
}

static enum outcome run_join(struct pipeline_runner *runner, const struct step *step,
                             const struct row_source *rows, struct trace_step *trace) {
    struct error *error = &runner->verdict.cause;
    struct value key;
    trace->row.kind = ROW_ABSENT;
    runner->inputs.evaluation.intolerable = NULL_STATED;
    if (!expr_evaluate(step->expr, TYPE_TEXT, &runner->inputs.evaluation, &key))
        return failure(runner);
    if (key.kind == VALUE_NULL && key.cause != NULL_NO_ROW) {
        refuse_null(&key, "so there is no key to look up", error);
        return OUTCOME_FAILED;
    }
    size_t table = runner->pipeline->names.joins[step->join].table;
    if (key.kind != VALUE_NULL && !rows->find(rows->context, table, key.bytes, &trace->row, error))
        return OUTCOME_LATER;
    return bind_row(runner, step, trace);
}

static enum outcome run_step(struct pipeline_runner *runner, const struct row_source *rows) {
    const struct step *step = &runner->pipeline->steps[runner->steps_run];
    struct trace_step *trace = &runner->trace[runner->steps_run++];
    trace->result = "error";
    enum outcome outcome = step->kind == STEP_JOIN ? run_join(runner, step, rows, trace)
                                                   : run_condition(runner, step, trace);
    if (outcome == OUTCOME_FAILED || outcome == OUTCOME_LATER)
        error_prefix(&runner->verdict.cause, "%s", step->name);
    return outcome;
}

static bool make_key(const struct expr *expr, struct evaluation *evaluation, struct slice *key) {
    struct value value;
    if (!expr_evaluate(expr, TYPE_TEXT, evaluation, &value))
        return false;
    *key = value.kind == VALUE_NULL ? (struct slice){} : value.bytes;
    return true;
}

static bool make_timestamp(const struct expr *expr, struct evaluation *evaluation,
                           int64_t *timestamp) {
    struct value value;
    if (!expr_evaluate(expr, TYPE_INTEGER, evaluation, &value))
        return false;
    if (value.kind == VALUE_NULL)
        return refuse_null(&value, "so there is no timestamp", evaluation->error);
    *timestamp = value.integer;
    if (value.integer >= ISO8601_END_MS)
        return fail(evaluation->error, ERROR_INVALID,
                    "the time is past the year 9999; it must be in milliseconds");
    return value.integer > 0 ||
           fail(evaluation->error, ERROR_INVALID,
                "the time is not after the start of 1970, so it cannot be written to Kafka");
}

static void forward_headers(struct pipeline_runner *runner, struct record *output) {
    const struct name_set *forwarded = &runner->pipeline->forwarded_headers;
    runner->headers.size = 0;
    for (size_t i = 0; i < output->header_count; i++)
        if (name_set_find(forwarded, output->headers[i].name) != NAME_ABSENT)
            buffer_append(&runner->headers, &output->headers[i], sizeof(struct header));
    output->headers = (const struct header *)runner->headers.data;
    output->header_count = runner->headers.size / sizeof(struct header);
}

static bool make_output(struct pipeline_runner *runner, struct record *output) {
    const struct pipeline *pipeline = runner->pipeline;
    struct evaluation *evaluation = &runner->inputs.evaluation;
    evaluation->intolerable = NULL_NONE;
    if (pipeline->key.name && !make_key(pipeline->key.expr, evaluation, &output->key))
        return fail_within(evaluation->error, "%s", pipeline->key.name);
    if (pipeline->timestamp.name &&
        !make_timestamp(pipeline->timestamp.expr, evaluation, &output->timestamp))
        return fail_within(evaluation->error, "%s", pipeline->timestamp.name);
    if (pipeline->select.name) {
        if (!selection_write(&pipeline->selection, &runner->inputs, &runner->json))
            return fail_within(evaluation->error, "%s", pipeline->select.name);
        output->value = buffer_slice(&runner->json);
    }
    if (!pipeline->forwards_all_headers)
        forward_headers(runner, output);
    return true;
}

static enum outcome run(struct pipeline_runner *runner, const struct record *record,
                        const struct row_source *rows) {
    struct inputs *inputs = &runner->inputs;
    inputs_start(inputs, record);
    if (!inputs_read_value(inputs, record->value))
        return failure(runner);
    if (inputs_value(inputs)->kind == VALUE_NULL)
        return OUTCOME_FILTERED;
    if (inputs->names->reads_key && !inputs_read_key(inputs, record->key))
        return failure(runner);

    while (runner->steps_run < runner->pipeline->step_count) {
        enum outcome outcome = run_step(runner, rows);
        if (outcome != OUTCOME_PASS)
            return outcome;
    }
    runner->verdict.output = *record;
    return make_output(runner, &runner->verdict.output) ? OUTCOME_PASS : failure(runner);
}

const struct verdict *pipeline_run(struct pipeline_runner *runner, const struct record *record,
                                   const struct row_source *rows) {
    runner->steps_run = 0;
    runner->verdict.unknown_step = -1;
    runner->verdict.outcome = run(runner, record, rows);
    return &runner->verdict;
}

struct trace pipeline_trace(struct pipeline_runner *runner, const struct record *record,
                            const struct row_source *rows) {
    const struct verdict *verdict = pipeline_run(runner, record, rows);
    return (struct trace){runner->trace, runner->steps_run, verdict};
}
