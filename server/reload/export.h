/* A full export of a table, as one JSON value for each key, in the store's order. It is held on
 * disk, so memory does not grow with it. For one thread. */
#pragma once

#include "pipeline/row_decoder.h"
#include "reload/spellings.h"
#include "store/builder.h"

/* A column whose values are joined, for each key, into the field of this name. */
struct collect {
    struct slice column;
    struct slice name;
};

struct export_options {
    const char *key_column; /* null for the default */
    const struct collect *collects;
    size_t collect_count;
};

struct export;

/* Reads all of the file: CSV or its like, JSON Lines, or a snapshot. The options must outlive the
 * result. Here and below, an error about a row begins with its line. */
struct export *export_read(int file, const struct export_options *options,
                           const struct row_format *format, const char *scratch_folder,
                           struct error *error);
void export_free(struct export *export);

int64_t export_bytes(const struct export *export);

/* A snapshot's. Null for any other export. */
const struct manifest *export_manifest(const struct export *export);

/* Each entry has one version, whose value is JSON and whose offset is its line, or its number in a
 * snapshot. A snapshot's bad rows stay ROW_BAD. The spellings must outlive the source. */
struct entry_source export_entries(struct export *export, struct spellings *spellings);
