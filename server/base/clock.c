#include "base/clock.h"

#include <time.h>

static int64_t microseconds(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

int64_t clock_steady_us() {
    return microseconds(CLOCK_BOOTTIME);
}

int64_t clock_wall_ms() {
    return microseconds(CLOCK_REALTIME) / 1000;
}
