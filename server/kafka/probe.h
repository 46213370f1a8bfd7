/* Asks the cluster about topics, on a handle that never fetches and so is answered at once. For one
 * thread. Every call blocks, for a few seconds at worst. */
#pragma once

#include "base/error.h"
#include "base/setting.h"

#include <stdint.h>

/* What the broker assumes too, and what stands in when it will not tell. */
constexpr int64_t DEFAULT_TOMBSTONE_RETENTION_MS = 24 * 60 * 60 * 1000;

struct topic_settings {
    bool known; /* else the rest is assumed: compacted, and keeping deletes for a day */
    bool compacted;
    bool expires; /* by time or size */
    int64_t tombstone_retention_ms;
    int64_t max_message_bytes;
};

struct offset_range {
    int64_t start;
    int64_t end; /* read-committed */
};

/* Starts zeroed, and owns its ranges. */
struct topic_facts {
    char identity[160]; /* changes when the topic is recreated or the cluster replaced */
    int32_t partition_count;
    int32_t first_leader;
    struct offset_range *ranges;
    struct topic_settings settings;
    int64_t settings_due_ms;
    int64_t marker_due_ms;
};

void topic_facts_clear(struct topic_facts *facts);
void topic_facts_copy(struct topic_facts *to, const struct topic_facts *from);

enum probe_purpose {
    PROBE_FOR_TABLE,  /* without topic ids, it leaves a marker in Kafka to tell topics apart */
    PROBE_FOR_STREAM, /* without topic ids, an identity is only the cluster's */
    PROBE_FOR_WRITER, /* as for a table, but its ends count open transactions too */
};

struct probe;

/* The subject and the settings must outlive the probe. It connects when first asked. */
struct probe *probe_new(const char *subject, const struct settings *settings,
                        enum probe_purpose purpose);
void probe_free(struct probe *probe);

/* Learns all the facts. ERROR_NOT_FOUND if the topic is missing, ERROR_DENIED if access is. After a
 * failure the facts are in no state to be used. */
bool probe_survey(struct probe *probe, const char *topic, struct topic_facts *facts,
                  struct error *error);

/* Brings the identity and the end offsets of earlier facts up to date, in the fewest requests. It
 * falls back on a survey when anything else has changed. */
bool probe_ends(struct probe *probe, const char *topic, struct topic_facts *facts,
                struct error *error);

/* The same for the identity alone, which needs only one broker. */
bool probe_identity(struct probe *probe, const char *topic, struct topic_facts *facts,
                    struct error *error);
