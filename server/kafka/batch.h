/* Records fetched together, in order within each partition. For one thread. A batch must be emptied
 * before whoever filled it is closed. */
#pragma once

#include "base/error.h"
#include "value/record.h"

struct batch;

struct batch *batch_new(void);
void batch_free(struct batch *batch);
void batch_empty(struct batch *batch);

size_t batch_size(const struct batch *batch);

/* The record lasts until the batch is emptied, and has no headers yet. */
void batch_record(const struct batch *batch, size_t index, struct record *record);

/* The key of the record that comes a distance after this one, or null near the end. It also has the
 * processor fetch the records beyond that. */
struct slice batch_look_ahead(const struct batch *batch, size_t index, size_t distance);

/* Adds the headers, which last until the next such call. */
bool batch_add_headers(struct batch *batch, size_t index, struct record *record,
                       struct error *error);
