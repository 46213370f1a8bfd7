/* Makes a table's topic equal to a full export, by writing what differs in one transaction. */
#pragma once

#include "reload/export.h"
#include "reload/field_guard.h"
#include "reload/guard.h"

struct sync_options {
    const struct table_options *table;
    const struct read_fields *read_fields;
    const char *file_name; /* for errors */
    int file;
    struct export_options export;
    struct caution caution;
};

struct sync_outcome {
    int64_t added;
    int64_t changed;
    int64_t deleted;
    int64_t unchanged;
    int64_t left_alone;     /* keys whose rows are bad in the snapshot, and so unknown */
    struct error objection; /* empty text if the guard has none */
};

/* Unless the error says otherwise, a failure has changed nothing. */
bool sync_table(const struct sync_options *options, struct sync_outcome *outcome,
                struct error *error);
