#include "base/duration.h"

#include "base/bytes.h"
#include "base/memory.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

static int64_t unit_ms(struct slice unit) {
    static const struct {
        const char *spellings;
        int64_t ms;
    } units[] = {
        {" ms msec millisecond milliseconds ", 1},
        {" s sec secs second seconds ", 1000},
        {" m min mins minute minutes ", 60000},
        {" h hr hrs hour hours ", 3600000},
        {" d day days ", 86400000},
        {" w week weeks ", 604800000},
    };
    char *word = text_of(" %.*s ", SLICE_ARGS(unit));
    int64_t ms = 0;
    for (size_t i = 0; i < COUNT_OF(units) && !ms; i++)
        ms = strcasestr(units[i].spellings, word) ? units[i].ms : 0;
    free(word);
    return ms;
}

bool duration_parse(const char *text, int64_t *milliseconds, struct error *error) {
    double total = 0;
    const char *at = strcmp(text, "0") == 0 ? "0s" : text;
    do {
        char *after_number;
        double number = strtod(at, &after_number);
        bool plain = after_number > at && after_number == at + strspn(at, "0123456789.");
        struct slice unit = {after_number + strspn(after_number, " "), 0};
        while (isalpha((unsigned char)unit.data[unit.size]))
            unit.size++;
        int64_t scale = unit_ms(unit);
        if (!plain || !scale)
            return fail(error, ERROR_INVALID,
                        "expected a duration with its unit, such as 500ms, 30s, 5m, 36h or 7d");
        total += number * (double)scale;
        at = unit.data + unit.size + strspn(unit.data + unit.size, " ");
    } while (*at);
    if (total > LIMIT_DURATION_DAYS * 86400000.0)
        return fail(error, ERROR_INVALID, "a duration is at most %dd", LIMIT_DURATION_DAYS);
    *milliseconds = total > 0 && total < 1 ? 1 : llround(total);
    return true;
}
