#include "stream/stream.h"

#include "base/files.h"
#include "base/log.h"
#include "base/memory.h"
#include "stream/internal.h"

#include <stdlib.h>

/* Nothing here fails: without its old name, a restarted instance only has to wait for the group. */
static struct token instance_token(const char *subject, const char *folder) {
    char *path = text_of("%s/instance", folder);
    struct token token = random_token();
    struct buffer stored = {};
    struct error error;
    size_t size = strlen(token.text);
    bool read = file_read(path, size, &stored, &error);
    buffer_append_byte(&stored, '\0');
    if (read && strspn(stored.data, "0123456789abcdef") == size)
        memcpy(token.text, stored.data, size);
    else if (!folder_make(folder, &error) || !file_replace(path, slice_of(token.text), &error))
        log_warning(subject, "%s", error.text);
    buffer_free(&stored);
    free(path);
    return token;
}

static void stream_free(struct stream *stream) {
    for (size_t i = 0; i < stream->options->from_count; i++)
        topic_facts_clear(&stream->sources[i]);
    for (size_t i = 0; i < SINK_COUNT; i++)
        topic_facts_clear(&stream->sinks[i]);
    pauses_clear(&stream->pauses);
    monitor_destroy(&stream->monitor);
    buffer_free(&stream->skips);
    free(stream->sources);
    free(stream->unknowns);
    free(stream->reports);
    free((void *)stream->tables);
    free(stream->pauses_path);
    free(stream->subject);
    free(stream);
}

struct stream *stream_open(const struct stream_options *options, struct table *const *tables,
                           const char *state_dir, struct error *error) {
    struct stream *stream = allocate(1, sizeof *stream);
    char *folder = text_of("%s/streams/%s", state_dir, options->name);
    *stream = (struct stream){
        .options = options,
        .subject = text_of("stream %s", options->name),
        .pauses_path = text_of("%s/paused", folder),
        .table_count = pipeline_table_count(options->pipeline),
        .sink_names = {options->to, options->dead_letter, options->dropped_to},
        .reports = allocate((size_t)options->threads, sizeof(struct report)),
        .unknowns = allocate(pipeline_step_count(options->pipeline), sizeof(int64_t)),
        .sources = allocate(options->from_count, sizeof(struct topic_facts)),
    };
    monitor_init(&stream->monitor);
    stream->instance = instance_token(stream->subject, folder);
    free(folder);
    stream->tables = allocate(stream->table_count, sizeof(struct table *));
    for (size_t i = 0; i < stream->table_count; i++)
        stream->tables[i] = tables[i];
    if (!pauses_load(&stream->pauses, stream->pauses_path, error)) {
        stream_free(stream);
        return nullptr;
    }
    if (stream->pauses.count)
        log_info(stream->subject, "is still paused; `ktable resume %s` ends that", options->name);

    stream->watcher = thread_start("stream-watcher", watcher_run, stream);
    for (struct report *report = stream->reports; report < stream->reports + options->threads;
         report++) {
        report->stream = stream;
        error_set(&report->waiting_for, ERROR_NOT_READY, "connecting to Kafka");
        report->thread = thread_start("stream-worker", worker_run, report);
    }
    return stream;
}

void stream_issue_orders(struct stream *stream) {
    stream->orders++;
    monitor_notify(&stream->monitor);
}

void stream_stop(struct stream *stream) {
    monitor_enter(&stream->monitor);
    stream->stopping = true;
    stream_issue_orders(stream);
    monitor_leave(&stream->monitor);
}

void stream_close(struct stream *stream) {
    stream_stop(stream);
    for (int64_t i = 0; i < stream->options->threads; i++)
        pthread_join(stream->reports[i].thread, nullptr);
    pthread_join(stream->watcher, nullptr);
    stream_free(stream);
}

const struct stream_options *stream_options(const struct stream *stream) {
    return stream->options;
}

size_t stream_source_index(const struct stream *stream, const char *topic) {
    size_t index = 0;
    while (index < stream->options->from_count && strcmp(stream->options->from[index], topic) != 0)
        index++;
    return index;
}

void stream_fail(struct stream *stream, struct position at, const struct error *cause) {
    monitor_enter(&stream->monitor);
    if (!stream->failure.text[0]) {
        stream->failure = *cause;
        stream->failed_at = at;
        log_error(stream->subject, "failed: %s", cause->text);
        stream_issue_orders(stream);
    }
    monitor_leave(&stream->monitor);
}
