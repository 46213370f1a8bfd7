/* What a stream does to one message: (record, rows) -> verdict, with no I/O of its own. */
#pragma once

#include "base/error.h"
#include "expr/expr.h"
#include "value/name_set.h"
#include "value/record.h"

/* A stream's compiled steps. It never changes, so threads share it. */
struct pipeline;

/* The distinct tables that are joined. A row_source is asked by these indexes. */
size_t pipeline_table_count(const struct pipeline *pipeline);
const char *pipeline_table_name(const struct pipeline *pipeline, size_t table);

/* NAME_ABSENT if it is not joined. */
size_t pipeline_table_index(const struct pipeline *pipeline, const char *name);

/* The keep_if, drop_if and join steps in order, named as in "keep_if line 12". */
size_t pipeline_step_count(const struct pipeline *pipeline);
const char *pipeline_step_name(const struct pipeline *pipeline, size_t step);
bool pipeline_step_is_keep_if(const struct pipeline *pipeline, size_t step);

/* What an expression reads of a joined table's rows. */
struct row_read {
    size_t table;
    const struct path_step *path; /* null for the whole row */
};

/* Null past the last. */
const struct row_read *pipeline_row_read(const struct pipeline *pipeline, size_t index);

/* If not, the caller may leave a record's headers out. */
bool pipeline_reads_headers(const struct pipeline *pipeline);

struct row_source {
    /* False if the table cannot answer now. The row stays valid until the verdict is dropped. */
    bool (*find)(void *context, size_t table, struct slice key, struct row *row,
                 struct error *error);
    void *context;
};

enum outcome {
    OUTCOME_PASS,
    OUTCOME_FILTERED,
    OUTCOME_DROPPED,
    OUTCOME_FAILED, /* the message's own fault, for good */
    OUTCOME_LATER,  /* nobody can tell yet: ask again with the same record */
};

struct verdict {
    enum outcome outcome;
    struct record output; /* of a pass: key, value, timestamp and headers */
    int unknown_step;     /* the keep_if that filtered by being unknown, else -1 */
    struct error cause;   /* of OUTCOME_FAILED and OUTCOME_LATER */
};

/* One thread's working memory for a pipeline, which must outlive it. */
struct pipeline_runner;

struct pipeline_runner *pipeline_runner_new(const struct pipeline *pipeline);
void pipeline_runner_free(struct pipeline_runner *runner);

/* The verdict borrows from the runner and the record, until the next call. */
const struct verdict *pipeline_run(struct pipeline_runner *runner, const struct record *record,
                                   const struct row_source *rows);
