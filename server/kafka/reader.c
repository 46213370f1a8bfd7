#include "kafka/reader.h"

#include "base/memory.h"
#include "kafka/fetch.h"
#include "kafka/requests.h"

#include <stdlib.h>
#include <sys/param.h>

/* How far a partition has been read. */
struct progress {
    int64_t offset;
    int32_t leader_epoch; /* of the record before it, or negative */
    int64_t end_seen;
};

struct reader {
    struct client *client;
    const char *topic_name;
    rd_kafka_topic_t *topic;
    int32_t known_partitions;
    struct fetcher fetcher;
    rd_kafka_topic_partition_list_t *positions; /* by partition */
    bool has_seen_an_end;
    struct progress *progress; /* by partition */
};

static void on_end(void *context, struct position end) {
    struct reader *reader = context;
    reader->has_seen_an_end = true;
    struct progress *progress = &reader->progress[end.partition];
    progress->end_seen = MAX(progress->end_seen, end.offset);
}

static struct reader *open_with(const char *subject, const struct settings *settings,
                                const char *topic, const char *isolation, struct error *error) {
    /* A load empties the queue within milliseconds, and must not then wait for the next fetch. */
    const struct property preferred[] = {
        {"fetch.queue.backoff.ms", HAS_FETCH_QUEUE_BACKOFF ? "1" : nullptr}, {}};
    const struct property required[] = {{"isolation.level", isolation}, FOLLOW_FETCHING, {}};
    struct reader *reader = allocate(1, sizeof *reader);
    struct client_options options = {
        .subject = subject,
        .type = RD_KAFKA_CONSUMER,
        .settings = settings,
        .preferred = preferred,
        .required = required,
        .owner = reader,
    };
    reader->client = client_open(&options, error);
    if (!reader->client) {
        free(reader);
        return nullptr;
    }
    reader->topic_name = topic;
    reader->positions = rd_kafka_topic_partition_list_new(0);
    reader->fetcher = (struct fetcher){reader->client, rd_kafka_queue_new(reader->client->handle),
                                       .on_end = on_end, .context = reader};
    return reader;
}

struct reader *reader_open(const char *subject, const struct settings *settings, const char *topic,
                           struct error *error) {
    return open_with(subject, settings, topic, "read_committed", error);
}

struct reader *reader_open_uncommitted(const char *subject, const struct settings *settings,
                                       const char *topic, struct error *error) {
    return open_with(subject, settings, topic, "read_uncommitted", error);
}

static void wind_up(void *owner) {
    struct reader *reader = owner;
    for (int32_t partition = 0; partition < reader->positions->cnt; partition++)
        rd_kafka_consume_stop(reader->topic, partition);
    rd_kafka_topic_partition_list_destroy(reader->positions);
    rd_kafka_queue_destroy(reader->fetcher.queue);
    if (reader->topic)
        rd_kafka_topic_destroy(reader->topic);
    free(reader->progress);
    free(reader);
}

void reader_close(struct reader *reader) {
    if (reader)
        client_close(reader->client, wind_up);
}

int32_t reader_partition_count(const struct reader *reader) {
    return reader->positions->cnt;
}

/* A seek is the one call that has the broker check an offset against its epoch. */
static bool check_epoch(struct reader *reader, struct position position, int32_t leader_epoch,
                        struct error *error) {
#if HAS_LEADER_EPOCHS
    if (leader_epoch >= 0) {
        rd_kafka_topic_partition_list_t *list = list_of_positions(&position, 1);
        rd_kafka_topic_partition_set_leader_epoch(&list->elems[0], leader_epoch);
        rd_kafka_error_t *outcome =
            rd_kafka_seek_partitions(reader->client->handle, list, KAFKA_REQUEST_MS);
        rd_kafka_topic_partition_list_destroy(list);
        return client_succeeded(outcome, error);
    }
#endif
    return true;
}

static bool learn_partition(struct reader *reader, int32_t partition, struct error *error) {
    if (!reader->topic)
        reader->topic = rd_kafka_topic_new(reader->client->handle, reader->topic_name, nullptr);
    if (!reader->topic)
        return client_fail(reader->client, rd_kafka_last_error(), error);
    if (partition < reader->known_partitions)
        return true;
    reader->known_partitions =
        client_count_partitions(reader->client, reader->topic_name, nullptr, error);
    if (reader->known_partitions == 0)
        return false;
    return partition < reader->known_partitions ||
           fail(error, ERROR_UNAVAILABLE, "a broker does not know of partition %d yet", partition);
}

bool reader_add_partition(struct reader *reader, int64_t offset, int32_t leader_epoch,
                          struct error *error) {
    struct position position = {reader->topic_name, reader->positions->cnt, offset};
    if (!learn_partition(reader, position.partition, error))
        return false;
    if (rd_kafka_consume_start_queue(reader->topic, position.partition, offset,
                                     reader->fetcher.queue) != 0)
        return client_fail(reader->client, rd_kafka_last_error(), error);
    rd_kafka_topic_partition_list_add(reader->positions, position.topic, position.partition);
    reader->progress =
        reallocate(reader->progress, (size_t)reader->positions->cnt, sizeof *reader->progress);
    reader->progress[position.partition] = (struct progress){offset, leader_epoch, OFFSET_NONE};
    return check_epoch(reader, position, leader_epoch, error);
}

static void advance(struct progress *progress, int64_t offset, int32_t leader_epoch) {
    if (offset > progress->offset)
        *progress = (struct progress){offset, leader_epoch, progress->end_seen};
}

static void note_progress(struct reader *reader, const struct batch *batch) {
    for (size_t i = 0; i < batch->size; i++) {
        const rd_kafka_message_t *record = batch->messages[i];
        advance(&reader->progress[record->partition], record->offset + 1, EPOCH_OF_MESSAGE(record));
    }
    rd_kafka_position(reader->client->handle, reader->positions);
    for (int32_t partition = 0; partition < reader->positions->cnt; partition++) {
        struct progress *progress = &reader->progress[partition];
        const rd_kafka_topic_partition_t *position = &reader->positions->elems[partition];
        /* The position passes markers at once. But from 2.2 to 2.13.0 it also steps over the news
         * of an end, as if that were a record. */
        if (position->offset != progress->end_seen + 1)
            advance(progress, position->offset, EPOCH_OF_POSITION(position));
        /* Beyond the last record may lie a later epoch, which would look like a cut log. */
        advance(progress, progress->end_seen, -1);
    }
}

bool reader_fetch(struct reader *reader, struct batch *batch, int timeout_ms, struct error *error) {
    rd_kafka_poll(reader->client->handle, 0);
    if (!fetch_batch(&reader->fetcher, batch, timeout_ms, error))
        return false;
    note_progress(reader, batch);
    return true;
}

bool reader_has_seen_an_end(const struct reader *reader) {
    return reader->has_seen_an_end;
}

int64_t reader_supplied_ms(const struct reader *reader) {
    return reader->client->statistics.moved_ms;
}

struct supply reader_supply(const struct reader *reader, int32_t partition, int64_t end) {
    return (struct supply){
        reader->progress[partition].offset, end,
        statistics_fetched(&reader->client->statistics, reader->topic_name, partition)};
}

void reader_wake(struct reader *reader) {
    rd_kafka_queue_yield(reader->fetcher.queue);
}

void reader_progress(struct reader *reader, int32_t partition, int64_t *offset,
                     int32_t *leader_epoch) {
    *offset = reader->progress[partition].offset;
    *leader_epoch = reader->progress[partition].leader_epoch;
}
