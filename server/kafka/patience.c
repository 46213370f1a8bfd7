#include "kafka/patience.h"

bool patience_lasts(struct patience *patience, int64_t silent_ms, int64_t least_ms) {
    if (silent_ms < least_ms + patience->extra_ms)
        return true;
    patience->extra_ms = silent_ms;
    return false;
}
