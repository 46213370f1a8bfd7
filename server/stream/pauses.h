/* What an operator has paused, kept in a file so that it survives a restart. Not thread-safe. */
#pragma once

#include "base/bytes.h"
#include "base/error.h"

#include <stdint.h>

/* The last rule that covers a partition decides. Starts zeroed. */
struct pauses {
    struct pause_rule {
        char topic[256]; /* empty for every topic */
        int32_t partition;
        bool paused;
    } *rules;
    size_t count;
};

void pauses_clear(struct pauses *pauses);

/* A missing file means that nothing is paused. */
bool pauses_load(struct pauses *pauses, const char *path, struct error *error);

/* Fills `changed` with the pauses and this rule after them, once that is safely in the file. A null
 * topic is every topic, and PARTITION_ALL every partition. */
bool pauses_change(const struct pauses *pauses, const char *topic, int32_t partition, bool paused,
                   const char *path, struct pauses *changed, struct error *error);

bool pauses_cover(const struct pauses *pauses, const char *topic, int32_t partition);

/* Appends words such as "everything, but not orders:2". */
void pauses_describe(const struct pauses *pauses, struct buffer *text);
