#include "rpc/spool.h"

#include "base/clock.h"
#include "base/files.h"
#include "base/memory.h"
#include "base/thread.h"
#include "snapshot/encoder.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    PIECE_BYTES = 256 * KIB,
    /* To hold what was written just before is worth a wait, but not a failure in an outage. */
    BARRIER_PATIENCE_MS = 3000,
    LOOK_MS = 5,
};

struct spool {
    struct table *table;
    int file;
    pthread_t thread;
    atomic_bool cancelled;

    /* Published by the thread; the error before `failed`. */
    _Atomic int64_t written, entries_written, entries, rows, confirmed_at_ms;
    atomic_bool finished, failed;
    struct error error;

    int64_t position;
    int64_t read_at_ms;
    char piece[PIECE_BYTES];
};

static bool write_to_file(void *context, struct slice bytes, int64_t entries, struct error *error) {
    struct spool *spool = context;
    while (bytes.size > 0) {
        ssize_t size = write(spool->file, bytes.data, bytes.size);
        if (size < 0)
            return fail_errno(error, "cannot hold the snapshot in %s",
                              table_own_folder(spool->table));
        bytes = (struct slice){bytes.data + size, bytes.size - (size_t)size};
        spool->written += size;
    }
    spool->entries_written = entries;
    return !spool->cancelled || fail(error, ERROR_UNAVAILABLE, "the snapshot was cancelled");
}

static void await_barrier(struct spool *spool) {
    uint64_t ticket = table_barrier_ticket(spool->table);
    int64_t deadline_ms = clock_steady_ms() + BARRIER_PATIENCE_MS;
    while (!spool->cancelled && clock_steady_ms() < deadline_ms &&
           !table_barrier_wait(spool->table, ticket, LOOK_MS))
        continue;
}

/* The file notes confirmations only now and then. This one holds for any view taken after it. */
static int64_t last_confirmed_ms(struct table *table) {
    int64_t now_ms = clock_wall_ms();
    struct table_status status;
    table_status(table, &status);
    int64_t age_ms = status.figures.confirmed_age_ms;
    return age_ms == METRIC_UNKNOWN ? 0 : now_ms - age_ms;
}

static struct view *view_of(struct table *table, struct error *error) {
    return table_view(table, (struct freshness){.accept_stale = true}, error);
}

static bool write_snapshot(struct spool *spool, struct error *error) {
    await_barrier(spool);
    int64_t confirmed_at_ms = last_confirmed_ms(spool->table);
    struct view_entries entries = {.view = view_of(spool->table, error)};
    if (!entries.view)
        return false;
    struct manifest manifest = *view_manifest(entries.view);
    manifest.confirmed_at_ms = MAX(manifest.confirmed_at_ms, confirmed_at_ms);
    spool->confirmed_at_ms = manifest.confirmed_at_ms;
    spool->rows = manifest.tally.rows;
    spool->entries = manifest.tally.entries;
    bool written = snapshot_encode(&manifest, entries_of_view(&entries),
                                   (struct snapshot_sink){write_to_file, spool}, error);
    view_close(entries.view);
    return written;
}

static void *run(void *argument) {
    struct spool *spool = argument;
    if (write_snapshot(spool, &spool->error))
        spool->finished = true;
    else
        spool->failed = true;
    return nullptr;
}

struct spool *spool_start(struct table *table, struct error *error) {
    struct view *view = view_of(table, error);
    view_close(view);
    int file = view ? file_unnamed(table_own_folder(table), error) : -1;
    if (file < 0)
        return nullptr;
    struct spool *spool = allocate(1, sizeof *spool);
    spool->table = table;
    spool->file = file;
    spool->rows = spool->confirmed_at_ms = METRIC_UNKNOWN;
    spool->read_at_ms = clock_steady_ms();
    spool->thread = thread_start("snapshot-writer", run, spool);
    return spool;
}

static void *destroy(void *argument) {
    struct spool *spool = argument;
    close(spool->file);
    free(spool);
    return nullptr;
}

void spool_end(struct spool *spool) {
    if (!spool)
        return;
    spool->cancelled = true;
    pthread_join(spool->thread, nullptr);
    /* Freeing a large file's blocks takes too long for the loop. */
    pthread_detach(thread_start("closer", destroy, spool));
}

struct table *spool_table(const struct spool *spool) {
    return spool->table;
}

int64_t spool_idle_ms(const struct spool *spool) {
    return clock_steady_ms() - spool->read_at_ms;
}

static int64_t percent_read(const struct spool *spool, int64_t written) {
    double of_written = (double)spool->position / (double)MAX(1, written);
    double of_entries = (double)spool->entries_written / (double)MAX(1, spool->entries);
    return (int64_t)(100 * of_written * of_entries);
}

bool spool_read(struct spool *spool, int64_t position, struct spool_piece *piece,
                struct error *error) {
    if (position != spool->position)
        return fail(error, ERROR_INVALID, "the snapshot's next position is %" PRId64,
                    spool->position);
    if (spool->failed) {
        *error = spool->error;
        return false;
    }
    bool finished = spool->finished; /* read first, so that the size is then final */
    int64_t written = spool->written;
    ssize_t size =
        pread(spool->file, spool->piece, (size_t)MIN(PIECE_BYTES, written - position), position);
    if (size < 0)
        return fail_errno(error, "cannot read the snapshot back");
    spool->position += size;
    spool->read_at_ms = clock_steady_ms();
    bool last = finished && spool->position == written;
    *piece = (struct spool_piece){{spool->piece, (size_t)size},
                                  last,
                                  last ? 100 : percent_read(spool, written),
                                  spool->rows,
                                  spool->confirmed_at_ms};
    return true;
}
