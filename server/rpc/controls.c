/* The methods that change things. They run one at a time, on their helper's thread. */
#include "base/iso8601.h"
#include "base/memory.h"
#include "base/typed.h"
#include "rpc/methods.h"

#include <stdlib.h>

static bool done(struct call *call) {
    msgpack_pack_nil(&call->result);
    return true;
}

bool method_rebuild(struct call *call) {
    struct served_table *served = call_take_table(call);
    if (!served)
        return false;
    table_rebuild(served->table);
    return done(call);
}

static bool take_partition(struct call *call, int32_t *partition) {
    int64_t number;
    if (!call_take_integer(call, "the partition", 0, INT32_MAX, &number))
        return false;
    *partition = (int32_t)number;
    return true;
}

typedef bool flow_control(struct stream *stream, const char *topic, int32_t partition,
                          struct error *error);

static bool control_flow(struct call *call, flow_control *control) {
    struct stream *stream = call_take_stream(call);
    const char *topic = nullptr;
    int32_t partition = PARTITION_ALL;
    if (!stream || !(call_take_nothing(call) || call_take_topic(call, stream, &topic)) ||
        !(call_take_nothing(call) || take_partition(call, &partition)))
        return false;
    if (!topic && partition != PARTITION_ALL)
        return fail(&call->error, ERROR_INVALID, "a partition needs its topic");
    return control(stream, topic, partition, &call->error) && done(call);
}

bool method_pause(struct call *call) {
    return control_flow(call, stream_pause);
}

bool method_resume(struct call *call) {
    return control_flow(call, stream_resume);
}

static bool take_position(struct call *call, struct stream *stream, struct position *position) {
    size_t items;
    if (!wire_read_count(&call->request.params, WIRE_ARRAY, &items) || items != 3)
        return fail(&call->error, ERROR_INVALID, "a position is [topic, partition, offset]");
    return call_take_topic(call, stream, &position->topic) &&
           take_partition(call, &position->partition) &&
           call_take_integer(call, "the offset", 0, INT64_MAX, &position->offset);
}

static bool seek_positions(struct call *call, struct stream *stream, size_t count) {
    if (count == 0 || count > WIRE_MAX_KEYS)
        return fail(&call->error, ERROR_INVALID, "seek takes from 1 to %d positions",
                    WIRE_MAX_KEYS);
    struct position *positions = allocate(count, sizeof *positions);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = take_position(call, stream, &positions[i]);
    ok = ok && stream_seek(stream, (struct start){START_NONE, 0}, positions, count, &call->error);
    free(positions);
    return ok;
}

static bool take_start(struct call *call, struct start *start) {
    struct wire_reader *params = &call->request.params;
    struct ktable_bytes word;
    *start = (struct start){START_TIME, -1};
    if (!wire_read_bytes(params, &word))
        wire_read_integer(params, &start->time_ms);
    else if (wire_is(word, "earliest"))
        start->kind = START_EARLIEST;
    else if (wire_is(word, "latest"))
        start->kind = START_LATEST;
    else if (!iso8601_parse((struct slice){word.data, word.size}, &start->time_ms))
        start->time_ms = -1;
    if (!typed_time_has_come(start->time_ms, &call->error))
        return false;
    return start->kind != START_TIME || start->time_ms >= 0 ||
           fail(&call->error, ERROR_INVALID,
                "the target must be earliest, latest, offsets, or a time since 1970 such as "
                "2026-01-31T08:00:00Z");
}

bool method_seek(struct call *call) {
    struct stream *stream = call_take_stream(call);
    if (!stream)
        return false;
    size_t count;
    if (wire_read_count(&call->request.params, WIRE_ARRAY, &count))
        return seek_positions(call, stream, count) && done(call);
    struct start start;
    return take_start(call, &start) && stream_seek(stream, start, nullptr, 0, &call->error) &&
           done(call);
}

bool method_skip(struct call *call) {
    struct stream *stream = call_take_stream(call);
    struct position skipped;
    if (!stream || !stream_skip(stream, &skipped, &call->error))
        return false;
    msgpack_pack_map(&call->result, 3);
    call_write_field(call, "topic", skipped.topic);
    call_write_figure(call, "partition", skipped.partition);
    call_write_figure(call, "offset", skipped.offset);
    return true;
}
