/* A worker's turn: it fetches into the backlog, processes the oldest batch, and commits. */
#include "base/clock.h"
#include "base/memory.h"
#include "stream/worker.h"

#include <sys/param.h>

enum {
    /* While batches keep coming, so many share a round, and as many are left to work on. */
    BATCHES_PER_ROUND = BACKLOG_BATCHES / 2,
    IDLE_WAIT_MS = 50,
    BARRIER_WAIT_MS = 20,
    /* After this long without progress it stops fetching, so as to poll and keep its place. */
    PATIENCE_MS = 1000,
};

static struct pending *backlog_at(struct worker *worker, size_t age) {
    return &worker->backlog[(worker->oldest + age) % COUNT_OF(worker->backlog)];
}

static void drop_oldest(struct worker *worker) {
    batch_empty(backlog_at(worker, 0)->batch);
    worker->oldest++;
    worker->backlog_count--;
}

void worker_drop_backlog(struct worker *worker) {
    batch_empty(backlog_at(worker, worker->backlog_count)->batch);
    while (worker->backlog_count > 0)
        drop_oldest(worker);
    worker->without_tickets = 0;
    worker->holding = false;
}

static int fetch_wait_ms(const struct worker *worker) {
    if (worker->holding)
        return BARRIER_WAIT_MS;
    if (worker->backlog_count > 0 || worker->unflushed)
        return 0;
    int64_t until_commit_ms = worker->commit_due_ms - clock_steady_ms();
    return worker->verdicts_since_commit ? (int)MAX(0, MIN(IDLE_WAIT_MS, until_commit_ms))
                                         : IDLE_WAIT_MS;
}

/* The tickets are taken after the fetch: that is all there is to "no leak window". */
static void take_tickets(struct worker *worker) {
    const struct stream *stream = worker->stream;
    size_t first = worker->backlog_count - worker->without_tickets;
    for (size_t i = 0; i < stream->table_count && !stream->options->freshness_ms; i++) {
        uint64_t ticket = table_barrier_ticket(stream->tables[i]);
        for (size_t age = first; age < worker->backlog_count; age++)
            backlog_at(worker, age)->tickets[i] = ticket;
    }
    worker->without_tickets = 0;
}

static void add_to_backlog(struct worker *worker, struct pending *pending) {
    for (size_t i = 0; i < worker->stream->table_count; i++)
        pending->tickets[i] = 0;
    worker->without_tickets++;
    pending->done = 0;
    if (worker->backlog_count++ == 0)
        worker->progress_ms = clock_steady_ms();
}

static bool fetch(struct worker *worker, bool *fetched, struct error *error) {
    if (worker->backlog_count == BACKLOG_BATCHES && !worker->holding)
        return true;
    struct pending *pending = backlog_at(worker, worker->backlog_count);
    bool sound = consumer_fetch(worker->consumer, pending->batch, fetch_wait_ms(worker), error);
    if (!sound && !(error->code == ERROR_NOT_FOUND && worker_stop_at_lost_offset(worker, error)))
        return false;
    enum rebalance rebalance = consumer_rebalance(worker->consumer);
    if (rebalance != REBALANCE_NONE) {
        worker_drop_backlog(worker);
        return worker_answer_rebalance(worker, rebalance, error);
    }
    *fetched = batch_size(pending->batch) > 0 && !worker->holding;
    if (*fetched)
        add_to_backlog(worker, pending);
    return true;
}

static bool set_holding(struct worker *worker, bool holding, struct error *error) {
    if (worker->holding == holding)
        return true;
    worker->holding = holding;
    return worker_read_claims(worker, error);
}

static void pause_briefly(struct stream *stream, int64_t until_ms) {
    monitor_enter(&stream->monitor);
    monitor_wait_until(&stream->monitor, until_ms);
    monitor_leave(&stream->monitor);
}

static bool process_oldest(struct worker *worker, bool more_to_fetch, struct error *error) {
    struct pending *pending = backlog_at(worker, 0);
    size_t done_before = pending->done;
    int wait_ms = more_to_fetch ? 0 : BARRIER_WAIT_MS;
    int64_t began_ms = clock_steady_ms();
    if (!worker_process(worker, pending, wait_ms, error))
        return false;
    if (pending->done == done_before) {
        /* A table can be confirmed and still unfit, and then nothing has been waited for. */
        pause_briefly(worker->stream, began_ms + wait_ms);
        return clock_steady_ms() - worker->progress_ms < PATIENCE_MS ||
               set_holding(worker, true, error);
    }
    worker->progress_ms = clock_steady_ms();
    if (pending->done == batch_size(pending->batch))
        drop_oldest(worker);
    return worker->backlog_count > 0 || set_holding(worker, false, error);
}

bool worker_turn(struct worker *worker, struct error *error) {
    const struct stream_options *options = worker->stream->options;
    bool fetched = false;
    if (!fetch(worker, &fetched, error))
        return false;
    bool drained = worker->backlog_count == 0;
    bool wants_more = !fetched && worker->backlog_count < BACKLOG_BATCHES;
    /* New orders may have come of a failed fetch, whose records were dropped. */
    if (drained && worker->stream->orders == worker->orders_followed)
        worker_pass_markers(worker);
    if (worker->without_tickets >= (fetched ? BATCHES_PER_ROUND : 1))
        take_tickets(worker);
    bool more_to_fetch = fetched && worker->backlog_count < BACKLOG_BATCHES;
    if (worker->backlog_count > worker->without_tickets &&
        !process_oldest(worker, more_to_fetch, error))
        return false;
    if ((drained || worker->holding) && !worker_flush(worker, error))
        return false;

    /* A transaction shows only once committed, so with nothing else to do that comes at once. */
    int64_t now_ms = clock_steady_ms();
    bool eager = drained && options->exactly_once && !options->commit_interval_ms;
    if ((eager || now_ms >= worker->commit_due_ms) && !worker_commit(worker, error))
        return false;
    if (now_ms >= worker->report_due_ms) {
        worker_explain_waiting(worker);
        worker_report(worker);
    }
    return !wants_more || worker_check_supply(worker, now_ms, error);
}
