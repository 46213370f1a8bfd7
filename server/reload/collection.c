#include "reload/collection.h"

#include "base/limits.h"

#include <stdlib.h>
#include <sys/param.h>

struct sighting {
    int64_t line;
    size_t value;
};

void collection_reset(struct collection *collection) {
    arena_reset(&collection->text);
    name_set_reset(&collection->values, 0);
    collection->sightings.size = collection->bytes = 0;
}

void collection_free(struct collection *collection) {
    arena_free(&collection->text);
    name_set_free(&collection->values);
    buffer_free(&collection->sightings);
}

bool collection_add(struct collection *collection, struct slice value, int64_t line) {
    if (value.size == 0 || slice_equal(value, SLICE("\\N"))) /* Hive's null */
        return true;
    size_t number = name_set_find(&collection->values, value);
    if (number != NAME_ABSENT) {
        struct sighting *first = (struct sighting *)collection->sightings.data + number;
        first->line = MIN(first->line, line);
        return true;
    }
    number = name_set_add(&collection->values, arena_copy(&collection->text, value));
    buffer_append(&collection->sightings, &(struct sighting){line, number},
                  sizeof(struct sighting));
    collection->bytes += value.size + 1;
    return collection->bytes <= LIMIT_COLLECTED_BYTES;
}

static int compare_lines(const void *left, const void *right) {
    const struct sighting *a = left;
    const struct sighting *b = right;
    return (a->line > b->line) - (a->line < b->line);
}

void collection_join(struct collection *collection, struct buffer *joined) {
    struct sighting *sightings = (struct sighting *)collection->sightings.data;
    size_t count = collection->values.count;
    if (count > 1)
        qsort(sightings, count, sizeof *sightings, compare_lines);
    for (size_t i = 0; i < count; i++) {
        if (i > 0)
            buffer_append_byte(joined, ',');
        buffer_append_slice(joined, collection->values.names[sightings[i].value]);
    }
}
