/* What a stream says of itself. */
#include "stream/internal.h"
#include "stream/start.h"

#include <stdio.h>

const char *stream_state_name(enum stream_state state) {
    static const char *const names[] = {"waiting", "running", "paused", "failed"};
    return names[state];
}

static bool all_paused(const struct stream *stream) {
    for (size_t source = 0; source < stream->options->from_count; source++) {
        const char *topic = stream->options->from[source];
        int32_t known = stream->sources[source].partition_count;
        for (int32_t partition = known ? 0 : PARTITION_ALL; partition < known; partition++)
            if (!pauses_cover(&stream->pauses, topic, partition) &&
                (!known || may_read(stream->options, (struct position){topic, partition, 0})))
                return false;
    }
    return true;
}

static bool waits_for_a_table(const struct stream *stream, struct buffer *reason) {
    for (size_t i = 0; i < stream->table_count; i++) {
        struct error why;
        struct view *view = table_view(stream->tables[i], (struct freshness){}, &why);
        view_close(view);
        if (!view) {
            buffer_printf(reason, "%s", why.text);
            return true;
        }
    }
    return false;
}

static bool waits_for_kafka(const struct stream *stream, struct buffer *reason) {
    const char *cause = stream->topic_trouble.text;
    for (int64_t i = 0; !*cause && i < stream->options->threads; i++)
        cause = stream->reports[i].waiting_for.text;
    buffer_printf(reason, "%s", cause);
    return *cause != '\0';
}

static enum stream_state state_of(const struct stream *stream, struct buffer *reason) {
    if (stream->failure.text[0]) {
        buffer_printf(reason, "%s", stream->failure.text);
        return STREAM_FAILED;
    }
    bool paused = all_paused(stream);
    if (!paused && (waits_for_a_table(stream, reason) || waits_for_kafka(stream, reason)))
        return STREAM_WAITING;
    buffer_printf(reason, stream->pauses.count ? "an operator paused " : "all is well");
    pauses_describe(&stream->pauses, reason);
    return paused ? STREAM_PAUSED : STREAM_RUNNING;
}

void stream_status(struct stream *stream, struct stream_status *status) {
    struct buffer reason = {};
    monitor_enter(&stream->monitor);
    status->state = state_of(stream, &reason);
    struct stream_figures *figures = &status->figures;
    *figures = stream->totals;
    for (int64_t i = 0; i < stream->options->threads; i++) {
        const struct report *report = &stream->reports[i];
        figures->partitions += report->partitions;
        bool known =
            figures->lag != METRIC_UNKNOWN && report->in_session && report->lag != METRIC_UNKNOWN;
        figures->lag = known ? figures->lag + report->lag : METRIC_UNKNOWN;
    }
    monitor_leave(&stream->monitor);
    snprintf(status->reason, sizeof status->reason, "%s", reason.data);
    buffer_free(&reason);
}

int64_t stream_unknowns(struct stream *stream, size_t step) {
    monitor_enter(&stream->monitor);
    int64_t unknowns = stream->unknowns[step];
    monitor_leave(&stream->monitor);
    return unknowns;
}
