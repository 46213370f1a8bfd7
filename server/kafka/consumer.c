#include "kafka/consumer.h"

#include "base/clock.h"
#include "base/memory.h"
#include "kafka/group.h"
#include "kafka/requests.h"

#include <stdlib.h>
#include <sys/param.h>

/* librdkafka takes only a list as the answer to a grant, and only null as that to a revocation. */
static void decline(struct consumer *consumer) {
    if (consumer->rebalance == REBALANCE_GRANTED)
        consumer_read(consumer, nullptr, 0, &(struct error){});
    else
        consumer_give_up(consumer, &(struct error){});
}

/* Only notes the event, so that the caller can finish its work outside librdkafka's call. */
static void on_rebalance(rd_kafka_t *handle, rd_kafka_resp_err_t event,
                         rd_kafka_topic_partition_list_t *partitions, void *client) {
    struct consumer *consumer = ((struct client *)client)->owner;

    if (event == RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS) {
        rd_kafka_topic_partition_list_destroy(consumer->granted);
        consumer->granted = rd_kafka_topic_partition_list_copy(partitions);
        consumer->rebalance = REBALANCE_GRANTED;
        consumer->joining = false;
        consumer->client->trouble.text[0] = '\0';
    } else {
        consumer->rebalance = rd_kafka_assignment_lost(handle) ? REBALANCE_LOST : REBALANCE_REVOKED;
    }
    consumer->rebalancing = true;
    if (consumer->leaving)
        decline(consumer);
    else
        rd_kafka_queue_yield(consumer->fetcher.queue);
}

static void on_end(void *context, struct position end) {
    struct consumer *consumer = context;
    rd_kafka_topic_partition_t *known =
        rd_kafka_topic_partition_list_find(consumer->ends, end.topic, end.partition);
    if (!known)
        known = rd_kafka_topic_partition_list_add(consumer->ends, end.topic, end.partition);
    known->offset = end.offset;
}

static void forget_ends(struct consumer *consumer) {
    while (consumer->ends->cnt > 0)
        rd_kafka_topic_partition_list_del_by_idx(consumer->ends, consumer->ends->cnt - 1);
}

static void add_callbacks(rd_kafka_conf_t *configuration) {
    rd_kafka_conf_set_rebalance_cb(configuration, on_rebalance);
}

struct consumer *consumer_open(const char *subject, const struct settings *settings,
                               const char *group, const char *instance_id, struct error *error) {
    static const struct property preferred[] = {
        {"session.timeout.ms", "10000"}, {"heartbeat.interval.ms", "500"}, {}};
    const struct property required[] = {
        {"group.id", group}, {INSTANCE_ID_PROPERTY, instance_id}, FOLLOW_FETCHING, {}};
    struct consumer *consumer = allocate(1, sizeof *consumer);
    struct client_options options = {
        .subject = subject,
        .type = RD_KAFKA_CONSUMER,
        .settings = settings,
        .preferred = preferred,
        .required = required,
        .add_callbacks = add_callbacks,
        .owner = consumer,
    };
    consumer->client = client_open(&options, error);
    if (!consumer->client) {
        free(consumer);
        return nullptr;
    }
    rd_kafka_poll_set_consumer(consumer->client->handle);
    consumer->granted = rd_kafka_topic_partition_list_new(0);
    consumer->ends = rd_kafka_topic_partition_list_new(0);
    consumer->fetcher = (struct fetcher){
        consumer->client, rd_kafka_queue_get_consumer(consumer->client->handle),
        .interrupted = &consumer->rebalancing, .on_end = on_end, .context = consumer};
    return consumer;
}

static void wind_up(void *owner) {
    struct consumer *consumer = owner;
    if (consumer->rebalancing)
        decline(consumer);
    if (consumer->leaving)
        rd_kafka_consumer_close(consumer->client->handle); /* waits for the group's answer */
    rd_kafka_topic_partition_list_destroy(consumer->granted);
    rd_kafka_topic_partition_list_destroy(consumer->ends);
    rd_kafka_queue_destroy(consumer->fetcher.queue);
    free(consumer);
}

void consumer_close(struct consumer *consumer) {
    if (consumer)
        client_close(consumer->client, wind_up);
}

bool consumer_join(struct consumer *consumer, const char *const *topics, size_t count,
                   struct error *error) {
    rd_kafka_topic_partition_list_t *list = rd_kafka_topic_partition_list_new((int)count);
    for (size_t i = 0; i < count; i++)
        rd_kafka_topic_partition_list_add(list, topics[i], RD_KAFKA_PARTITION_UA);
    rd_kafka_resp_err_t code = rd_kafka_subscribe(consumer->client->handle, list);
    consumer->joining = !code;
    rd_kafka_topic_partition_list_destroy(list);
    return !code || client_fail(consumer->client, code, error);
}

static bool is_joining(const struct consumer *consumer) {
    return consumer->joining && !consumer_trouble(consumer);
}

static bool is_member(const struct consumer *consumer) {
    char *id = rd_kafka_memberid(consumer->client->handle);
    bool member = id && *id;
    rd_kafka_mem_free(consumer->client->handle, id);
    return member;
}

static void poll_while(struct consumer *consumer, bool (*holds)(const struct consumer *),
                       int timeout_ms) {
    int64_t deadline_ms = clock_steady_ms() + timeout_ms;
    while (holds(consumer) && clock_steady_ms() < deadline_ms) {
        rd_kafka_message_t *message = rd_kafka_consumer_poll(consumer->client->handle, 1);
        if (message && message->err)
            client_note_trouble(consumer->client, message->err, rd_kafka_message_errstr(message));
        if (message)
            rd_kafka_message_destroy(message);
    }
}

/* Closing would keep a member with an instance id in the group, so it unsubscribes first. */
void consumer_leave(struct consumer *consumer, int join_wait_ms) {
    consumer->leaving = true;
    if (consumer->rebalancing)
        decline(consumer);
    poll_while(consumer, is_joining, join_wait_ms);
    rd_kafka_unsubscribe(consumer->client->handle);
    poll_while(consumer, is_member, KAFKA_REQUEST_MS);
}

bool consumer_was_replaced(struct consumer *consumer) {
    return rd_kafka_fatal_error(consumer->client->handle, nullptr, 0) ==
           RD_KAFKA_RESP_ERR_FENCED_INSTANCE_ID;
}

bool consumer_missed_a_topic(const struct consumer *consumer) {
    return consumer->fetcher.missed_a_topic;
}

/* An end that was reached counts before it is taken: only a marker may lie before it. */
struct supply consumer_supply(const struct consumer *consumer, struct position next, int64_t end) {
    const rd_kafka_topic_partition_t *reached =
        rd_kafka_topic_partition_list_find(consumer->ends, next.topic, next.partition);
    return (struct supply){
        reached ? MAX(reached->offset, next.offset) : next.offset, end,
        statistics_fetched(&consumer->client->statistics, next.topic, next.partition)};
}

const char *consumer_trouble(const struct consumer *consumer) {
    return consumer->client->trouble.text[0] ? consumer->client->trouble.text : nullptr;
}

bool consumer_fetch(struct consumer *consumer, struct batch *batch, int timeout_ms,
                    struct error *error) {
    return fetch_batch(&consumer->fetcher, batch, timeout_ms, error) &&
           client_is_sound(consumer->client, error);
}

struct position consumer_failed_partition(const struct consumer *consumer) {
    return (struct position){consumer->fetcher.failed_topic, consumer->fetcher.failed_partition,
                             OFFSET_NONE};
}

enum rebalance consumer_rebalance(const struct consumer *consumer) {
    return consumer->rebalancing ? consumer->rebalance : REBALANCE_NONE;
}

static struct position position_of(const rd_kafka_topic_partition_t *element) {
    return (struct position){element->topic, element->partition, element->offset};
}

struct position *consumer_granted(const struct consumer *consumer, size_t *count) {
    *count = (size_t)consumer->granted->cnt;
    struct position *granted = allocate(*count, sizeof *granted);
    for (size_t i = 0; i < *count; i++)
        granted[i] = position_of(&consumer->granted->elems[i]);
    return granted;
}

bool consumer_give_up(struct consumer *consumer, struct error *error) {
    consumer->rebalancing = false;
    consumer->joining = true;
    rd_kafka_resp_err_t code = rd_kafka_assign(consumer->client->handle, nullptr);
    return !code || client_fail(consumer->client, code, error);
}

bool consumer_read(struct consumer *consumer, const struct position *positions, size_t count,
                   struct error *error) {
    consumer->rebalancing = false;
    forget_ends(consumer);
    rd_kafka_topic_partition_list_t *list = list_of_positions(positions, count);
    rd_kafka_resp_err_t code = rd_kafka_assign(consumer->client->handle, list);
    rd_kafka_topic_partition_list_destroy(list);
    return !code || client_fail(consumer->client, code, error);
}

void consumer_take_ends(struct consumer *consumer, end_visitor *visit, void *context) {
    for (int i = 0; i < consumer->ends->cnt; i++)
        visit(context, position_of(&consumer->ends->elems[i]));
    forget_ends(consumer);
}
