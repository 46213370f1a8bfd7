#include "kafka/patience.h"

#include "base/memory.h"

#include <stdlib.h>
#include <sys/param.h>

enum { LOOK_MS = 1000 };

/* Changes when a partition that is short of its goal moves. 0 if there is none. */
static uint64_t mark_of(const struct patience *patience, const struct supply *partitions) {
    uint64_t mark = 0;
    for (size_t i = 0; i < patience->count; i++) {
        int64_t shortfall = MIN(patience->goals[i], partitions[i].end) - partitions[i].reached;
        int64_t unfetched = MAX(0, patience->goals[i] - partitions[i].fetched);
        if (shortfall > 0)
            mark += (uint64_t)(shortfall + unfetched);
    }
    return mark;
}

static void set_goals(struct patience *patience, const struct supply *partitions, size_t count) {
    patience->goals = reallocate(patience->goals, count, sizeof *patience->goals);
    patience->count = count;
    for (size_t i = 0; i < count; i++)
        patience->goals[i] = partitions[i].end;
    patience->mark = mark_of(patience, partitions);
    patience->idle_looks = 0;
}

static bool judge(struct patience *patience, const struct supply *partitions, size_t count,
                  int64_t least_looks) {
    bool same_partitions = count > 0 && count == patience->count;
    uint64_t mark = same_partitions ? mark_of(patience, partitions) : 0;
    if (mark == 0) {
        if (same_partitions)
            patience->extra_looks = 0;
        set_goals(patience, partitions, count);
        return true;
    }
    patience->idle_looks = mark == patience->mark ? patience->idle_looks + 1 : 0;
    patience->mark = mark;
    if (patience->idle_looks < least_looks + patience->extra_looks)
        return true;
    patience->extra_looks = patience->idle_looks;
    patience->idle_looks = 0;
    return false;
}

bool patience_lasts(struct patience *patience, int64_t now_ms, const struct supplier *supplier) {
    if (now_ms < patience->look_due_ms)
        return true;
    patience->look_due_ms = now_ms + LOOK_MS;
    struct supply *partitions = allocate(supplier->partition_count, sizeof *partitions);
    for (size_t i = 0; i < supplier->partition_count; i++)
        partitions[i] = supplier->look(supplier->context, i);
    bool lasts = judge(patience, partitions, supplier->partition_count, supplier->least_looks);
    free(partitions);
    return lasts;
}

void patience_free(struct patience *patience) {
    free(patience->goals);
}
