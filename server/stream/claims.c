/* The partitions that a worker holds, and which of them it fetches. */
#include "base/clock.h"
#include "base/memory.h"
#include "stream/start.h"
#include "stream/worker.h"

#include <stdlib.h>
#include <sys/param.h>

enum { REPORT_MS = 100 };

static bool claim_in_source(struct worker *worker, size_t source, const struct position *partitions,
                            size_t count, struct error *error) {
    const struct stream_options *options = worker->stream->options;
    const char *topic = options->from[source];
    struct position *offsets = NULL;
    size_t known = 0;
    bool claimed = true;
    for (size_t i = 0; claimed && i < count; i++) {
        if (strcmp(partitions[i].topic, topic) != 0)
            continue;
        if (!offsets)
            offsets = resume_offsets(worker->consumer, options, topic,
                                     worker->sources[source].identity, &known, error);
        size_t partition = (size_t)partitions[i].partition;
        claimed = offsets &&
                  (partition < known || fail(error, ERROR_UNAVAILABLE,
                                             "topic %s has no partition %zu", topic, partition));
        if (claimed)
            worker->claims[worker->claim_count++] =
                (struct claim){source, offsets[partition], offsets[partition].offset};
    }
    free(offsets);
    return claimed;
}

bool worker_claim(struct worker *worker, const struct position *partitions, size_t count,
                  struct error *error) {
    worker->claims = reallocate(worker->claims, count, sizeof *worker->claims);
    worker->claim_count = 0;
    for (size_t source = 0; source < worker->stream->options->from_count; source++) {
        if (claim_in_source(worker, source, partitions, count, error))
            continue;
        if (error->code == ERROR_INVALID)
            stream_fail(worker->stream, (struct position){0}, error);
        return false;
    }
    worker->has_partitions = true;
    worker->report_due_ms = 0;
    return worker_read_claims(worker, error);
}

struct claim *worker_find_claim(struct worker *worker, const char *topic, int32_t partition) {
    for (struct claim *claim = worker->claims; claim < worker->claims + worker->claim_count;
         claim++)
        if (claim->next.partition == partition && strcmp(claim->next.topic, topic) == 0)
            return claim;
    return NULL;
}

/* Called inside the monitor. */
static bool is_held_back(const struct worker *worker, const struct claim *claim) {
    const struct stream *stream = worker->stream;
    return worker->holding || stream->failure.text[0] ||
           pauses_cover(&stream->pauses, claim->next.topic, claim->next.partition);
}

bool worker_read_claims(struct worker *worker, struct error *error) {
    if (!worker->has_partitions)
        return true;
    struct position *positions = allocate(worker->claim_count, sizeof *positions);
    size_t count = 0;
    monitor_enter(&worker->stream->monitor);
    for (size_t i = 0; i < worker->claim_count; i++)
        if (!is_held_back(worker, &worker->claims[i]))
            positions[count++] = worker->claims[i].next;
    monitor_leave(&worker->stream->monitor);
    bool reading = consumer_read(worker->consumer, positions, count, error);
    free(positions);
    return reading;
}

/* Else the group's offset would stay before the last marker, and be lost when that expires. */
void worker_pass_markers(struct worker *worker) {
    for (size_t i = 0; i < consumer_end_count(worker->consumer); i++) {
        struct position end = consumer_end(worker->consumer, i);
        struct claim *claim = worker_find_claim(worker, end.topic, end.partition);
        if (claim && claim->next.offset < end.offset) {
            claim->next.offset = end.offset;
            worker->verdicts_since_commit++;
        }
    }
    consumer_forget_ends(worker->consumer);
}

/* Called inside the monitor. */
static int64_t lag_of(const struct worker *worker, const struct claim *claim) {
    const struct topic_facts *source = &worker->stream->sources[claim->source];
    if (claim->next.partition >= source->partition_count)
        return 0;
    return MAX(0, source->ranges[claim->next.partition].end - claim->next.offset);
}

void worker_report(struct worker *worker) {
    struct report *report = worker->report;
    monitor_enter(&worker->stream->monitor);
    report->waiting_for = worker->waiting_for;
    report->partitions = (int64_t)worker->claim_count;
    report->lag = worker->has_partitions ? 0 : METRIC_UNKNOWN;
    bool records_due = false;
    for (size_t i = 0; worker->has_partitions && i < worker->claim_count; i++) {
        int64_t lag = lag_of(worker, &worker->claims[i]);
        report->lag += lag;
        records_due |= lag > 0 && !is_held_back(worker, &worker->claims[i]);
    }
    if (!records_due || worker->stream->topic_trouble.text[0])
        worker->supplied_ms = clock_steady_ms();
    worker->stream->totals.barrier_wait_us += worker->uncounted.barrier_wait_us;
    worker->uncounted.barrier_wait_us = 0;
    if (report->orders_followed != worker->orders_followed)
        monitor_notify(&worker->stream->monitor);
    report->orders_followed = worker->orders_followed;
    monitor_leave(&worker->stream->monitor);
    worker->report_due_ms = clock_steady_ms() + REPORT_MS;
}
