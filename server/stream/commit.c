/* The commit that follows delivery, and when the next is due. */
#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "stream/worker.h"

#include <stdlib.h>
#include <sys/param.h>

enum { LEAST_GAP_MS = 100, LONGEST_GAP_MS = 1000, GAP_PER_COST = 10, RENEWAL_MS = 10000 };

/* By default, commits come as often as they can while taking no more than a tenth of the time. */
static int64_t gap_ms(const struct stream_options *options, int64_t cost_ms) {
    return options->commit_interval_ms
               ? options->commit_interval_ms
               : MIN(LONGEST_GAP_MS, MAX(LEAST_GAP_MS, GAP_PER_COST * cost_ms));
}

/* A consumer goes on in a recreated topic without a word, and the watcher notices only later. The
 * workers then start that topic again, so nothing read from it before may have been committed. */
static bool source_is_the_same(struct worker *worker, const char *topic, struct error *error) {
    struct topic_facts *facts = &worker->sources[stream_source_index(worker->stream, topic)];
    struct topic_facts earlier = *facts;
    return probe_identity(worker->probe, topic, facts, error) &&
           (strcmp(earlier.identity, facts->identity) == 0 ||
            fail(error, ERROR_UNAVAILABLE, "topic %s was recreated", topic));
}

static bool commit_transaction(struct worker *worker, const struct commit *commits, size_t count,
                               struct error *error) {
    /* Claims, and so commits, are in order of source. */
    for (size_t i = 0; i < count; i++) {
        const char *topic = commits[i].position.topic;
        if ((i == 0 || topic != commits[i - 1].position.topic) &&
            !source_is_the_same(worker, topic, error))
            return false;
    }
    return producer_commit(worker->producer, worker->consumer, commits, count, error);
}

static bool commit_offsets(struct worker *worker, struct error *error) {
    struct commit *commits = allocate(worker->claim_count, sizeof *commits);
    size_t count = 0;
    for (const struct claim *claim = worker->claims; claim < worker->claims + worker->claim_count;
         claim++)
        if (claim->next.offset != claim->committed)
            commits[count++] =
                (struct commit){claim->next, worker->sources[claim->source].identity};
    bool committed = worker->stream->options->exactly_once
                         ? commit_transaction(worker, commits, count, error)
                         : consumer_commit(worker->consumer, commits, count, error);
    free(commits);
    return committed;
}

/* With hand-assigned partitions the group has no members, so Kafka lets an offset expire a week
 * after its last commit. The partition would then be read again, or from its end. */
static void renew_offsets(struct worker *worker) {
    worker->renewal_due_ms = clock_steady_ms() + RENEWAL_MS;
    for (size_t i = 0; i < worker->claim_count; i++)
        worker->claims[i].committed = OFFSET_NONE;
    worker->verdicts_since_commit += worker->claim_count > 0;
}

bool worker_commit(struct worker *worker, struct error *error) {
    const struct stream_options *options = worker->stream->options;
    if (!stream_joins_group(options) && clock_steady_ms() >= worker->renewal_due_ms)
        renew_offsets(worker);
    if (worker->verdicts_since_commit == 0)
        return true;
    int64_t began_ms = clock_steady_ms();
    if (!worker_flush(worker, error))
        return false;
    bool committed = commit_offsets(worker, error);
    int64_t now_ms = clock_steady_ms();
    worker->commit_due_ms = now_ms + gap_ms(options, now_ms - began_ms);
    if (!committed && !options->exactly_once) {
        /* The outputs are delivered. At worst they will be again, if no later commit succeeds. */
        log_warning(worker->stream->subject, "cannot commit for group %s: %s", options->group,
                    error->text);
        return true;
    }
    if (!committed)
        return false;
    for (size_t i = 0; i < worker->claim_count; i++)
        worker->claims[i].committed = worker->claims[i].next.offset;
    worker->verdicts_since_commit = worker->retry_ms = 0;
    worker->last_failure.text[0] = '\0';
    worker_count_verdicts(worker);
    return true;
}
