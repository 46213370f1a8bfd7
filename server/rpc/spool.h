/* A snapshot on its way to a client. A thread of its own writes it to a file without a name, as
 * fast as the disk allows, and then closes its view. So a slow reader holds that file and nothing
 * of the table's. Call everything here on the loop's thread. */
#pragma once

#include "table/table.h"

struct spool;

/* Fails at once if the table has no rows to give. The table must outlive the spool. */
struct spool *spool_start(struct table *table, struct error *error);

/* Stops the thread, which looks often. Null is allowed. */
void spool_end(struct spool *spool);

struct table *spool_table(const struct spool *spool);

/* Since it was last read. */
int64_t spool_idle_ms(const struct spool *spool);

struct spool_piece {
    struct slice bytes; /* empty if the writing is not that far yet; lasts until the next read */
    bool last;
    int64_t percent;
    int64_t rows; /* this and the next are METRIC_UNKNOWN at first */
    int64_t confirmed_at_ms;
};

/* The bytes from this position on, which must be where the last piece ended. */
bool spool_read(struct spool *spool, int64_t position, struct spool_piece *piece,
                struct error *error);
