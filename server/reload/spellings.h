/* How a table spells its fields, so that an export may use another case. Private to this folder. */
#pragma once

#include "store/view.h"
#include "value/arena.h"
#include "value/name_set.h"

/* Starts zeroed. */
struct spellings {
    struct arena text;
    struct name_set fields;
    size_t read_count; /* the first so many are read by streams */
    struct name_set asked;
    struct buffer answers; /* by the numbers in `asked` */
};

void spellings_free(struct spellings *spellings);

/* Takes the fields that streams read, which must outlive it, then those of the table's rows. */
bool spellings_learn(struct spellings *spellings, const struct name_set *read_fields,
                     struct view *view, struct error *error);

/* The name as a stream spells it, else as the rows do, else as it is. Fails if two spellings are
 * equally good. */
bool spellings_find(struct spellings *spellings, struct slice name, struct slice *spelling,
                    struct error *error);
