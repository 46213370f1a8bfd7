/* One message run through a stream's steps against the live tables, with nothing written. It runs
 * on a helper's thread, since reading a message can mean asking the schema registry. */
#include "base/clock.h"
#include "base/memory.h"
#include "pipeline/trace.h"
#include "rpc/methods.h"
#include "rpc/rows.h"

#include <stdlib.h>

struct trial {
    struct call *call;
    struct stream *stream;
    const struct pipeline *pipeline;
    struct record record;
    struct header *headers;
    struct view **views; /* by the pipeline's indexes, each opened when first joined */
};

static bool take_nullable(struct call *call, const char *what, struct slice *bytes) {
    return call_take_nothing(call) || call_take_bytes(call, what, bytes);
}

static bool take_headers(struct call *call, struct trial *trial) {
    size_t count;
    if (!wire_read_count(&call->request.params, WIRE_MAP, &count) || count > WIRE_MAX_KEYS)
        return fail(&call->error, ERROR_INVALID, "headers must be a map of %d at most",
                    WIRE_MAX_KEYS);
    free(trial->headers);
    trial->record.headers = trial->headers = allocate(count, sizeof(struct header));
    trial->record.header_count = count;
    for (size_t i = 0; i < count; i++)
        if (!call_take_bytes(call, "a header's name", &trial->headers[i].name) ||
            !take_nullable(call, "a header's value", &trial->headers[i].value))
            return false;
    return true;
}

static bool take_option(struct call *call, struct ktable_bytes name, void *context) {
    struct trial *trial = context;
    if (wire_is(name, "headers"))
        return take_headers(call, trial);
    if (wire_is(name, "topic"))
        return call_take_topic(call, trial->stream, &trial->record.topic);
    if (wire_is(name, "timestamp"))
        return call_take_integer(call, "timestamp", 0, INT64_MAX, &trial->record.timestamp);
    return fail(&call->error, ERROR_INVALID, "no such option; there are: headers topic timestamp");
}

static bool find_row(void *context, size_t index, struct slice key, struct row *row,
                     struct error *error) {
    struct trial *trial = context;
    if (!trial->views[index]) {
        struct slice name = slice_of(pipeline_table_name(trial->pipeline, index));
        struct served_table *served = service_find_table(trial->call->service, name, error);
        if (served)
            trial->views[index] = table_view(served->table, (struct freshness){}, error);
    }
    return trial->views[index] && view_get(trial->views[index], key, row, error);
}

/* Writes the line as a field, and empties it. */
static void write_line(struct call *call, const char *name, struct buffer *line) {
    wire_write_text(&call->result, name);
    call_write_text(call, buffer_slice(line));
    buffer_free(line);
}

static bool write_step(struct call *call, const struct trace_step *step) {
    msgpack_pack_map(&call->result, 5);
    call_write_field(call, "name", step->name);
    call_write_field(call, "text", step->text);
    call_write_field(call, "result", step->result);
    struct buffer line = {};
    trace_describe_step(step, clock_wall_ms(), &line);
    write_line(call, "summary", &line);
    wire_write_text(&call->result, "row");
    return write_row(call, &step->row, KTABLE_META | WIRE_PARTIAL);
}

/* The output can hold an HMAC of whatever the client chose, and with that it could put names to the
 * sink's keys. So it goes only to those who could read the secret anyway. */
static void write_output(struct call *call, const struct verdict *verdict) {
    wire_write_text(&call->result, "output");
    if (verdict->outcome != OUTCOME_PASS || !call->trusted) {
        msgpack_pack_nil(&call->result);
        return;
    }
    msgpack_pack_map(&call->result, 3);
    wire_write_text(&call->result, "key");
    call_write_bytes(call, verdict->output.key);
    wire_write_text(&call->result, "value");
    call_write_bytes(call, verdict->output.value);
    call_write_figure(call, "timestamp", verdict->output.timestamp);
}

static bool write_trace(struct call *call, const struct trace *trace) {
    if (trace->verdict->outcome == OUTCOME_LATER) {
        call->error = trace->verdict->cause;
        return false;
    }
    msgpack_pack_map(&call->result, 4);
    call_write_field(call, "verdict", outcome_name(trace->verdict->outcome));
    struct buffer line = {};
    trace_describe_verdict(trace, &line);
    write_line(call, "summary", &line);
    write_output(call, trace->verdict);
    wire_write_text(&call->result, "steps");
    msgpack_pack_array(&call->result, trace->count);
    for (size_t i = 0; i < trace->count; i++)
        if (!write_step(call, &trace->steps[i]))
            return false;
    return true;
}

static bool run_trial(struct trial *trial) {
    size_t table_count = pipeline_table_count(trial->pipeline);
    trial->views = allocate(table_count, sizeof(struct view *));
    struct pipeline_runner *runner = pipeline_runner_new(trial->pipeline);
    struct trace trace =
        pipeline_trace(runner, &trial->record, &(struct row_source){find_row, trial});
    bool written = write_trace(trial->call, &trace);
    pipeline_runner_free(runner);
    for (size_t i = 0; i < table_count; i++)
        if (trial->views[i])
            view_close(trial->views[i]);
    free(trial->views);
    return written;
}

bool method_explain(struct call *call) {
    struct stream *stream = call_take_stream(call);
    if (!stream)
        return false;
    const struct stream_options *options = stream_options(stream);
    struct trial trial = {
        .call = call,
        .stream = stream,
        .pipeline = options->pipeline,
        .record = {.topic = options->from[0], .timestamp = clock_wall_ms()},
    };
    bool explained = take_nullable(call, "the key", &trial.record.key) &&
                     take_nullable(call, "the value", &trial.record.value) &&
                     call_take_options(call, take_option, &trial) && run_trial(&trial);
    free(trial.headers);
    return explained;
}
