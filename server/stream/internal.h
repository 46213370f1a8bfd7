/* What a stream's threads share, and nothing outside this folder may include.
 *
 * The watcher keeps track of the stream's topics. Each worker is a member of the group, with a
 * consumer and a producer of its own. Operators change the orders that the workers follow. */
#pragma once

#include "base/random.h"
#include "base/thread.h"
#include "kafka/probe.h"
#include "stream/pauses.h"
#include "stream/stream.h"

#include <stdatomic.h>

enum sink { SINK_OUTPUT, SINK_DEAD_LETTER, SINK_DROPPED, SINK_COUNT };

/* What a worker last said of itself. */
struct report {
    struct stream *stream;
    pthread_t thread;
    uint64_t orders_followed;
    bool in_session;
    bool keeps_place;         /* in the group, after a session that failed */
    struct error waiting_for; /* empty text while it runs */
    int64_t partitions;
    int64_t lag;
};

struct stream {
    const struct stream_options *options;
    char *subject;
    char *pauses_path;
    struct table **tables;
    size_t table_count;
    const char *sink_names[SINK_COUNT];
    struct token instance; /* the same after a restart */
    pthread_t watcher;

    struct monitor monitor; /* guards all that follows */
    struct report *reports;
    struct stream_figures totals;
    int64_t *unknowns;

    /* Orders. The number may be read outside the monitor, to see if there are new ones. */
    _Atomic uint64_t orders;
    bool stopping;
    bool standing_down; /* the workers leave the group, so that its offsets can be moved */
    struct pauses pauses;
    struct error failure;      /* empty text unless the stream has failed */
    struct position failed_at; /* the topic is null unless it failed at a message */
    struct buffer skips;       /* of struct position: the last asked for in each partition */

    /* From the watcher. */
    bool topics_exist;
    uint64_t topics_edition; /* goes up when one is deleted or recreated */
    struct topic_facts *sources;
    struct topic_facts sinks[SINK_COUNT];
    struct error topic_trouble;
};

void *watcher_run(void *argument); /* the stream */
void *worker_run(void *report);

/* Called inside the monitor, after changing any order. */
void stream_issue_orders(struct stream *stream);

/* Stops every worker at what it has committed, until an operator steps in. */
void stream_fail(struct stream *stream, struct position at, const struct error *cause);

/* Whether an operator has asked to pass over that message. */
bool stream_skips(struct stream *stream, struct position at);

/* The index in `from`, or from_count if the stream does not read that topic. */
size_t stream_source_index(const struct stream *stream, const char *topic);
