#include "commands/connect.h"

#include "base/memory.h"
#include "kafka/access.h"
#include "kafka/probe.h"
#include "kafka/producer.h"

#include <stdio.h>
#include <stdlib.h>

struct trial {
    char *subject;
    const struct settings *settings;
    struct probe *probe;
    struct topic_facts facts;
    struct error cause;
    int *failures;
};

static struct trial trial_begin(const char *kind, const char *name, const struct settings *settings,
                                enum probe_purpose purpose, int *failures) {
    char *subject = text_of("%s %s", kind, name);
    return (struct trial){subject, settings, probe_new(subject, settings, purpose),
                          .failures = failures};
}

static void trial_end(struct trial *trial) {
    probe_free(trial->probe);
    topic_facts_clear(&trial->facts);
    free(trial->subject);
}

static bool report(struct trial *trial, bool worked, const char *attempt, const char *name) {
    bool untried = !worked && trial->cause.code == ERROR_UNSUPPORTED;
    printf("%-7s %s: %s %s%s%s\n",
           worked    ? "ok"
           : untried ? "untried"
                     : "FAILED",
           trial->subject, attempt, name, worked ? "" : ": ", worked ? "" : trial->cause.text);
    *trial->failures += !worked && !untried;
    return worked;
}

static bool find_topic(struct trial *trial, const char *topic) {
    topic_facts_clear(&trial->facts);
    /* A cluster's first use of groups takes a moment. */
    for (int attempt = 0; attempt < 2; attempt++)
        if (probe_survey(trial->probe, topic, &trial->facts, &trial->cause))
            return true;
    return false;
}

static bool try_reading(struct trial *trial, const char *topic) {
    bool read =
        find_topic(trial, topic) &&
        access_try_reading(trial->settings, topic, trial->facts.ranges[0].end, &trial->cause);
    return report(trial, read, "reading topic", topic);
}

static void try_writing(struct trial *trial, const char *topic) {
    if (topic)
        report(trial,
               find_topic(trial, topic) &&
                   access_try_writing(trial->settings, topic, &trial->cause),
               "writing to topic", topic);
}

static void try_table(const struct table_options *table, int *failures) {
    struct trial trial =
        trial_begin("table", table->name, &table->kafka, PROBE_FOR_TABLE, failures);
    const struct topic_settings *topic = &trial.facts.settings;
    if (try_reading(&trial, table->topic)) {
        if (!topic->known)
            printf("warning %s: the settings of topic %s may not be read, so it is taken to be "
                   "compacted and to keep deletes for %s\n",
                   trial.subject, table->topic,
                   table->tombstone_retention_ms == TABLE_UNSET
                       ? "24 hours (see tombstone_retention)"
                       : "tombstone_retention");
        else if (!topic->compacted)
            printf("warning %s: topic %s is not compacted, so it grows until retention removes "
                   "rows that a rebuild would need; set cleanup.policy=compact\n",
                   trial.subject, table->topic);
        else if (topic->expires)
            printf("warning %s: topic %s is compacted, but retention also removes its old rows\n",
                   trial.subject, table->topic);
    }
    trial_end(&trial);
}

/* The id is no worker's, so none is fenced. */
static void try_transactions(struct trial *trial, const struct stream_options *stream) {
    char *id = text_of("%s-check", stream->group);
    struct producer_options options = {
        .subject = trial->subject,
        .settings = trial->settings,
        .topics = &stream->to,
        .topic_count = 1,
        .batch_bytes = MIB,
        .transactional_id = id,
    };
    struct producer *producer = producer_open(&options, &trial->cause);
    report(trial, producer != nullptr, "transactions with ids that start with", stream->group);
    producer_close(producer);
    free(id);
}

static void try_stream(const struct stream_options *stream, int *failures) {
    struct trial trial =
        trial_begin("stream", stream->name, &stream->kafka, PROBE_FOR_STREAM, failures);
    const char *readable = nullptr;
    for (size_t i = 0; i < stream->from_count; i++)
        if (try_reading(&trial, stream->from[i]))
            readable = stream->from[i];
    if (readable)
        report(&trial, access_try_group(trial.settings, stream->group, readable, &trial.cause),
               "committing in group", stream->group);
    try_writing(&trial, stream->dead_letter);
    try_writing(&trial, stream->dropped_to);
    try_writing(&trial, stream->to);
    if (stream->exactly_once && trial.facts.partition_count > 0)
        try_transactions(&trial, stream);
    trial_end(&trial);
}

bool connect_and_report(const struct config *config, struct error *error) {
    int failures = 0;
    for (size_t i = 0; i < config->table_count; i++)
        try_table(&config->tables[i], &failures);
    for (size_t i = 0; i < config->stream_count; i++)
        try_stream(&config->streams[i], &failures);
    fflush(stdout);
    return failures == 0 ||
           fail(error, ERROR_UNAVAILABLE, "%d of the things tried failed", failures);
}
