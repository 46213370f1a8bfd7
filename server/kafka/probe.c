#include "kafka/probe.h"

#include "base/clock.h"
#include "base/memory.h"
#include "kafka/admin.h"
#include "kafka/identity.h"
#include "kafka/requests.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* A handle can be left believing in brokers or leaders that are gone. A new one cannot. */
    HANDLE_PATIENCE_MS = 6000,
    /* Each refusal is a line in the broker's audit log. */
    REFUSED_SETTINGS_RETRY_MS = 10 * 60 * 1000,
};

struct probe {
    struct client *client;
    const char *subject;
    const struct settings *settings;
    enum probe_purpose purpose;
    int64_t replace_at_ms; /* the earliest that a failure gets it a new handle */
};

void topic_facts_clear(struct topic_facts *facts) {
    free(facts->ranges);
    *facts = (struct topic_facts){};
}

void topic_facts_copy(struct topic_facts *to, const struct topic_facts *from) {
    struct offset_range *ranges =
        reallocate(to->ranges, (size_t)from->partition_count, sizeof *ranges);
    for (int32_t partition = 0; partition < from->partition_count; partition++)
        ranges[partition] = from->ranges[partition];
    *to = *from;
    to->ranges = ranges;
}

struct probe *probe_new(const char *subject, const struct settings *settings,
                        enum probe_purpose purpose) {
    struct probe *probe = allocate(1, sizeof *probe);
    *probe = (struct probe){.subject = subject, .settings = settings, .purpose = purpose};
    return probe;
}

void probe_free(struct probe *probe) {
    if (probe)
        client_close(probe->client, nullptr);
    free(probe);
}

static bool connect_if_needed(struct probe *probe, struct error *error) {
    if (probe->client)
        return true;
    bool keeps_markers = !HAS_TOPIC_IDS && probe->purpose != PROBE_FOR_STREAM;
    const struct property required[] = {
        {"group.id", keeps_markers ? MARKER_GROUP : nullptr},
        {"isolation.level", probe->purpose == PROBE_FOR_WRITER ? "read_uncommitted" : nullptr},
        OUTSIDER_SESSION,
        {}};
    struct client_options options = {probe->subject, RD_KAFKA_CONSUMER, probe->settings,
                                     .required = required};
    probe->client = client_open(&options, error);
    return probe->client != nullptr;
}

static bool read_offsets(const struct inquiry *inquiry, int64_t which, struct error *error) {
    struct topic_facts *facts = inquiry->facts;
    size_t count = (size_t)facts->partition_count;
    struct position *positions = positions_of_topic(inquiry->topic, count, which);
    bool read = client_resolve_offsets(inquiry->client, positions, count, error);
    for (size_t i = 0; read && i < count; i++)
        *(which == RD_KAFKA_OFFSET_END ? &facts->ranges[i].end : &facts->ranges[i].start) =
            positions[i].offset;
    free(positions);
    return read;
}

static bool read_identity(const struct inquiry *inquiry, struct error *error) {
    identity_request(inquiry);
    return identity_receive(inquiry, error);
}

static bool read_identity_and_ends(const struct inquiry *inquiry, struct error *error) {
    identity_request(inquiry);
    bool has_ends = read_offsets(inquiry, RD_KAFKA_OFFSET_END, error);
    /* A sent request must be received. If it fails too, it knows better why. */
    return (has_ends || HAS_TOPIC_IDS) && identity_receive(inquiry, error) && has_ends;
}

static bool read_settings(const struct inquiry *inquiry, struct error *error) {
    struct topic_facts *facts = inquiry->facts;
    if (clock_steady_ms() < facts->settings_due_ms)
        return true;
    if (!admin_read_settings(inquiry->client, inquiry->queue, inquiry->topic, facts->first_leader,
                             &facts->settings, error))
        return false;
    if (!facts->settings.known)
        facts->settings_due_ms = clock_steady_ms() + REFUSED_SETTINGS_RETRY_MS;
    return true;
}

static bool survey(const struct inquiry *inquiry, struct error *error) {
    struct topic_facts *facts = inquiry->facts;
    facts->partition_count =
        client_count_partitions(inquiry->client, inquiry->topic, &facts->first_leader, error);
    facts->ranges =
        reallocate(facts->ranges, (size_t)facts->partition_count, sizeof *facts->ranges);
    return facts->partition_count > 0 && read_offsets(inquiry, RD_KAFKA_OFFSET_BEGINNING, error) &&
           read_settings(inquiry, error) && read_identity_and_ends(inquiry, error);
}

typedef bool question(const struct inquiry *inquiry, struct error *error);

static bool inquire(struct probe *probe, question *ask, const char *topic,
                    struct topic_facts *facts, struct error *error) {
    rd_kafka_poll(probe->client->handle, 0); /* or what librdkafka reports would pile up */
    struct inquiry inquiry = {probe->client, rd_kafka_queue_new(probe->client->handle),
                              probe->purpose, topic, facts};
    bool answered = ask(&inquiry, error);
    rd_kafka_queue_destroy(inquiry.queue);
    return answered;
}

bool probe_survey(struct probe *probe, const char *topic, struct topic_facts *facts,
                  struct error *error) {
    if (!connect_if_needed(probe, error))
        return false;
    if (inquire(probe, survey, topic, facts, error))
        return true;
    facts->partition_count = 0;
    if (clock_steady_ms() >= probe->replace_at_ms) {
        client_close(probe->client, nullptr);
        probe->client = nullptr;
        probe->replace_at_ms = clock_steady_ms() + HANDLE_PATIENCE_MS;
    }
    if (error->code == ERROR_NOT_FOUND)
        return fail(error, ERROR_NOT_FOUND, "topic %s does not exist", topic);
    return fail_within(error, "cannot reach topic %s", topic);
}

static bool refresh(struct probe *probe, question *ask, const char *topic,
                    struct topic_facts *facts, struct error *error) {
    if (probe->client && facts->partition_count > 0) {
        struct topic_facts earlier = *facts;
        if (inquire(probe, ask, topic, facts, error) &&
            strcmp(earlier.identity, facts->identity) == 0)
            return true;
    }
    return probe_survey(probe, topic, facts, error);
}

bool probe_ends(struct probe *probe, const char *topic, struct topic_facts *facts,
                struct error *error) {
    return refresh(probe, read_identity_and_ends, topic, facts, error);
}

bool probe_identity(struct probe *probe, const char *topic, struct topic_facts *facts,
                    struct error *error) {
    return refresh(probe, read_identity, topic, facts, error);
}
