/* Whether a consumer that brings no records is stuck.
 *
 * librdkafka can be left waiting for a leader that is gone, and never say so. It is as silent while
 * it reads past a large aborted transaction, but then its statistics show the fetches moving on. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* It outlasts consumers, and is zeroed whenever one has caught up. */
struct patience {
    int64_t extra_ms;
};

/* False once the silence has been too long, and the consumer is to be replaced. On a slow link one
 * fetch can take that long, so the next consumer gets more time. */
bool patience_lasts(struct patience *patience, int64_t silent_ms, int64_t least_ms);
