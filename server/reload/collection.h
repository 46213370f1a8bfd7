/* The distinct values that one key has in one column. Private to this folder. */
#pragma once

#include "value/arena.h"
#include "value/name_set.h"

/* Starts zeroed. */
struct collection {
    struct arena text;
    struct name_set values;
    struct buffer sightings; /* by the values' numbers */
    size_t bytes;
};

void collection_reset(struct collection *collection);
void collection_free(struct collection *collection);

/* Lines may come in any order. An empty value is left out. False past LIMIT_COLLECTED_BYTES. */
bool collection_add(struct collection *collection, struct slice value, int64_t line);

/* Appends the values in the order of their first lines, with commas between. Reset it next. */
void collection_join(struct collection *collection, struct buffer *joined);
