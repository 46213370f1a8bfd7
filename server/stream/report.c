/* What a worker tells its stream, for `status` and for the controls that wait for it. */
#include "base/clock.h"
#include "base/log.h"
#include "stream/worker.h"

#include <sys/param.h>

enum { REPORT_MS = 100 };

void worker_count_verdicts(struct worker *worker) {
    struct stream *stream = worker->stream;
    monitor_enter(&stream->monitor);
#define ADD(field, kind, family, help) stream->totals.field += worker->uncounted.field;
    STREAM_METRICS(ADD)
    for (size_t step = 0; step < pipeline_step_count(stream->options->pipeline); step++) {
        stream->unknowns[step] += worker->uncounted_unknowns[step];
        worker->uncounted_unknowns[step] = 0;
    }
    monitor_leave(&stream->monitor);
    worker->uncounted = (struct stream_figures){};
}

void worker_explain_waiting(struct worker *worker) {
    const char *trouble = consumer_trouble(worker->consumer);
    const char *group = worker->stream->options->group;
    struct error now = {};
    if (!worker->has_partitions)
        error_set(&now, ERROR_NOT_READY, "joining group %s%s%s", group, trouble ? ": " : "",
                  trouble ? trouble : "");
    else if (worker->holding)
        now = worker->hindrance;
    if (!worker->has_partitions && trouble && strcmp(now.text, worker->waiting_for.text) != 0)
        log_warning(worker->stream->subject, "%s", now.text);
    worker->waiting_for = now;
}

void worker_report(struct worker *worker) {
    struct report *report = worker->report;
    monitor_enter(&worker->stream->monitor);
    report->waiting_for = worker->waiting_for;
    report->partitions = (int64_t)worker->claim_count;
    report->lag = worker->has_partitions ? 0 : METRIC_UNKNOWN;
    for (size_t i = 0; worker->has_partitions && i < worker->claim_count; i++)
        report->lag +=
            MAX(0, worker_end_of(worker, &worker->claims[i]) - worker->claims[i].next.offset);
    worker->stream->totals.barrier_wait_us += worker->uncounted.barrier_wait_us;
    worker->uncounted.barrier_wait_us = 0;
    if (report->orders_followed != worker->orders_followed)
        monitor_notify(&worker->stream->monitor);
    report->orders_followed = worker->orders_followed;
    monitor_leave(&worker->stream->monitor);
    worker->report_due_ms = clock_steady_ms() + REPORT_MS;
}
