/* The partitions that a worker holds: how it comes by them, and which of them it fetches. */
#include "base/log.h"
#include "base/memory.h"
#include "stream/start.h"
#include "stream/worker.h"

#include <inttypes.h>
#include <stdlib.h>

enum { CONSUMER_PATIENCE_SECONDS = 60 };

static bool claim_in_source(struct worker *worker, size_t source, const struct position *partitions,
                            size_t count, struct error *error) {
    const struct stream_options *options = worker->stream->options;
    const char *topic = options->from[source];
    struct position *offsets = nullptr;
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

static bool claim_all(struct worker *worker, const struct position *partitions, size_t count,
                      struct error *error) {
    worker->claims = reallocate(worker->claims, count, sizeof *worker->claims);
    worker->claim_count = 0;
    for (size_t source = 0; source < worker->stream->options->from_count; source++) {
        if (claim_in_source(worker, source, partitions, count, error))
            continue;
        if (error->code == ERROR_INVALID)
            stream_fail(worker->stream, (struct position){}, error);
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
    return nullptr;
}

int64_t worker_end_of(const struct worker *worker, const struct claim *claim) {
    const struct topic_facts *source = &worker->stream->sources[claim->source];
    int32_t partition = claim->next.partition;
    return partition < source->partition_count ? source->ranges[partition].end : 0;
}

/* Whether it is not to be fetched for now. Called inside the monitor. */
static bool holds_back(const struct worker *worker, const struct claim *claim) {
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
        if (!holds_back(worker, &worker->claims[i]))
            positions[count++] = worker->claims[i].next;
    monitor_leave(&worker->stream->monitor);
    bool reading = consumer_read(worker->consumer, positions, count, error);
    free(positions);
    return reading;
}

static struct supply look_at_claim(void *context, size_t index) {
    struct worker *worker = context;
    const struct claim *claim = &worker->claims[index];
    monitor_enter(&worker->stream->monitor);
    bool awaited = !holds_back(worker, claim) && !worker->stream->topic_trouble.text[0];
    int64_t end = awaited ? worker_end_of(worker, claim) : 0;
    monitor_leave(&worker->stream->monitor);
    return consumer_supply(worker->consumer, claim->next, end);
}

bool worker_check_supply(struct worker *worker, int64_t now_ms, struct error *error) {
    struct supplier consumer = {look_at_claim, worker, worker->claim_count,
                                CONSUMER_PATIENCE_SECONDS};
    return patience_lasts(&worker->patience, now_ms, &consumer) ||
           fail(error, ERROR_UNAVAILABLE, "the messages of a partition are not arriving");
}

bool worker_claim_own_share(struct worker *worker, struct error *error) {
    const struct stream_options *options = worker->stream->options;
    struct position *share = allocate(options->partition_count, sizeof *share);
    size_t count = 0;
    for (size_t i = worker->index; i < options->partition_count; i += (size_t)options->threads)
        share[count++] = options->partitions[i];
    bool claimed = stream_joins_group(options) || claim_all(worker, share, count, error);
    free(share);
    return claimed;
}

static bool accept_partitions(struct worker *worker, struct error *error) {
    size_t count = 0;
    struct position *granted = consumer_granted(worker->consumer, &count);
    bool claimed = claim_all(worker, granted, count, error);
    free(granted);
    if (claimed)
        log_info(worker->stream->subject, "has %zu of the partitions in group %s", count,
                 worker->stream->options->group);
    return claimed;
}

bool worker_answer_rebalance(struct worker *worker, enum rebalance rebalance, struct error *error) {
    if (rebalance == REBALANCE_GRANTED)
        return accept_partitions(worker, error);
    if (rebalance == REBALANCE_LOST && worker->verdicts_since_commit > 0)
        return fail(error, ERROR_UNAVAILABLE, "group %s went on without it",
                    worker->stream->options->group);
    if (!worker_commit(worker, error))
        return false;
    worker->claim_count = 0;
    worker->verdicts_since_commit = 0;
    worker->has_partitions = false;
    return consumer_give_up(worker->consumer, error);
}

/* The first time, the topic may just have been recreated, and a new session will know. */
bool worker_stop_at_lost_offset(struct worker *worker, struct error *error) {
    struct position failed = consumer_failed_partition(worker->consumer);
    const struct claim *claim = worker_find_claim(worker, failed.topic, failed.partition);
    if (!claim)
        return false;
    struct position lost = claim->next;
    error_set(error, ERROR_NOT_FOUND,
              "offset %" PRId64
              " is no longer in partition %d of topic %s; `ktable seek` says where to go on",
              lost.offset, lost.partition, lost.topic);
    /* Retention passes many partitions at once, and any of them may be the first to say so. */
    struct position last = worker->last_lost;
    claim = last.topic ? worker_find_claim(worker, last.topic, last.partition) : nullptr;
    bool again = claim && claim->next.offset == last.offset;
    worker->last_lost = lost;
    if (again)
        stream_fail(worker->stream, (struct position){}, error);
    return again;
}

/* Else the group's offset would stay before the last marker, and be lost when that expires. */
static void pass_markers_before(void *context, struct position end) {
    struct worker *worker = context;
    struct claim *claim = worker_find_claim(worker, end.topic, end.partition);
    if (claim && claim->next.offset < end.offset) {
        claim->next.offset = end.offset;
        worker->verdicts_since_commit++;
    }
}

void worker_pass_markers(struct worker *worker) {
    consumer_take_ends(worker->consumer, pass_markers_before, worker);
}
