/* Messages read from topics, run past tables and written on. Any thread may call anything here
 * between open and close. */
#pragma once

#include "base/metrics.h"
#include "kafka/position.h"
#include "pipeline/pipeline.h"
#include "table/table.h"

enum start_kind { START_EARLIEST, START_LATEST, START_TIME, START_NONE };

struct start {
    enum start_kind kind;
    int64_t time_ms;
};

struct stream_options {
    const char *name; /* safe as a file's name */
    const char **from;
    size_t from_count;
    const char *to;
    const char *dead_letter; /* or null */
    const char *dropped_to;  /* or null */
    const char *group;
    struct settings kafka;
    const struct pipeline *pipeline;
    struct start start;
    struct position *partitions; /* hand-assigned, offsets unused; none to let the group decide */
    size_t partition_count;
    int64_t threads;
    bool exactly_once;
    int64_t commit_interval_ms; /* 0 commits as soon after processing as is cheap */
    int64_t freshness_ms;       /* 0 is strict */
};

static inline bool stream_joins_group(const struct stream_options *options) {
    return options->partition_count == 0;
}

struct stream;

/* Starts the workers. tables[i] is the table named by pipeline_table_name(pipeline, i); the array
 * is copied. The options and the tables must outlive the stream. */
struct stream *stream_open(const struct stream_options *options, struct table *const *tables,
                           const char *state_dir, struct error *error);

/* Asks the workers to finish, commit and leave the group. Does not block. */
void stream_stop(struct stream *stream);

/* Stops and frees it. With no broker to answer, this can outlast the process's patience, and it is
 * safe to exit meanwhile. */
void stream_close(struct stream *stream);

const struct stream_options *stream_options(const struct stream *stream);

enum stream_state { STREAM_WAITING, STREAM_RUNNING, STREAM_PAUSED, STREAM_FAILED };
enum { STREAM_STATE_COUNT = STREAM_FAILED + 1 };

const char *stream_state_name(enum stream_state state);

struct stream_status {
    enum stream_state state;
    char reason[LIMIT_ERROR_TEXT];
    struct stream_figures figures;
};

void stream_status(struct stream *stream, struct stream_status *status);

/* Messages that a step of the pipeline filtered by being unknown. */
int64_t stream_unknowns(struct stream *stream, size_t step);

/* The controls below block, for seconds at worst, and are called one at a time. A topic is
 * one that the stream reads. */

/* A null topic is the whole stream, and PARTITION_ALL a whole topic. When pause returns, what was
 * processed is committed and nothing more is, unless Kafka has held a worker up for all that time
 * or refused its commit. Resuming a failed stream tries its message again. */
bool stream_pause(struct stream *stream, const char *topic, int32_t partition, struct error *error);
bool stream_resume(struct stream *stream, const char *topic, int32_t partition,
                   struct error *error);

/* Moves the given partitions to their offsets or, given none, every partition to `start`. Refused
 * while the group has members elsewhere. */
bool stream_seek(struct stream *stream, struct start start, const struct position *positions,
                 size_t count, struct error *error);

/* Passes over the message that stopped the stream, and says which that was. */
bool stream_skip(struct stream *stream, struct position *skipped, struct error *error);
