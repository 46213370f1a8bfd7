#include "pipeline/trace.h"

#include "base/memory.h"

#include <inttypes.h>

const char *outcome_name(enum outcome outcome) {
    static const char *const names[] = {
        [OUTCOME_PASS] = "passed",   [OUTCOME_FILTERED] = "filtered", [OUTCOME_DROPPED] = "dropped",
        [OUTCOME_FAILED] = "failed", [OUTCOME_LATER] = "undecided",
    };
    return names[outcome];
}

static void describe_age(int64_t age_ms, struct buffer *line) {
    static const struct {
        const char *name;
        int64_t ms;
    } units[] = {{"d", 86400000}, {"h", 3600000}, {"m", 60000}, {"s", 1000}, {"ms", 1}};
    size_t unit = 0;
    while (unit + 1 < COUNT_OF(units) && age_ms < 2 * units[unit].ms)
        unit++;
    if (age_ms < 0)
        buffer_printf(line, ", dated in the future");
    else
        buffer_printf(line, ", %" PRId64 "%s old", age_ms / units[unit].ms, units[unit].name);
}

void trace_describe_step(const struct trace_step *step, int64_t now_ms, struct buffer *line) {
    buffer_printf(line, "%s: %s -> %s", step->name, step->text, step->result);
    if (step->row.kind == ROW_ABSENT)
        return;
    buffer_printf(line, " at partition %" PRId32 " offset %" PRId64, step->row.partition,
                  step->row.offset);
    if (step->row.timestamp >= 0)
        describe_age(now_ms - step->row.timestamp, line);
}

void trace_describe_verdict(const struct trace *trace, struct buffer *line) {
    const struct verdict *verdict = trace->verdict;
    buffer_printf(line, "%s", outcome_name(verdict->outcome));
    if (verdict->outcome == OUTCOME_PASS)
        return;
    if (verdict->outcome == OUTCOME_FAILED || verdict->outcome == OUTCOME_LATER) {
        buffer_printf(line, ": %s", verdict->cause.text);
    } else if (!trace->count) {
        buffer_printf(line, ": the value is null");
    } else {
        const struct trace_step *last = &trace->steps[trace->count - 1];
        buffer_printf(line, " by %s: %s", last->name, last->text);
        if (verdict->unknown_step >= 0)
            buffer_printf(line, " (unknown: something in it is missing or null)");
    }
}
