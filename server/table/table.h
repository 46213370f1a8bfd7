/* A topic kept as a table. Any thread may call anything here between open and close, and only
 * table_barrier_wait and table_close block. */
#pragma once

#include "base/error.h"
#include "base/metrics.h"
#include "base/setting.h"
#include "pipeline/row_decoder.h"
#include "store/view.h"

constexpr int TABLE_UNSET = -1;

struct table_options {
    const char *name; /* safe as a folder's name */
    const char *topic;
    struct settings kafka;
    const struct row_format *format;
    int64_t max_staleness_ms;
    int64_t min_rows;               /* or TABLE_UNSET */
    int64_t tombstone_retention_ms; /* or TABLE_UNSET, to ask the broker */
};

/* Where a table keeps its generations. The caller frees it. */
char *table_folder(const char *state_dir, const char *name);

struct table;

/* Starts following the topic in threads of its own. The options must outlive the table, and the
 * caller holds the state folder's lock. Fails only on a file that it must not touch. */
struct table *table_open(const struct table_options *options, const char *state_dir,
                         struct error *error);

/* Asks the threads to end, so that several tables can wind down at once. */
void table_stop(struct table *table);

/* Stops and frees it. Every view must be closed. */
void table_close(struct table *table);

const struct table_options *table_options(const struct table *table);

/* Its table_folder. */
const char *table_own_folder(const struct table *table);

enum table_state { TABLE_LOADING, TABLE_READY, TABLE_STALE, TABLE_REBUILDING, TABLE_FAILED };
enum { TABLE_STATE_COUNT = TABLE_FAILED + 1 };

const char *table_state_name(enum table_state state);

struct table_status {
    enum table_state state;
    char reason[LIMIT_ERROR_TEXT];
    struct table_figures figures;
    int64_t supplied_ms; /* see reader_supplied_ms */
};

void table_status(struct table *table, struct table_status *status);

/* Builds the table again from its topic. It is `rebuilding` when this returns. */
void table_rebuild(struct table *table);

/* The barrier. A ticket is passed once the table holds all that its topic held when the ticket was
 * taken. */
uint64_t table_barrier_ticket(struct table *table);

/* Whether the ticket is passed, waiting up to the timeout, which may be 0. */
bool table_barrier_wait(struct table *table, uint64_t ticket, int timeout_ms);

/* For an event loop: adds 1 to this eventfd, once, when next a ticket is passed or the state
 * changes. Call it before looking. A table serves one descriptor; -1 withdraws it. */
void table_barrier_notify(struct table *table, int eventfd);

/* How current a view has to be. Zeroed, it asks for a table that is `ready`. */
struct freshness {
    uint64_t ticket;    /* this ticket is passed */
    int64_t max_age_ms; /* it was confirmed this recently */
    bool accept_stale;  /* `stale` will do */
};

/* Null with ERROR_NOT_READY or ERROR_STALE, and the reason, if the table is not that current. The
 * caller closes the view, and soon: an open one makes the file grow. */
struct view *table_view(struct table *table, struct freshness freshness, struct error *error);

/* A view once the ticket is passed, even of a table that is not fit to answer from, for whoever
 * would repair its topic. It may outlive the table. */
struct view *table_view_as_is(struct table *table, uint64_t ticket, struct error *error);
