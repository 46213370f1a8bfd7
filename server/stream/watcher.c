/* Keeps a stream's knowledge of its topics current: that they exist and are still the same ones,
 * where the sources end, and what the sinks accept. */
#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "stream/internal.h"

#include <stdlib.h>

enum { WATCH_MS = 1000, RETRY_MS = 200 };

/* Workers start again, since their handles and offsets are of a topic that is gone. */
static void begin_new_edition(struct stream *stream) {
    stream->topics_exist = false;
    stream->topics_edition++;
    stream->skips.size = 0;
    stream->failure.text[0] = '\0';
    stream_issue_orders(stream);
}

static bool watch(struct stream *stream, struct probe *probe, const char *topic,
                  struct topic_facts *published, struct error *error) {
    /* Only this thread changes what is published, so it may read that outside the monitor. */
    struct topic_facts facts = {};
    topic_facts_copy(&facts, published);
    bool answered = probe_survey(probe, topic, &facts, error);
    bool missing = !answered && error->code == ERROR_NOT_FOUND;

    monitor_enter(&stream->monitor);
    if (published->partition_count &&
        (missing || strcmp(published->identity, facts.identity) != 0)) {
        log_warning(stream->subject, "topic %s was %s", topic, missing ? "deleted" : "recreated");
        topic_facts_clear(published);
        begin_new_edition(stream);
    }
    bool is_source = stream_source_index(stream, topic) < stream->options->from_count;
    bool grew = published->partition_count && facts.partition_count > published->partition_count;
    if (is_source && grew && stream_joins_group(stream->options))
        stream_issue_orders(stream);
    if (answered)
        topic_facts_copy(published, &facts);
    monitor_leave(&stream->monitor);
    topic_facts_clear(&facts);
    return answered;
}

static bool watch_all(struct stream *stream, struct probe *probe, struct error *error) {
    for (size_t i = 0; i < stream->options->from_count; i++)
        if (!watch(stream, probe, stream->options->from[i], &stream->sources[i], error))
            return false;
    for (size_t i = 0; i < SINK_COUNT; i++)
        if (stream->sink_names[i] &&
            !watch(stream, probe, stream->sink_names[i], &stream->sinks[i], error))
            return false;
    return true;
}

void *watcher_run(void *argument) {
    struct stream *stream = argument;
    struct probe *probe = probe_new(stream->subject, &stream->options->kafka, PROBE_FOR_STREAM);
    for (bool stopping = false; !stopping;) {
        struct error error = {};
        bool answered = watch_all(stream, probe, &error);
        monitor_enter(&stream->monitor);
        if (!answered && strcmp(error.text, stream->topic_trouble.text) != 0)
            log_warning(stream->subject, "%s", error.text);
        stream->topic_trouble = answered ? (struct error){} : error;
        stream->topics_exist |= answered;
        monitor_notify(&stream->monitor);
        int64_t due_ms = clock_steady_ms() + (answered ? WATCH_MS : RETRY_MS);
        while (!stream->stopping && monitor_wait_until(&stream->monitor, due_ms))
            continue;
        stopping = stream->stopping;
        monitor_leave(&stream->monitor);
    }
    probe_free(probe);
    return nullptr;
}
