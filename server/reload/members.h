/* The members of a row, as packed names and values by turns. Private to this folder. */
#pragma once

#include "value/name_set.h"
#include "value/value.h"

struct member {
    struct slice name;
    struct value value;
    struct slice packed_value;
    struct slice packed; /* the name and the value */
};

/* Of a stored row. Null if it is not an object. */
struct slice members_of_row(struct slice row);

/* `for (rest = members; member_next(&rest, &member);)` */
bool member_next(struct slice *rest, struct member *member);

/* A value that is absent is a NULL_MISSING null. */
struct value members_find(struct slice members, struct slice name);

/* One row's members by name, read when the first is asked for. Starts zeroed. */
struct member_index {
    struct slice unread;
    struct name_set names;
    struct buffer values;
};

void member_index_reset(struct member_index *index, struct slice members);
bool member_index_has(struct member_index *index, struct slice name);
void member_index_free(struct member_index *index);

/* Whether they have the same names with the same values, in whatever order. May reset the index. */
bool members_equal(struct slice a, struct slice b, struct member_index *index);

/* Equal but for the case of ASCII letters. */
bool names_alike(struct slice a, struct slice b);
