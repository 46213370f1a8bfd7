/* Reads an export's rows in the order of the file. Private to this folder. */
#pragma once

#include "pipeline/row_decoder.h"
#include "reload/lines.h"

struct intake {
    struct lines lines;
    const char *key_column;
    /* Takes a row's members (members.h), its key among them. They last only for the call. */
    bool (*take)(void *context, int64_t line, struct slice members, struct error *error);
    void *context;
};

/* Each is given the first line that is not blank. */

/* CSV, TSV and the like, with a header that names the key column. */
bool intake_delimited(struct intake *intake, struct slice first, struct error *error);

/* JSON Lines, read as a table of this format reads its values. */
bool intake_json_lines(struct intake *intake, struct slice first, const struct row_format *format,
                       struct error *error);
