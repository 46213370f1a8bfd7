#include "config/conflicts.h"

#include "base/memory.h"

#include <stdlib.h>

bool stream_reads(const struct stream_options *stream, const char *topic) {
    for (size_t i = 0; i < stream->from_count; i++)
        if (strcmp(stream->from[i], topic) == 0)
            return true;
    return false;
}

static bool stream_joins(const struct stream_options *stream, const char *table) {
    for (size_t i = 0; i < pipeline_table_count(stream->pipeline); i++)
        if (strcmp(pipeline_table_name(stream->pipeline, i), table) == 0)
            return true;
    return false;
}

/* A stream's output may fill a table, but not one that decides that output. */
static bool check_output(const struct config *config, const struct stream_options *stream,
                         const char *topic, struct error *error) {
    if (stream_reads(stream, topic))
        return fail(error, ERROR_INVALID,
                    "the stream also reads %s, so messages would go round for ever", topic);
    for (size_t i = 0; i < config->table_count; i++)
        if (strcmp(config->tables[i].topic, topic) == 0 &&
            (topic != stream->to || stream_joins(stream, config->tables[i].name)))
            return fail(error, ERROR_INVALID,
                        "%s is the topic of table %s, whose rows would be overwritten", topic,
                        config->tables[i].name);
    return true;
}

/* For a topic that takes messages as they came. */
static bool check_originals(const struct config *config, const struct stream_options *stream,
                            const char *topic, struct error *error) {
    if (topic && strcmp(topic, stream->to) == 0)
        return fail(error, ERROR_INVALID,
                    "%s is also the sink, which would get messages that did not pass", topic);
    return !topic || check_output(config, stream, topic, error);
}

/* Another stream through which the sink's messages come back to this one's source, or null. */
static const struct stream_options *way_back(const struct config *config,
                                             const struct stream_options *stream) {
    size_t *queue = allocate(config->stream_count + 1, sizeof *queue);
    bool *reached = allocate(config->stream_count, sizeof *reached);
    size_t queued = 1;
    queue[0] = (size_t)(stream - config->streams);
    const struct stream_options *found = NULL;
    for (size_t next = 0; next < queued && !found; next++) {
        const struct stream_options *writer = &config->streams[queue[next]];
        if (stream_reads(stream, writer->to))
            found = writer;
        for (size_t i = 0; i < config->stream_count; i++)
            if (!reached[i] && stream_reads(&config->streams[i], writer->to)) {
                reached[i] = true;
                queue[queued++] = i;
            }
    }
    free(queue);
    free(reached);
    return found;
}

static bool check_sink(const struct config *config, const struct stream_options *stream,
                       struct error *error) {
    if (!check_output(config, stream, stream->to, error))
        return false;
    const struct stream_options *other = way_back(config, stream);
    return !other || fail(error, ERROR_INVALID,
                          "stream %s brings these messages back, so they would go round for ever",
                          other->name);
}

static bool check_group(const struct config *config, const struct stream_options *stream,
                        struct error *error) {
    for (const struct stream_options *other = config->streams; other < stream; other++)
        if (strcmp(other->group, stream->group) == 0)
            return fail(error, ERROR_INVALID,
                        "stream %s has the same group, so each would take the other's messages",
                        other->name);
    return true;
}

static bool check_partitions(const struct stream_options *stream, struct error *error) {
    if (stream->partition_count && stream->exactly_once)
        return fail(error, ERROR_INVALID,
                    "cannot go with exactly_once, which needs the group to shut out a second "
                    "reader of a partition");
    for (size_t i = 0; i < stream->partition_count; i++)
        if (!stream_reads(stream, stream->partitions[i].topic))
            return fail(error, ERROR_INVALID, "%s is not among the topics in `from`",
                        stream->partitions[i].topic);
    return true;
}

bool stream_check_conflicts(const struct source *source, const struct section *section,
                            const struct config *config, const struct stream_options *stream,
                            struct error *error) {
    const char *fault = !check_sink(config, stream, error) ? "to"
                        : !check_originals(config, stream, stream->dead_letter, error)
                            ? "dead_letter"
                        : !check_originals(config, stream, stream->dropped_to, error) ? "dropped_to"
                        : !check_group(config, stream, error)                         ? "group"
                        : !check_partitions(stream, error)                            ? "partitions"
                                                                                      : NULL;
    if (!fault)
        return true;
    const struct setting *setting = settings_find(section->settings, fault);
    return source_blame(source, setting ? setting : &section->heading, error);
}
