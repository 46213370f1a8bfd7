/* One record, read as far as a section's names need, for one thread to evaluate against. */
#pragma once

#include "pipeline/names.h"

struct part_reader {
    const struct part *part;
    struct format_reader *reader;
    struct picker picker;
};

/* It points into itself, so it must not move. */
struct inputs {
    const struct names *names;
    struct evaluation evaluation;
    struct part_reader key;
    struct part_reader value;
    struct value record[RECORD_INPUT_COUNT];
    struct value *headers;
    struct value *rows; /* by join, for the owner to set */
    struct buffer key_json;
    const struct value *groups[INPUT_GROUP_COUNT];
};

/* Failures of reading and of evaluation are put in `error`. */
void inputs_init(struct inputs *inputs, const struct names *names, struct error *error);
void inputs_free(struct inputs *inputs);

/* Ends the life of all that came from the last record, and takes the metadata of this one. */
void inputs_start(struct inputs *inputs, const struct record *record);

/* Either may be null. ERROR_UNAVAILABLE means that nobody can tell yet. */
bool inputs_read_key(struct inputs *inputs, struct slice key);
bool inputs_read_value(struct inputs *inputs, struct slice value);

/* The value that was read. An object has contents only with REST_TO_READ. */
static inline const struct value *inputs_value(const struct inputs *inputs) {
    return &inputs->value.picker.root;
}
