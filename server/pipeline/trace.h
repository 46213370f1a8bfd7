/* One run of a pipeline told step by step, for `ktabled try` and `ktable explain`. */
#pragma once

#include "pipeline/pipeline.h"

struct trace_step {
    const char *name;   /* as in "drop_if line 12" */
    const char *text;   /* the setting as the file has it, on one line */
    const char *result; /* "true", "false", "unknown", "row", "no row", "bad row" or "error" */
    struct row row;     /* what a join found; ROW_ABSENT otherwise */
};

/* The steps that ran. It borrows from the runner, until the next run. */
struct trace {
    const struct trace_step *steps;
    size_t count;
    const struct verdict *verdict;
};

/* As pipeline_run. */
struct trace pipeline_trace(struct pipeline_runner *runner, const struct record *record,
                            const struct row_source *rows);

/* "passed", "filtered", "dropped", "failed" or "undecided". */
const char *outcome_name(enum outcome outcome);

/* Each appends one line with no newline, and with no key or value in it. */

/* As in "join line 11: blacklist on kafka.key -> row at partition 0 offset 7, 3h old". */
void trace_describe_step(const struct trace_step *step, int64_t now_ms, struct buffer *line);

/* As in "dropped by drop_if line 12: hash in split(blacklist.hashes, ',')". */
void trace_describe_verdict(const struct trace *trace, struct buffer *line);
