/* Where in its sources a stream's group stands, and moving that. Private to this folder. */
#pragma once

#include "kafka/commits.h"
#include "stream/stream.h"

/* Where `start` is in each partition of the topic. The caller frees the array, which is null on
 * failure. */
struct position *start_offsets(struct consumer *consumer, const char *topic, struct start start,
                               size_t *count, struct error *error);

/* Where to read each partition of the topic from: the group's offset, or failing that what `start`
 * says. The caller frees the array, which is null on failure; ERROR_INVALID if that is `none`. */
struct position *resume_offsets(struct consumer *consumer, const struct stream_options *options,
                                const char *topic, const char *identity, size_t *count,
                                struct error *error);

/* Whether the options let this stream read the partition at all. */
bool may_read(const struct stream_options *options, struct position partition);

/* Fails if these would be the group's first offsets in the topic, and leave out a partition. That
 * would then be taken for a new one, and be read from its beginning whatever `start` says. */
bool check_none_left_out(struct consumer *consumer, const struct stream_options *options,
                         const char *topic, const char *identity, const struct position *given,
                         size_t given_count, struct error *error);

/* Commits those of the positions that the stream may read. With an empty identity they hold for any
 * topic of their name. */
bool commit_positions(struct consumer *consumer, const struct stream_options *options,
                      const struct position *positions, size_t count, const char *identity,
                      struct error *error);
