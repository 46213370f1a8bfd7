#include "kafka/patience.h"

#include "base/memory.h"

#include <stdlib.h>
#include <sys/param.h>

enum { LOOK_MS = 1000 };

bool patience_wants_a_look(struct patience *patience, int64_t now_ms) {
    if (now_ms < patience->look_due_ms)
        return false;
    patience->look_due_ms = now_ms + LOOK_MS;
    return true;
}

static int64_t shortfall_of(const struct patience *patience, const struct supply *partitions) {
    int64_t shortfall = 0;
    for (size_t i = 0; i < patience->count; i++)
        shortfall += MAX(0, MIN(patience->goals[i], partitions[i].end) - partitions[i].fetched);
    return shortfall;
}

static void set_goals(struct patience *patience, const struct supply *partitions, size_t count) {
    patience->goals = reallocate(patience->goals, count, sizeof *patience->goals);
    patience->count = count;
    for (size_t i = 0; i < count; i++)
        patience->goals[i] = partitions[i].end;
    patience->shortfall = shortfall_of(patience, partitions);
    patience->idle_looks = 0;
}

bool patience_lasts(struct patience *patience, const struct supply *partitions, size_t count,
                    int64_t least_looks) {
    if (count != patience->count) {
        set_goals(patience, partitions, count);
        return true;
    }
    int64_t shortfall = shortfall_of(patience, partitions);
    if (shortfall == 0) {
        if (patience->shortfall > 0)
            patience->extra_looks = 0;
        set_goals(patience, partitions, count);
        return true;
    }
    patience->idle_looks = shortfall == patience->shortfall ? patience->idle_looks + 1 : 0;
    patience->shortfall = shortfall;
    if (patience->idle_looks < least_looks + patience->extra_looks)
        return true;
    patience->extra_looks = patience->idle_looks;
    patience->idle_looks = 0;
    return false;
}

void patience_free(struct patience *patience) {
    free(patience->goals);
}
