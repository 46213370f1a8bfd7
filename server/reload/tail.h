/* Every record of a topic from its start, those of open and aborted transactions too. Private to
 * this folder. */
#pragma once

#include "kafka/reader.h"
#include "reload/topic.h"

/* Start with the topic set. */
struct tail {
    struct topic *topic;
    struct reader *reader;
    struct batch *batch;
    struct manifest read; /* only its bookmarks are used */
};

typedef bool record_visitor(void *context, const struct record *record, struct error *error);

/* Goes on from where it was to the ends in the topic's facts, and perhaps a little further. */
bool tail_read(struct tail *tail, record_visitor *visit, void *context, struct error *error);

void tail_close(struct tail *tail);
