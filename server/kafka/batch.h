/* Records fetched together, in order within each partition. For one thread. A batch must be emptied
 * before whoever filled it is closed. */
#pragma once

#include "base/error.h"
#include "value/record.h"

struct batch;

struct batch *batch_new();
void batch_free(struct batch *batch);
void batch_empty(struct batch *batch);

size_t batch_size(const struct batch *batch);

/* The record lasts until the batch is emptied, and has no headers yet. */
void batch_record(const struct batch *batch, size_t index, struct record *record);

struct slice batch_key(const struct batch *batch, size_t index);

/* Has the processor fetch the records from this one on, if it is called for each in turn. */
void batch_prefetch(const struct batch *batch, size_t index);

/* Adds the headers, which last until the next such call. */
bool batch_add_headers(struct batch *batch, size_t index, struct record *record,
                       struct error *error);
