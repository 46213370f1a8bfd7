/* A sink that keeps the top-level fields that are wanted, and builds nothing for the others. */
#pragma once

#include "format/sink.h"
#include "value/packer.h"

/* How much is wanted of a root object, beside the fields. */
enum rest {
    REST_UNWANTED,
    REST_TO_WRITE, /* only by picker_write_members, so JSON's text will do */
    REST_TO_READ,
};

struct picks {
    struct name_set fields;
    enum rest rest;
};

/* The results borrow from the picker and the source, until it is next started. */
struct picker {
    struct sink sink;
    struct value root;    /* an object has contents only with REST_TO_READ */
    struct value *fields; /* by their numbers in `picks`; NULL_MISSING where absent */

    const struct picks *picks;
    struct slice source;
    struct packer packer; /* holds containers, and scalars that are not in the source */
    struct buffer written_members;
    size_t *offsets; /* where each field is in the packer, if it is there */
    size_t field;    /* the one whose value comes next */
    bool picking;    /* the root is an object, and is not being packed */
};

/* The picks must outlive the picker, and no longer change. */
void picker_init(struct picker *picker, const struct picks *picks);
void picker_free(struct picker *picker);

/* Sets the results, after a reader has succeeded. */
void picker_finish(struct picker *picker);

/* Appends `"name":value,` for each member of a root object whose rest was wanted. A picked field is
 * written as it was read, so that a name repeated inside it cannot carry what nobody has seen. */
void picker_write_members(const struct picker *picker, const struct name_set *left_out,
                          struct buffer *json);
