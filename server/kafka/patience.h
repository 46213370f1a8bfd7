/* Whether a consumer is stuck in any of its partitions.
 *
 * librdkafka can be left waiting for a leader that is gone, and never say so. Records of other
 * partitions prove nothing, and nor does silence, since a large aborted transaction brings none. So
 * the ends of one moment are taken as goals, and only partitions that are short of those count. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* It outlasts consumers. Starts zeroed. */
struct patience {
    int64_t *goals; /* by partition */
    size_t count;
    uint64_t mark; /* of where those partitions were at the last look */
    int64_t idle_looks;
    int64_t extra_looks;
    int64_t look_due_ms;
};

/* One partition at one look. */
struct supply {
    int64_t reached; /* by the records that were handed over */
    int64_t end;     /* 0 while it is not to be fetched */
    int64_t fetched; /* by librdkafka's own account */
};

struct supplier {
    struct supply (*look)(void *context, size_t partition);
    void *context;
    size_t partition_count;
    int64_t least_looks;
};

/* False once so many looks have found no progress, and the consumer is to be replaced. On a slow
 * link one fetch can take that long, so the next consumer gets more, until the goals are reached.
 * It looks once a second at most, so that time spent on other work does not count as waiting. */
bool patience_lasts(struct patience *patience, int64_t now_ms, const struct supplier *supplier);

void patience_free(struct patience *patience);
