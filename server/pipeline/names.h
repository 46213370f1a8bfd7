/* What the names in a section's expressions stand for, and so what must be read of each record.
 * Filled while the section is compiled, and constant afterwards. */
#pragma once

#include "expr/parser.h"
#include "format/format.h"
#include "format/picker.h"
#include "pipeline/compile.h"
#include "pipeline/pipeline.h"

/* The groups of an evaluation's inputs. */
enum input_group {
    INPUTS_RECORD,
    INPUTS_KEY_FIELDS,
    INPUTS_VALUE_FIELDS,
    INPUTS_HEADERS,
    INPUTS_ROWS,
    INPUT_GROUP_COUNT,
};

/* The group INPUTS_RECORD. */
enum record_input {
    RECORD_KEY,
    RECORD_TIMESTAMP,
    RECORD_TOPIC,
    RECORD_PARTITION,
    RECORD_OFFSET,
    RECORD_VALUE,
    RECORD_INPUT_COUNT,
};

/* How much an expression may refer to. */
enum reach { REACH_STREAM, REACH_TABLE_VALUE, REACH_TABLE_KEY };

/* A record's key, or its value. */
struct part {
    struct format format;
    struct picks picks;
    bool needs_object; /* fields are read of it, so anything else is an error */
};

struct join {
    size_t table;
    bool used;
};

struct names {
    struct binder binder;
    const struct compile_scope *scope; /* only while compiling */
    struct arena arena;                /* holds the expressions */
    enum reach reach;

    struct part key;
    struct part value;
    bool reads_key;
    bool reads_metadata;
    size_t value_field; /* the number of the field that bare `value` means, or NAME_ABSENT */
    struct name_set headers;
    struct name_set bare_fields; /* those of the value that were named without `value.` */

    struct name_set join_names;
    struct join *joins; /* by the numbers of their names */
    struct name_set tables;
    struct buffer row_reads; /* of struct row_read */
};

void names_init(struct names *names, const struct compile_scope *scope);
void names_free(struct names *names);

/* Compiles a whole setting as one expression. */
const struct expr *names_compile(struct names *names, const struct setting *setting, enum type type,
                                 struct error *error);

/* Notes that a top-level field is read, and gives its number. Fails if the format has none. */
bool part_add_field(struct part *part, struct slice name, size_t *field, struct error *error);

/* Notes that bare kafka.key is read. */
void names_read_whole_key(struct names *names);

/* From now on, `name` is the row that is found in the table. */
bool names_add_join(struct names *names, struct slice table, struct slice name,
                    struct error *error);
