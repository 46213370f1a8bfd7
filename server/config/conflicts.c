#include "config/conflicts.h"

#include "base/memory.h"

#include <stdlib.h>

bool stream_reads(const struct stream_options *stream, const char *topic) {
    for (size_t i = 0; i < stream->from_count; i++)
        if (strcmp(stream->from[i], topic) == 0)
            return true;
    return false;
}

/* A stream that brings the topic's messages to this one's source, or null. */
static const struct stream_options *
way_back(const struct config *config, const struct stream_options *stream, const char *topic) {
    enum { OUTLETS = 3 };
    const char **queue = allocate(OUTLETS * config->stream_count + 1, sizeof *queue);
    bool *reached = allocate(config->stream_count, sizeof *reached);
    size_t queued = 0;
    queue[queued++] = topic;
    const struct stream_options *found = nullptr;
    for (size_t next = 0; next < queued && !found; next++)
        for (size_t i = 0; i < config->stream_count && !found; i++) {
            const struct stream_options *other = &config->streams[i];
            if (reached[i] || !stream_reads(other, queue[next]))
                continue;
            reached[i] = true;
            const char *outlets[OUTLETS] = {other->to, other->dead_letter, other->dropped_to};
            for (size_t outlet = 0; outlet < OUTLETS; outlet++) {
                if (!outlets[outlet])
                    continue;
                queue[queued++] = outlets[outlet];
                found = stream_reads(stream, outlets[outlet]) ? other : found;
            }
        }
    free(queue);
    free(reached);
    return found;
}

static bool check_no_loop(const struct config *config, const struct stream_options *stream,
                          const char *topic, struct error *error) {
    if (stream_reads(stream, topic))
        return fail(error, ERROR_INVALID,
                    "the stream also reads %s, so messages would go round for ever", topic);
    const struct stream_options *other = way_back(config, stream, topic);
    return !other || fail(error, ERROR_INVALID,
                          "stream %s brings these messages back, so they would go round for ever",
                          other->name);
}

static bool refuse_table(const struct table_options *table, struct error *error) {
    return fail(error, ERROR_INVALID,
                "%s is the topic of table %s, whose rows would be overwritten", table->topic,
                table->name);
}

/* A stream's output may fill a table, but not one that decides that output. */
static bool check_sink(const struct config *config, const struct stream_options *stream,
                       struct error *error) {
    for (size_t i = 0; i < config->table_count; i++)
        if (strcmp(config->tables[i].topic, stream->to) == 0 &&
            pipeline_table_index(stream->pipeline, config->tables[i].name) != NAME_ABSENT)
            return refuse_table(&config->tables[i], error);
    return check_no_loop(config, stream, stream->to, error);
}

/* For a topic that takes messages as they came. It may be null. */
static bool check_originals(const struct config *config, const struct stream_options *stream,
                            const char *topic, struct error *error) {
    if (!topic)
        return true;
    for (size_t i = 0; i < config->stream_count; i++)
        if (strcmp(config->streams[i].to, topic) == 0)
            return fail(
                error, ERROR_INVALID,
                "%s is also the sink of stream %s, and would get messages that did not pass", topic,
                config->streams[i].name);
    for (size_t i = 0; i < config->table_count; i++)
        if (strcmp(config->tables[i].topic, topic) == 0)
            return refuse_table(&config->tables[i], error);
    return check_no_loop(config, stream, topic, error);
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

static bool lists_partition_of(const struct stream_options *stream, const char *topic) {
    for (size_t i = 0; i < stream->partition_count; i++)
        if (strcmp(stream->partitions[i].topic, topic) == 0)
            return true;
    return false;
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
    for (size_t i = 0; stream->partition_count && i < stream->from_count; i++)
        if (!lists_partition_of(stream, stream->from[i]))
            return fail(error, ERROR_INVALID,
                        "lists none of %s, which `from` names but would never be read",
                        stream->from[i]);
    return true;
}

/* The name of the setting to blame, or null. */
static const char *find_conflict(const struct config *config, const struct stream_options *stream,
                                 struct error *error) {
    if (!check_sink(config, stream, error))
        return "to";
    if (!check_originals(config, stream, stream->dead_letter, error))
        return "dead_letter";
    if (!check_originals(config, stream, stream->dropped_to, error))
        return "dropped_to";
    if (!check_group(config, stream, error))
        return "group";
    return check_partitions(stream, error) ? nullptr : "partitions";
}

bool stream_check_conflicts(const struct source *source, const struct section *section,
                            const struct config *config, const struct stream_options *stream,
                            struct error *error) {
    const char *fault = find_conflict(config, stream, error);
    if (!fault)
        return true;
    const struct setting *setting = settings_find(section->settings, fault);
    return source_blame(source, setting ? setting : &section->heading, error);
}
