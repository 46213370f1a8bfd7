/* A worker's sessions: how they begin, follow orders and end. */
#include "stream/worker.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "kafka/settings.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <xxhash.h>

enum {
    LEAST_RETRY_MS = 20,
    LONGEST_RETRY_MS = 2000,
    WAIT_SLICE_MS = 1000,
    JOIN_WAIT_MS = 5000, /* brokers keep the first to join a group waiting for 3 s */
};

static char *member_name(const struct worker *worker) {
    const struct stream_options *options = worker->stream->options;
    const char *chosen = settings_property(&options->kafka, INSTANCE_ID_PROPERTY);
    return text_of("%.200s-%zu", chosen && !worker->was_replaced ? chosen : worker->instance.text,
                   worker->index);
}

/* A member that comes back under its old id is given its old partitions, with no rebalance. So the
 * id must change when the partitions to be shared do, and when a topic was gone for a while. */
static void choose_instance_id(struct worker *worker) {
    const struct stream_options *options = worker->stream->options;
    uint32_t sources = (uint32_t)worker->topics_edition;
    for (size_t i = 0; i < options->from_count; i++) {
        const struct topic_facts *facts = &worker->sources[i];
        uint32_t seed =
            XXH32(facts->identity, strlen(facts->identity), (uint32_t)facts->partition_count);
        sources += XXH32(options->from[i], strlen(options->from[i]), seed);
    }
    char *name = member_name(worker);
    snprintf(worker->instance_id, sizeof worker->instance_id, "%s-%08x", name, sources);
    free(name);
}

static bool open_consumer(struct worker *worker, struct error *error) {
    const struct stream_options *options = worker->stream->options;
    bool joins = stream_joins_group(options);
    const char *id = joins ? worker->instance_id : nullptr;
    worker->consumer =
        consumer_open(worker->stream->subject, &options->kafka, options->group, id, error);
    return worker->consumer &&
           (!joins || consumer_join(worker->consumer, options->from, options->from_count, error));
}

static bool open_producer(struct worker *worker, struct error *error) {
    const struct stream *stream = worker->stream;
    char *name = member_name(worker);
    char *transactional_id = text_of("%s-%s", stream->options->group, name);
    struct producer_options options = {
        .subject = stream->subject,
        .settings = &stream->options->kafka,
        .topics = stream->sink_names,
        .topic_count = SINK_COUNT,
        .partition_count = worker->sink_partitions,
        .batch_bytes = LIMIT_MESSAGE_BYTES,
        .transactional_id = stream->options->exactly_once ? transactional_id : nullptr,
        .transaction_ms = stream->options->commit_interval_ms,
    };
    for (size_t i = 0; i < SINK_COUNT; i++)
        if (stream->sink_names[i])
            options.batch_bytes =
                MIN(options.batch_bytes, MAX(1, worker->sinks[i].max_message_bytes));
    worker->producer = producer_open(&options, error);
    free(transactional_id);
    free(name);
    if (worker->producer)
        producer_narrow_queue(worker->producer, worker->queue_halvings);
    return worker->producer != nullptr;
}

/* Only a member can leave, so it joins first. Leaves the monitor meanwhile. */
static void give_up_place(struct worker *worker) {
    struct monitor *monitor = &worker->stream->monitor;
    monitor_leave(monitor);
    if (open_consumer(worker, &(struct error){}))
        consumer_leave(worker->consumer, JOIN_WAIT_MS);
    consumer_close(worker->consumer);
    worker->consumer = nullptr;
    monitor_enter(monitor);
    worker->report->keeps_place = false;
    monitor_notify(monitor);
}

/* Called inside the monitor. */
static int64_t count_source_partitions(const struct stream *stream) {
    int64_t count = 0;
    for (size_t i = 0; i < stream->options->from_count; i++)
        count += stream->sources[i].partition_count;
    return count;
}

/* Returns false if the stream is stopping. */
static bool await_session(struct worker *worker) {
    struct stream *stream = worker->stream;
    int64_t earliest_ms = clock_steady_ms() + worker->retry_ms;
    monitor_enter(&stream->monitor);
    while (!stream->stopping) {
        bool may_begin = stream->topics_exist && !stream->standing_down && !stream->failure.text[0];
        int64_t until_ms = may_begin ? earliest_ms : clock_steady_ms() + WAIT_SLICE_MS;
        if (stream->standing_down && worker->report->keeps_place)
            give_up_place(worker);
        else if (!monitor_wait_until(&stream->monitor, until_ms) && may_begin)
            break;
    }
    bool going = worker->report->in_session = !stream->stopping;
    worker->report->orders_followed = worker->orders_followed = stream->orders;
    worker->topics_edition = stream->topics_edition;
    worker->source_partitions = count_source_partitions(stream);
    worker->sink_partitions = stream->sinks[SINK_OUTPUT].partition_count;
    for (size_t i = 0; i < stream->options->from_count; i++)
        topic_facts_copy(&worker->sources[i], &stream->sources[i]);
    for (size_t i = 0; i < SINK_COUNT; i++)
        worker->sinks[i] = stream->sinks[i].settings;
    monitor_leave(&stream->monitor);
    choose_instance_id(worker);
    return going;
}

/* Each way that a session can end without a failure. */
enum ending { ENDING_NONE, ENDING_ORDERLY, ENDING_TOPICS_GONE };

static bool follow_orders(struct worker *worker, enum ending *ending, struct error *error) {
    struct stream *stream = worker->stream;
    if (stream->orders == worker->orders_followed)
        return true;
    monitor_enter(&stream->monitor);
    uint64_t orders = stream->orders;
    /* librdkafka asks for a rebalance only if this very consumer saw the topic before it grew. */
    bool outgrown = stream_joins_group(stream->options) &&
                    count_source_partitions(stream) > worker->source_partitions;
    *ending = stream->topics_edition != worker->topics_edition        ? ENDING_TOPICS_GONE
              : stream->stopping || stream->standing_down || outgrown ? ENDING_ORDERLY
                                                                      : ENDING_NONE;
    monitor_leave(&stream->monitor);

    worker_drop_backlog(worker);
    if (*ending != ENDING_TOPICS_GONE && !worker_commit(worker, error))
        return false;
    worker->orders_followed = orders;
    worker->report_due_ms = 0;
    return *ending != ENDING_NONE || worker_read_claims(worker, error);
}

static bool run_session(struct worker *worker, struct error *error) {
    worker->commit_due_ms = clock_steady_ms() + worker->stream->options->commit_interval_ms;
    bool going = open_consumer(worker, error) && open_producer(worker, error) &&
                 worker_claim_own_share(worker, error);
    enum ending ending = ENDING_NONE;
    while (going && follow_orders(worker, &ending, error)) {
        if (ending != ENDING_NONE)
            return true;
        going = worker_turn(worker, error);
    }
    return false;
}

static void note_failure(struct worker *worker, const struct error *error) {
    const char *subject = worker->stream->subject;
    if (worker->consumer && consumer_was_replaced(worker->consumer)) {
        log_warning(subject,
                    "another process has joined its group under the same name, as a copy of "
                    "its state folder would; it takes a new name");
        worker->instance = random_token();
        worker->was_replaced = true;
        choose_instance_id(worker);
    } else if (strcmp(worker->last_failure.text, error->text) != 0) {
        log_warning(subject, "going back to its last commit: %s", error->text);
    }
    worker->waiting_for = worker->last_failure = *error;
    worker->retry_ms = MIN(LONGEST_RETRY_MS, 2 * worker->retry_ms + LEAST_RETRY_MS);
}

/* After a failure it keeps its place in the group, to come straight back to it. But a place that
 * was given while a topic was missing has none of its partitions, and would never get any. */
static void end_session(struct worker *worker, bool failed) {
    struct stream *stream = worker->stream;
    worker_drop_backlog(worker);
    bool is_member = stream_joins_group(stream->options);
    bool outdated = worker->consumer && consumer_missed_a_topic(worker->consumer);
    monitor_enter(&stream->monitor);
    bool leaves =
        !failed || outdated || stream->failure.text[0] || stream->stopping || stream->standing_down;
    int join_wait_ms = stream->stopping ? 0 : JOIN_WAIT_MS;
    monitor_leave(&stream->monitor);
    worker->claim_count = 0;
    worker->has_partitions = worker->unflushed = false;
    worker->verdicts_since_commit = 0;
    worker->uncounted = (struct stream_figures){};
    memset(worker->uncounted_unknowns, 0,
           pipeline_step_count(stream->options->pipeline) * sizeof(int64_t));
    if (!failed)
        error_set(&worker->waiting_for, ERROR_NOT_READY, "connecting to Kafka");
    worker_report(worker); /* first, since closing can take seconds */

    if (worker->producer)
        producer_abort(worker->producer, &(struct error){}); /* else its time-out does */
    if (worker->consumer && is_member && leaves)
        consumer_leave(worker->consumer, join_wait_ms);
    producer_close(worker->producer);
    consumer_close(worker->consumer);
    worker->producer = nullptr;
    worker->consumer = nullptr;

    monitor_enter(&stream->monitor);
    worker->report->in_session = false;
    worker->report->keeps_place = is_member && !leaves;
    monitor_notify(&stream->monitor);
    monitor_leave(&stream->monitor);
}

static struct worker *worker_new(struct report *report) {
    struct stream *stream = report->stream;
    struct worker *worker = allocate(1, sizeof *worker);
    worker->stream = stream;
    worker->report = report;
    worker->index = (size_t)(report - stream->reports);
    worker->instance = stream->instance;
    worker->probe = probe_new(stream->subject, &stream->options->kafka, PROBE_FOR_STREAM);
    worker->runner = pipeline_runner_new(stream->options->pipeline);
    worker->views = allocate(stream->table_count, sizeof(struct view *));
    worker->sources = allocate(stream->options->from_count, sizeof *worker->sources);
    worker->uncounted_unknowns =
        allocate(pipeline_step_count(stream->options->pipeline), sizeof(int64_t));
    for (size_t i = 0; i < COUNT_OF(worker->backlog); i++)
        worker->backlog[i] =
            (struct pending){batch_new(), 0, allocate(stream->table_count, sizeof(uint64_t))};
    return worker;
}

static void worker_free(struct worker *worker) {
    for (size_t i = 0; i < COUNT_OF(worker->backlog); i++) {
        batch_free(worker->backlog[i].batch);
        free(worker->backlog[i].tickets);
    }
    for (size_t i = 0; i < worker->stream->options->from_count; i++)
        topic_facts_clear(&worker->sources[i]);
    patience_free(&worker->patience);
    probe_free(worker->probe);
    pipeline_runner_free(worker->runner);
    free(worker->uncounted_unknowns);
    free(worker->sources);
    free((void *)worker->views);
    free(worker->claims);
    free(worker);
}

void *worker_run(void *report) {
    struct worker *worker = worker_new(report);
    while (await_session(worker)) {
        struct error error = {};
        bool failed = !run_session(worker, &error);
        if (failed)
            note_failure(worker, &error);
        end_session(worker, failed);
    }
    worker_free(worker);
    return nullptr;
}
