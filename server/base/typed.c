#include "base/typed.h"

#include "base/clock.h"
#include "base/iso8601.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

bool typed_number(const char *text, int64_t least, int64_t most, int64_t *number) {
    char *end;
    errno = 0;
    *number = strtoll(text, &end, 10);
    return isdigit((unsigned char)*text) && !*end && !errno && *number >= least && *number <= most;
}

bool typed_time(const char *text, int64_t *epoch_ms) {
    return iso8601_parse(slice_of(text), epoch_ms) ||
           typed_number(text, 1000000000000, 9999999999999, epoch_ms);
}

bool typed_time_has_come(int64_t epoch_ms, struct error *error) {
    enum { LEAD_MS = 5 * 60 * 1000 }; /* by which the clocks of producers may be ahead */
    return epoch_ms <= clock_wall_ms() + LEAD_MS ||
           fail(error, ERROR_INVALID,
                "that time is still to come; a time is in UTC unless it names a zone");
}
