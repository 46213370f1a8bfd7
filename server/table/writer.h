/* The thread that reads a table's topic into the store. Private to this folder.
 *
 * It works in sessions. A session starts from the last commit, with a new reader, and any failure
 * ends it, dropping what was not committed. So there is one way to recover from everything. */
#pragma once

#include "kafka/patience.h"
#include "store/builder.h"
#include "store/update.h"
#include "table/checker.h"
#include "table/internal.h"

/* Pages that a file may have whatever its entries. A new one needs less than half of them. */
enum { FILE_SLACK_BYTES = 256 * KIB };

struct writer {
    struct table *table;
    struct row_decoder *decoder;
    struct batch *batch;
    struct checker *checker;
    struct generation *generation; /* null until the first load is done */
    int64_t rebuilds;              /* the table's count, when this generation was taken up */
    int64_t confirmed_at_ms;
    bool lost_offset; /* the last session's reader found its place gone from the log */
    int64_t retry_ms;
    struct patience patience;

    /* The session. */
    struct reader *reader;
    struct manifest manifest; /* runs ahead of the last commit while records are applied */
    struct round round;       /* the last that it has looked at */

    /* Upkeep. */
    int64_t upkeep_due_ms;
    int64_t changed_ms;
    int64_t check_due_ms;
    int64_t rewrite_due_ms;
    double packed_ratio; /* of a new file's size to its entries' */
    int64_t sweep_due_ms;
    struct buffer sweep_place;
};

/* waits.c */

/* False once the table is stopping or to be rebuilt. Every wait below ends then. The first is
 * for use inside the monitor. */
bool writer_is_wanted(const struct writer *writer, struct error *error);
bool writer_may_go_on(struct writer *writer, struct error *error);
void writer_pause(struct writer *writer, int64_t pause_ms);
void writer_note_trouble(struct writer *writer, const struct error *trouble);

/* Takes the latest round, once that is the ticket's or later. */
bool writer_await_round(struct writer *writer, uint64_t ticket, struct error *error);

/* intake.c */

/* Fetches into the batch, and moves the manifest's bookmarks past it. *moved says if any did. */
bool writer_fetch(struct writer *writer, int timeout_ms, bool *moved, struct error *error);

/* Empties the batch, handing on each change. */
typedef bool change_sink(void *context, const struct row_change *change, struct error *error);
bool writer_decode(struct writer *writer, change_sink *sink, void *context, struct error *error);

/* publish.c */

/* Begins a rebuild for this reason, and returns false. */
bool writer_give_up_rows(struct writer *writer, struct error *why);

/* Gives up the rows if deletes that it has not read may be gone. */
bool writer_deletes_kept(struct writer *writer, struct error *error);

/* Waits for the ticket's round, and gives up the rows unless all that was fetched before the ticket
 * belongs with them: a consumer goes on in a recreated topic without a word. */
bool writer_vouch(struct writer *writer, uint64_t ticket, struct error *error);

/* Takes over the caller's hold on a generation, or none, and starts checking it. */
void writer_take_up(struct writer *writer, struct generation *generation);
bool writer_publish(struct writer *writer, struct error *error);

/* load.c */

/* Reads up to the ends of the writer's round, and merges that into a new generation. */
bool writer_load(struct writer *writer, struct error *error);

/* Finishes a build on top of the present generation, and publishes it. Of the plan, the caller
 * gives only carry_on and its context. */
bool writer_merge(struct writer *writer, struct builder *builder, struct build_plan plan,
                  struct error *error);

/* upkeep.c */

/* Does a little of whatever is due. Nothing may be waiting to be committed. */
bool writer_upkeep(struct writer *writer, struct error *error);

/* Stores when the table was last confirmed, and nothing else. */
bool writer_store_confirmation(struct writer *writer, struct error *error);

/* Deletes read before this time have no more use. */
int64_t writer_forget_before_ms(const struct writer *writer);
