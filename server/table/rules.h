/* What a stored table is worth, given what its topic looks like now. No I/O happens here. */
#pragma once

#include "kafka/probe.h"
#include "store/manifest.h"
#include "table/table.h"

/* In each of these, false comes with the reason. */

/* The rows were made from the topic, and by the formats, that the options name. */
bool rules_same_recipe(const struct manifest *manifest, const struct table_options *options,
                       struct error *why);

/* The log is the one that the rows came from. The facts must be younger than the bookmarks. */
bool rules_same_log(const struct manifest *manifest, const struct topic_facts *facts,
                    struct error *why);

/* Retention has removed no record that is still to be read. The topic's present policy does not
 * matter: compaction never moves a log's start, and retention may have been turned off since. */
bool rules_nothing_expired(const struct manifest *manifest, const struct topic_facts *facts,
                           struct error *why);

/* Compaction cannot have removed a delete in the time since the table was last confirmed, by the
 * topic's settings of then or of now. */
bool rules_deletes_kept(const struct manifest *manifest, const struct table_options *options,
                        const struct topic_facts *facts, int64_t unconfirmed_ms, struct error *why);

/* What a manifest notes of those settings. */
int64_t rules_deletes_kept_ms(const struct topic_facts *facts);

/* Whether to note them anew. A delete that compaction has already seen keeps its old term, so a
 * longer one counts only once all have been read. */
bool rules_retention_has_changed(const struct manifest *manifest, const struct topic_facts *facts);

/* TABLE_READY if the rows are fit to answer from, else TABLE_LOADING or TABLE_FAILED. */
enum table_state rules_fitness(const struct manifest *manifest, const struct table_options *options,
                               struct error *why);

int64_t rules_tombstone_retention_ms(const struct table_options *options,
                                     const struct topic_facts *facts);

/* Offsets between the bookmarks and the ends. */
int64_t rules_lag(const struct manifest *manifest, const struct topic_facts *facts);
