/* One member of a stream's group. Private to this folder.
 *
 * It works in sessions. A session has a consumer and a producer of its own, starts from the group's
 * committed offsets, and ends at any failure that could have lost an output. So there is one way to
 * rewind, whatever went wrong. */
#pragma once

#include "kafka/patience.h"
#include "kafka/producer.h"
#include "stream/internal.h"

/* Batches are fetched ahead, so that the barrier's rounds overlap with work on earlier ones. */
enum { BACKLOG_BATCHES = 8 };

/* A partition that this worker is responsible for. */
struct claim {
    size_t source;
    struct position next; /* the first message without a verdict */
    int64_t committed;
};

struct pending {
    struct batch *batch;
    size_t done;       /* records with a verdict */
    uint64_t *tickets; /* by table; 0 until one is needed */
};

struct worker {
    struct stream *stream;
    struct report *report;
    size_t index; /* among the stream's workers */
    struct pipeline_runner *runner;
    struct token instance;
    char instance_id[256];     /* in the group; kept between sessions, so that it can leave */
    bool was_replaced;         /* by another process with its name, so that it took a new one */
    struct error last_failure; /* since the last commit, so that it is logged once */
    struct probe *probe;       /* asked only before a transaction commits */
    struct view **views;       /* by table, open only while a batch is processed */
    int64_t retry_ms;
    int queue_halvings;     /* so that a slow sink can take all that is queued in time */
    int64_t careful_count;  /* messages still to be searched for one that is refused */
    int64_t careful_stride; /* how many of them are sent at a time */
    struct patience patience;
    struct position last_lost; /* the offset that the last session found missing from the log */

    /* The session. */
    struct consumer *consumer;
    struct producer *producer;
    uint64_t topics_edition;
    int64_t source_partitions; /* how many there were when it began */
    int32_t sink_partitions;
    struct topic_facts *sources;
    struct topic_settings sinks[SINK_COUNT];
    uint64_t orders_followed;
    bool has_partitions;  /* the group has answered, if only with none */
    struct claim *claims; /* in order of source */
    size_t claim_count;

    /* A ring, with a place to spare so that the consumer can be polled when it is full. */
    struct pending backlog[BACKLOG_BATCHES + 1];
    size_t oldest;
    size_t backlog_count;
    size_t without_tickets; /* the newest so many */
    int64_t progress_ms;
    bool holding;             /* fetching is off until the backlog is gone */
    struct error hindrance;   /* why the oldest batch last got no further */
    struct error waiting_for; /* set once that, or anything else, has lasted */

    struct stream_figures uncounted; /* verdicts whose outputs may not be delivered yet */
    int64_t *uncounted_unknowns;
    bool unflushed;
    int64_t verdicts_since_commit; /* passing markers, or a renewal, counts as one */
    int64_t commit_due_ms;
    int64_t renewal_due_ms;
    int64_t report_due_ms;
};

/* In all of these, false ends the session. */

/* loop.c */

/* One turn of a session: fetches a batch, processes one, and flushes or commits if that is due. */
bool worker_turn(struct worker *worker, struct error *error);
void worker_drop_backlog(struct worker *worker);

/* claims.c */

/* Hand-assigned partitions, if there are any, are dealt out to the workers in turn. */
bool worker_claim_own_share(struct worker *worker, struct error *error);

/* The backlog must have been dropped. */
bool worker_answer_rebalance(struct worker *worker, enum rebalance rebalance, struct error *error);

/* After a fetch has found an offset missing from the log. True if the stream has failed for it. */
bool worker_stop_at_lost_offset(struct worker *worker, struct error *error);

/* Null if the partition is not this worker's. */
struct claim *worker_find_claim(struct worker *worker, const char *topic, int32_t partition);

/* As the watcher last saw it, or 0. Called inside the monitor. */
int64_t worker_end_of(const struct worker *worker, const struct claim *claim);

/* Fetches what is claimed and not held back, from the first message without a verdict. */
bool worker_read_claims(struct worker *worker, struct error *error);

/* Called after a fetch that brought nothing. False if a partition's fetches are stuck. */
bool worker_check_supply(struct worker *worker, int64_t now_ms, struct error *error);

/* Moves claims up to the ends that were reached. Every record fetched must have a verdict. */
void worker_pass_markers(struct worker *worker);

/* process.c */

/* Gives verdicts to the oldest batch, as far as the tables and the sink allow, waiting this long
 * for the tables. If it gets no further, the hindrance says why. */
bool worker_process(struct worker *worker, struct pending *pending, int wait_ms,
                    struct error *error);

/* deliver.c */

/* Sends it to the partition that its key chooses. DELIVERY_REFUSED is of this very record. */
enum delivery worker_send(struct worker *worker, enum sink sink, const struct record *record,
                          struct error *error);

/* After each verdict while a refused output is being searched for. */
bool worker_search_on(struct worker *worker, struct error *error);

/* Waits until every output is acknowledged. */
bool worker_flush(struct worker *worker, struct error *error);

/* commit.c */

/* Flushes, then commits the offsets of all messages that have a verdict. */
bool worker_commit(struct worker *worker, struct error *error);

/* report.c */

/* Adds the verdicts given so far to the stream's figures, once their outputs can be seen. */
void worker_count_verdicts(struct worker *worker);

/* Sets waiting_for to what keeps the session from running, if anything does. */
void worker_explain_waiting(struct worker *worker);

/* Tells the stream what the worker waits for, how far behind it is and which orders it follows. */
void worker_report(struct worker *worker);
