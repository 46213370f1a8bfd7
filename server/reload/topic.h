/* A table's topic, for a command that works on it whether or not a server is running. For one
 * thread. Every call blocks, and gives up once the command is interrupted or Kafka stays away. */
#pragma once

#include "kafka/probe.h"
#include "kafka/producer.h"
#include "table/table.h"

struct topic {
    const struct table_options *table;
    char *subject;
    struct probe *probe;
    struct probe *committed_probe; /* its ends stop at open transactions */
    struct topic_facts facts;      /* as last asked; the ends count open transactions too */
    char *transactional_id;
    struct producer *producer;
};

/* Fails at once if the topic is missing. Close it either way. The options must outlive it. */
bool topic_open(struct topic *topic, const struct table_options *table, struct error *error);

/* Aborts a transaction that is still open. */
void topic_close(struct topic *topic);

/* Logs a warning that ends in this harm, if the topic's records expire. */
void topic_warn_of_expiry(const struct topic *topic, const char *harm);

/* Brings the facts up to date. Fails if the topic has been recreated. */
bool topic_survey(struct topic *topic, struct error *error);

/* Where private files go: $TMPDIR, or else /var/tmp, which unlike /tmp is never held in memory. */
const char *scratch_folder();

/* The table as its topic makes it now, whatever state it would be in. The caller closes it. */
struct view *topic_replay(struct topic *topic, struct error *error);

/* Becomes the topic's one writer: the transaction of any earlier one, dead or alive, is aborted.
 * Transactions may then stay open for long enough to write this many bytes. */
bool topic_claim(struct topic *topic, int64_t bytes, struct error *error);

/* Adds a record to the transaction, beginning one if need be. */
bool topic_write(struct topic *topic, const struct record *record, struct error *error);

/* Waits until the broker has every record, then surveys. */
bool topic_flush(struct topic *topic, struct error *error);

/* Waits a little, until consumers can read all that was there at the last survey. */
void topic_await_visible(struct topic *topic);

/* Waits until no open transaction hides what has been written so far. */
bool topic_await_settled(struct topic *topic, struct error *error);
