#include "reload/topic.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "reload/interrupt.h"

#include <poll.h>
#include <stdlib.h>
#include <sys/param.h>

enum {
    SURVEY_PATIENCE_MS = 10 * 1000,
    VISIBLE_PATIENCE_MS = 5 * 1000,
    SETTLE_PATIENCE_MS = 90 * 1000, /* by default a dead producer's transaction lasts a minute */
    RETRY_MS = 200,
    VISIBLE_RETRY_MS = 5,
    /* A killed command holds the topic's readers back for this long, so it is no longer than it
     * needs to be. Brokers allow 15 minutes by default. */
    LEAST_TRANSACTION_MS = 50 * 1000,
    LONGEST_TRANSACTION_MS = 14 * 60 * 1000,
    SLOW_BYTES_PER_MS = 500,
};

static void pause_ms(int milliseconds) {
    poll(nullptr, 0, milliseconds);
}

static bool survey_patiently(struct topic *topic, struct error *error) {
    int64_t deadline_ms = clock_steady_ms() + SURVEY_PATIENCE_MS;
    while (!probe_survey(topic->probe, topic->table->topic, &topic->facts, error)) {
        if (error->code != ERROR_UNAVAILABLE || clock_steady_ms() > deadline_ms ||
            !uninterrupted(error))
            return false;
        pause_ms(RETRY_MS);
    }
    return true;
}

bool topic_open(struct topic *topic, const struct table_options *table, struct error *error) {
    *topic = (struct topic){.table = table, .subject = text_of("table %s", table->name)};
    topic->probe = probe_new(topic->subject, &table->kafka, PROBE_FOR_WRITER);
    topic->committed_probe = probe_new(topic->subject, &table->kafka, PROBE_FOR_STREAM);
    return survey_patiently(topic, error);
}

void topic_close(struct topic *topic) {
    struct error error;
    if (topic->producer && !producer_abort(topic->producer, &error))
        log_warning(topic->subject, "%s; the broker will when it times out", error.text);
    producer_close(topic->producer);
    probe_free(topic->probe);
    probe_free(topic->committed_probe);
    topic_facts_clear(&topic->facts);
    free(topic->transactional_id);
    free(topic->subject);
}

void topic_warn_of_expiry(const struct topic *topic, const char *harm) {
    if (topic->facts.settings.expires)
        log_warning(topic->subject,
                    "topic %s lets records expire, and %s; set its cleanup.policy to compact",
                    topic->table->topic, harm);
}

bool topic_survey(struct topic *topic, struct error *error) {
    struct topic_facts earlier = topic->facts;
    return survey_patiently(topic, error) &&
           (strcmp(earlier.identity, topic->facts.identity) == 0 ||
            fail(error, ERROR_UNAVAILABLE, "topic %s was recreated meanwhile",
                 topic->table->topic));
}

bool topic_claim(struct topic *topic, int64_t bytes, struct error *error) {
    topic->transactional_id = text_of("ktabled-reload-%s", topic->table->topic);
    struct producer_options options = {
        .subject = topic->subject,
        .settings = &topic->table->kafka,
        .topics = &topic->table->topic,
        .topic_count = 1,
        .partition_count = topic->facts.partition_count,
        .batch_bytes = topic->facts.settings.max_message_bytes,
        .transactional_id = topic->transactional_id,
        .transaction_ms =
            MIN(LONGEST_TRANSACTION_MS, LEAST_TRANSACTION_MS + bytes / SLOW_BYTES_PER_MS),
    };
    /* A cluster's first transaction waits for the brokers to make their own topic. */
    int64_t deadline_ms = clock_steady_ms() + 2 * SURVEY_PATIENCE_MS;
    while (!(topic->producer = producer_open(&options, error)) &&
           error->code == ERROR_UNAVAILABLE && clock_steady_ms() < deadline_ms &&
           uninterrupted(error))
        pause_ms(RETRY_MS);
    return topic->producer != nullptr;
}

bool topic_write(struct topic *topic, const struct record *record, struct error *error) {
    enum delivery delivery = DELIVERY_PENDING;
    while (delivery == DELIVERY_PENDING && uninterrupted(error)) {
        delivery = producer_send(topic->producer, 0, record, error);
        if (delivery == DELIVERY_PENDING && !producer_serve(topic->producer) &&
            !topic_flush(topic, error))
            return false;
    }
    return delivery == DELIVERY_DONE;
}

bool topic_flush(struct topic *topic, struct error *error) {
    enum delivery delivery = DELIVERY_PENDING;
    while (delivery == DELIVERY_PENDING && uninterrupted(error))
        delivery = producer_flush(topic->producer, RETRY_MS, error);
    return delivery == DELIVERY_DONE && topic_survey(topic, error);
}

static bool reaches(const struct topic_facts *committed, const struct topic_facts *written) {
    for (int32_t i = 0; i < MIN(committed->partition_count, written->partition_count); i++)
        if (committed->ranges[i].end < written->ranges[i].end)
            return false;
    return true;
}

static bool is_visible(struct topic *topic, struct error *error) {
    struct topic_facts committed = {};
    bool visible = probe_ends(topic->committed_probe, topic->table->topic, &committed, error) &&
                   (reaches(&committed, &topic->facts) ||
                    fail(error, ERROR_UNAVAILABLE,
                         "another producer's open transaction hides the end of topic %s",
                         topic->table->topic));
    topic_facts_clear(&committed);
    return visible;
}

static bool becomes_visible(struct topic *topic, int patience_ms, struct error *error) {
    int64_t began_ms = clock_steady_ms();
    bool visible;
    while (!(visible = is_visible(topic, error)) && clock_steady_ms() - began_ms < patience_ms &&
           uninterrupted(error))
        pause_ms(clock_steady_ms() - began_ms < RETRY_MS ? VISIBLE_RETRY_MS : RETRY_MS);
    return visible;
}

void topic_await_visible(struct topic *topic) {
    struct error why;
    if (!becomes_visible(topic, VISIBLE_PATIENCE_MS, &why))
        log_warning(topic->subject, "the changes are committed but cannot be read yet: %s",
                    why.text);
}

bool topic_await_settled(struct topic *topic, struct error *error) {
    if (!topic_survey(topic, error))
        return false;
    if (becomes_visible(topic, RETRY_MS, error))
        return true;
    log_warning(topic->subject, "waiting, since %s", error->text);
    return becomes_visible(topic, SETTLE_PATIENCE_MS, error) ||
           fail_within(error, "nothing was changed");
}
