/* Time, for any thread. */
#pragma once

#include <stdint.h>

/* For intervals. It goes on counting while the machine is suspended, so a table that slept through
 * the night does not look freshly confirmed. */
int64_t clock_steady_us();

static inline int64_t clock_steady_ms() {
    return clock_steady_us() / 1000;
}

/* Since the epoch, for what is stored or shown. */
int64_t clock_wall_ms();
