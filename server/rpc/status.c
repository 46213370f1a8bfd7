#include "rpc/methods.h"

#define WRITE_FIGURE(field, kind, family, help) call_write_figure(call, #field, figures->field);
#define WRITE_LOOKUPS(name, label) call_write_figure(call, label, served->lookups[LOOKUP_##name]);
#define FIGURE_COUNT(figures) (sizeof *(figures) / sizeof(int64_t))

/* A table's or a stream's entry: its name, and a map with this many fields beyond these two. */
static void begin_entry(struct call *call, const char *name, const char *state, const char *reason,
                        size_t more_fields) {
    call_write_text(call, slice_of(name));
    msgpack_pack_map(&call->result, 2 + more_fields);
    call_write_field(call, "state", state);
    call_write_field(call, "reason", reason);
}

static void begin_map(struct call *call, const char *name, size_t count) {
    wire_write_text(&call->result, name);
    msgpack_pack_map(&call->result, count);
}

static void write_table(struct call *call, const struct served_table *served) {
    struct table_status status;
    table_status(served->table, &status);
    const struct table_figures *figures = &status.figures;
    begin_entry(call, table_options(served->table)->name, table_state_name(status.state),
                status.reason, FIGURE_COUNT(figures) + 1);
    TABLE_METRICS(WRITE_FIGURE)
    begin_map(call, "lookups", LOOKUP_RESULT_COUNT);
    LOOKUP_RESULTS(WRITE_LOOKUPS)
}

static void write_stream(struct call *call, struct stream *stream) {
    const struct stream_options *options = stream_options(stream);
    struct stream_status status;
    stream_status(stream, &status);
    const struct stream_figures *figures = &status.figures;
    begin_entry(call, options->name, stream_state_name(status.state), status.reason,
                FIGURE_COUNT(figures) + 1);
    STREAM_METRICS(WRITE_FIGURE)
    size_t steps = pipeline_step_count(options->pipeline);
    begin_map(call, "unknowns", steps);
    for (size_t step = 0; step < steps; step++)
        call_write_figure(call, pipeline_step_name(options->pipeline, step),
                          stream_unknowns(stream, step));
}

bool method_status(struct call *call) {
    const struct service *service = call->service;
    msgpack_pack_map(&call->result, 3);

    begin_map(call, "tables", service->table_count);
    for (size_t i = 0; i < service->table_count; i++)
        write_table(call, &service->tables[i]);

    begin_map(call, "streams", service->stream_count);
    for (size_t i = 0; i < service->stream_count; i++)
        write_stream(call, service->streams[i]);

    const struct socket_figures *figures = &service->socket;
    begin_map(call, "server", FIGURE_COUNT(figures) + 1);
    call_write_field(call, "version", KTABLED_VERSION);
    SOCKET_METRICS(WRITE_FIGURE)
    return true;
}
