/* The packed form of a value, read in place. It is MessagePack in which text is valid UTF-8, an
 * object's names are distinct, and a number that is not a plain 64-bit integer keeps its digits in
 * an extension. Rows are stored in it, so it can only ever be added to.
 *
 * No read goes outside the bytes given, whatever they hold. */
#pragma once

#include "value/value.h"

enum { PACKED_DIGITS_EXTENSION = 1 };

/* Takes a scalar, or a container's header, off the front. `children` is how many values follow
 * inside it, an object's names included. */
bool packed_next(struct slice *rest, struct value *value, size_t *children);

/* Takes whole values off the front. */
bool packed_skip(struct slice *rest, size_t count);

/* The items of an array, or an object's names and values by turns. */
struct items {
    struct slice rest;
    size_t left;
};

struct items items_of(const struct value *container);
bool items_next(struct items *items, struct value *item);

/* Each gives a NULL_MISSING null if there is no such part, or the value is of another kind. */
struct value packed_member(const struct value *object, struct slice name);
struct value packed_item(const struct value *array, size_t index);
