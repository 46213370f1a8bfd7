#include "stream/start.h"

#include "base/memory.h"

#include <stdlib.h>
#include <sys/param.h>

struct position *start_offsets(struct consumer *consumer, const char *topic, struct start start,
                               size_t *count, struct error *error) {
    int64_t time_ms = start.kind == START_TIME     ? MAX(0, start.time_ms)
                      : start.kind == START_LATEST ? TIME_LATEST
                                                   : TIME_EARLIEST;
    return consumer_offsets_at(consumer, topic, time_ms, count, error);
}

static bool is_among(const struct position *positions, size_t count, struct position partition) {
    for (size_t i = 0; i < count; i++)
        if (positions[i].partition == partition.partition &&
            strcmp(positions[i].topic, partition.topic) == 0)
            return true;
    return false;
}

bool may_read(const struct stream_options *options, struct position partition) {
    return stream_joins_group(options) ||
           is_among(options->partitions, options->partition_count, partition);
}

static struct commit *commits_of(const struct stream_options *options,
                                 const struct position *positions, size_t *count,
                                 const char *identity) {
    struct commit *commits = allocate(*count, sizeof *commits);
    size_t kept = 0;
    for (size_t i = 0; i < *count; i++)
        if (may_read(options, positions[i]))
            commits[kept++] = (struct commit){positions[i], identity};
    *count = kept;
    return commits;
}

bool commit_positions(struct consumer *consumer, const struct stream_options *options,
                      const struct position *positions, size_t count, const char *identity,
                      struct error *error) {
    struct commit *commits = commits_of(options, positions, &count, identity);
    bool committed = count == 0 || consumer_commit(consumer, commits, count, error);
    free(commits);
    return committed;
}

/* Returns how many of the positions the group has an offset for, or -1. */
static int take_committed(struct consumer *consumer, const struct stream_options *options,
                          struct position *positions, size_t count, const char *identity,
                          struct error *error) {
    struct commit *commits = commits_of(options, positions, &count, identity);
    int found = consumer_committed(consumer, commits, count, error) ? 0 : -1;
    for (size_t i = 0; found >= 0 && i < count; i++) {
        if (commits[i].position.offset != OFFSET_NONE) {
            positions[commits[i].position.partition] = commits[i].position;
            found++;
        }
    }
    free(commits);
    return found;
}

/* The start is committed for all partitions at once. From then on, a partition without an offset
 * was added later, and is read from its beginning. */
static struct position *begin_at_start(struct consumer *consumer,
                                       const struct stream_options *options, const char *topic,
                                       const char *identity, size_t *count, struct error *error) {
    if (options->start.kind == START_NONE) {
        error_set(
            error, ERROR_INVALID,
            "group %s has no offset in topic %s, and start is none; `ktable seek` gives it one",
            options->group, topic);
        return nullptr;
    }
    struct position *positions = start_offsets(consumer, topic, options->start, count, error);
    if (positions && commit_positions(consumer, options, positions, *count, identity, error))
        return positions;
    free(positions);
    return nullptr;
}

struct position *resume_offsets(struct consumer *consumer, const struct stream_options *options,
                                const char *topic, const char *identity, size_t *count,
                                struct error *error) {
    struct position *positions = consumer_offsets_at(consumer, topic, TIME_EARLIEST, count, error);
    int found =
        positions ? take_committed(consumer, options, positions, *count, identity, error) : -1;
    if (found > 0 || (found == 0 && options->start.kind == START_EARLIEST))
        return positions;
    free(positions);
    return found == 0 ? begin_at_start(consumer, options, topic, identity, count, error) : nullptr;
}

bool check_none_left_out(struct consumer *consumer, const struct stream_options *options,
                         const char *topic, const char *identity, const struct position *given,
                         size_t given_count, struct error *error) {
    if (options->start.kind == START_EARLIEST)
        return true;
    size_t count = 0;
    struct position *all = consumer_offsets_at(consumer, topic, TIME_EARLIEST, &count, error);
    int found = all ? take_committed(consumer, options, all, count, identity, error) : -1;
    bool whole = found >= 0;
    for (size_t i = 0; found == 0 && whole && i < count; i++)
        whole = !may_read(options, all[i]) || is_among(given, given_count, all[i]) ||
                fail(error, ERROR_INVALID,
                     "group %s has no offset in topic %s yet, so partition %zu needs one too; or "
                     "first seek to the beginning, the end or a time",
                     options->group, topic, i);
    free(all);
    return whole;
}
