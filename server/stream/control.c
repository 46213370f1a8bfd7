/* What operators can do to a stream. */
#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "stream/internal.h"
#include "stream/start.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>

enum { OBEDIENCE_MS = 8000 };

static bool has_followed(const struct report *report, uint64_t orders) {
    if (report->stream->standing_down)
        return !report->in_session && !report->keeps_place;
    return !report->in_session || report->orders_followed >= orders;
}

static bool all_have_followed(const struct stream *stream, uint64_t orders) {
    for (int64_t i = 0; i < stream->options->threads; i++)
        if (!has_followed(&stream->reports[i], orders))
            return false;
    return true;
}

/* Called inside the monitor. A worker that is held up by Kafka follows them before it does anything
 * else. */
static bool issue_and_await_orders(struct stream *stream) {
    stream_issue_orders(stream);
    uint64_t orders = stream->orders;
    int64_t deadline_ms = clock_steady_ms() + OBEDIENCE_MS;
    while (!all_have_followed(stream, orders) && monitor_wait_until(&stream->monitor, deadline_ms))
        continue;
    return all_have_followed(stream, orders);
}

static bool check_partition(struct stream *stream, const char *topic, int32_t partition,
                            struct error *error) {
    size_t source = stream_source_index(stream, topic);
    assert(source < stream->options->from_count);
    monitor_enter(&stream->monitor);
    int32_t known = stream->sources[source].partition_count;
    monitor_leave(&stream->monitor);
    if (known && partition >= known)
        return fail(error, ERROR_INVALID, "topic %s has no partition %d", topic, partition);
    return partition == PARTITION_ALL ||
           may_read(stream->options, (struct position){topic, partition, 0}) ||
           fail(error, ERROR_INVALID, "%s does not read partition %d of topic %s", stream->subject,
                partition, topic);
}

static bool set_paused(struct stream *stream, const char *topic, int32_t partition, bool paused,
                       struct error *error) {
    /* Only the controls change the pauses, so they may read them outside the monitor. */
    struct pauses changed = {};
    if ((topic && !check_partition(stream, topic, partition, error)) ||
        !pauses_change(&stream->pauses, topic, topic ? partition : PARTITION_ALL, paused,
                       stream->pauses_path, &changed, error))
        return false;
    struct buffer words = {};
    pauses_describe(&changed, &words);
    log_info(stream->subject, "now paused: %s", words.size ? words.data : "nothing");
    buffer_free(&words);

    monitor_enter(&stream->monitor);
    pauses_clear(&stream->pauses);
    stream->pauses = changed;
    if (!paused)
        stream->failure.text[0] = '\0';
    issue_and_await_orders(stream);
    monitor_leave(&stream->monitor);
    return true;
}

bool stream_pause(struct stream *stream, const char *topic, int32_t partition,
                  struct error *error) {
    return set_paused(stream, topic, partition, true, error);
}

bool stream_resume(struct stream *stream, const char *topic, int32_t partition,
                   struct error *error) {
    return set_paused(stream, topic, partition, false, error);
}

/* Called inside the monitor. Null if there is none. */
static struct position *skip_in_partition(const struct stream *stream, struct position at) {
    struct position *skips = (struct position *)stream->skips.data;
    for (size_t i = 0; i < stream->skips.size / sizeof at; i++)
        if (skips[i].topic == at.topic && skips[i].partition == at.partition)
            return &skips[i];
    return nullptr;
}

/* Each partition keeps one, since another may stop the stream before a skip is carried out. */
static void add_skip(struct stream *stream, struct position at) {
    struct position *earlier = skip_in_partition(stream, at);
    if (earlier)
        *earlier = at;
    else
        buffer_append(&stream->skips, &at, sizeof at);
}

bool stream_skips(struct stream *stream, struct position at) {
    monitor_enter(&stream->monitor);
    const struct position *skip = skip_in_partition(stream, at);
    bool asked = skip && skip->offset == at.offset;
    monitor_leave(&stream->monitor);
    return asked;
}

bool stream_skip(struct stream *stream, struct position *skipped, struct error *error) {
    monitor_enter(&stream->monitor);
    bool stopped = stream->failure.text[0] && stream->failed_at.topic;
    if (stopped) {
        *skipped = stream->failed_at;
        add_skip(stream, *skipped);
        stream->failure.text[0] = '\0';
        issue_and_await_orders(stream);
    }
    monitor_leave(&stream->monitor);
    return stopped ||
           fail(error, ERROR_INVALID, "%s has not stopped at a message", stream->subject);
}

static bool check_offset(struct stream *stream, struct consumer *consumer, struct position wanted,
                         struct error *error) {
    if (!check_partition(stream, wanted.topic, wanted.partition, error))
        return false;
    size_t start_count = 0;
    size_t end_count = 0;
    struct position *starts =
        consumer_offsets_at(consumer, wanted.topic, TIME_EARLIEST, &start_count, error);
    struct position *ends =
        starts ? consumer_offsets_at(consumer, wanted.topic, TIME_LATEST, &end_count, error)
               : nullptr;
    size_t index = (size_t)wanted.partition;
    bool valid = ends && ((index < start_count && index < end_count) ||
                          fail(error, ERROR_INVALID, "topic %s has no partition %d", wanted.topic,
                               wanted.partition));
    if (valid && (wanted.offset < starts[index].offset || wanted.offset > ends[index].offset))
        valid = fail(error, ERROR_INVALID,
                     "partition %d of topic %s runs from offset %" PRId64 " to %" PRId64,
                     wanted.partition, wanted.topic, starts[index].offset, ends[index].offset);
    free(starts);
    free(ends);
    return valid;
}

static bool check_topic_covered(struct stream *stream, struct consumer *consumer, const char *topic,
                                const struct position *positions, size_t count,
                                struct error *error) {
    monitor_enter(&stream->monitor);
    char *identity = text_of("%s", stream->sources[stream_source_index(stream, topic)].identity);
    monitor_leave(&stream->monitor);
    bool covered =
        check_none_left_out(consumer, stream->options, topic, identity, positions, count, error);
    free(identity);
    return covered;
}

static bool check_positions(struct stream *stream, struct consumer *consumer,
                            const struct position *positions, size_t count, struct error *error) {
    for (size_t i = 0; i < count; i++) {
        const char *topic = positions[i].topic;
        bool same_topic = i > 0 && topic == positions[i - 1].topic;
        if (!check_offset(stream, consumer, positions[i], error) ||
            !(same_topic || check_topic_covered(stream, consumer, topic, positions, count, error)))
            return false;
    }
    return true;
}

/* Appends a position for each partition of each source. */
static bool plan_seek_to(struct stream *stream, struct consumer *consumer, struct start start,
                         struct buffer *plan, struct error *error) {
    for (size_t source = 0; source < stream->options->from_count; source++) {
        size_t count = 0;
        struct position *found =
            start_offsets(consumer, stream->options->from[source], start, &count, error);
        if (!found)
            return false;
        buffer_append(plan, found, count * sizeof *found);
        free(found);
    }
    return true;
}

/* Kafka takes offsets from one who is no member only while the group has none. */
static bool commit_from_outside(struct stream *stream, struct consumer *consumer,
                                const struct buffer *plan, struct error *error) {
    monitor_enter(&stream->monitor);
    stream->standing_down = true;
    bool moved =
        issue_and_await_orders(stream) ||
        fail(error, ERROR_UNAVAILABLE, "%s is held up by Kafka; try again", stream->subject);
    monitor_leave(&stream->monitor);

    moved =
        moved && commit_positions(consumer, stream->options, (const struct position *)plan->data,
                                  plan->size / sizeof(struct position), "", error);
    if (!moved && consumer_is_outsider(consumer))
        error_set(error, ERROR_INVALID, "group %s has other live members; stop them first",
                  stream->options->group);
    if (moved)
        log_info(stream->subject, "an operator moved its offsets");

    monitor_enter(&stream->monitor);
    stream->standing_down = false;
    if (moved) {
        stream->failure.text[0] = '\0';
        stream->skips.size = 0;
    }
    stream_issue_orders(stream);
    monitor_leave(&stream->monitor);
    return moved;
}

bool stream_seek(struct stream *stream, struct start start, const struct position *positions,
                 size_t count, struct error *error) {
    const struct stream_options *options = stream->options;
    struct consumer *consumer =
        consumer_open(stream->subject, &options->kafka, options->group, nullptr, error);
    struct buffer plan = {};
    buffer_append(&plan, positions, count * sizeof *positions);
    bool valid = consumer && (count > 0 ? check_positions(stream, consumer, positions, count, error)
                                        : plan_seek_to(stream, consumer, start, &plan, error));
    bool moved = valid && commit_from_outside(stream, consumer, &plan, error);
    buffer_free(&plan);
    consumer_close(consumer);
    return moved;
}
