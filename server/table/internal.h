/* What a table's threads share, and nothing outside this folder may include.
 *
 * The prober runs rounds: it asks Kafka where the topic ends. The writer reads the topic into the
 * store and publishes each commit. A round is confirmed once a published commit reaches its
 * ends. */
#pragma once

#include "base/thread.h"
#include "kafka/probe.h"
#include "kafka/reader.h"
#include "store/generation.h"
#include "table/table.h"

struct moment {
    int64_t steady_ms;
    int64_t wall_ms;
};

struct round {
    uint64_t number; /* from 1; a ticket is the number of the first round begun after it */
    struct moment began;
    struct topic_facts facts;
};

struct table {
    const struct table_options *options;
    char *subject;
    char *folder;
    pthread_t prober;
    pthread_t writer;

    struct monitor monitor; /* guards all that follows */
    bool stopping;
    int eventfd;
    enum table_state logged_state;

    /* Published by the writer. Without a generation the table is loading or rebuilding. */
    struct generation *generation;
    struct manifest manifest;
    bool is_new;                             /* built from nothing, and not found on disk */
    struct reader *reader;                   /* to be woken */
    char first_unreadable[LIMIT_ERROR_TEXT]; /* where and why, if there is such a record */
    char progress[160];                      /* of the load under way */
    struct error fault;                      /* why the writer cannot go on; empty text for none */
    struct error writer_trouble;             /* what it is waiting for */
    int64_t records_read;
    int64_t load_size;
    int64_t load_lag;

    int64_t rebuilds;
    struct error rebuild_reason; /* of the last one */

    uint64_t rounds_begun;
    uint64_t round_wanted;
    uint64_t survey_wanted; /* a round that learns everything, not just the ends */
    struct round latest;    /* the last that succeeded */
    struct round awaited;   /* the oldest not confirmed: a busy topic outruns the latest */
    uint64_t confirmed_round;
    struct moment confirmed;
    struct error probe_trouble;
};

void *prober_run(void *argument); /* the table */
void *writer_run(void *argument); /* the table */

/* The calls below are made inside the monitor. */

void round_copy(struct round *to, const struct round *from);
uint64_t barrier_want_round(struct table *table);

/* Passes the tickets that the published commit allows. */
void barrier_confirm(struct table *table);

/* Tells all who wait, and the log if the state is another. */
void table_announce(struct table *table);

/* Makes the generation's last commit the one that the table answers from. */
bool table_publish(struct table *table, struct generation *generation, struct error *error);

/* Withdraws the generation at once. The writer then builds another. */
void table_begin_rebuild(struct table *table, const char *reason);

/* The reason is filled in unless the table is ready. */
enum table_state table_state_now(const struct table *table, struct error *why);

/* Keeps the trouble, or none if it is null, and logs it unless it is the same as before. */
void table_note_trouble(struct table *table, struct error *kept, const struct error *trouble);
