#include "table/rules.h"

#include <inttypes.h>
#include <sys/param.h>

/* The cleaner needs a closed segment and two passes, however short the topic's setting is. */
enum { LEAST_TOMBSTONE_LIFE_MS = 500 };

static int64_t bookmark_of(const struct manifest *manifest, int32_t partition) {
    return partition < manifest->partition_count ? manifest->bookmarks[partition].offset : 0;
}

bool rules_same_recipe(const struct manifest *manifest, const struct table_options *options,
                       struct error *why) {
    if (strcmp(manifest->topic, options->topic) != 0)
        return fail(why, ERROR_INVALID, "its rows are from topic %s, not %s", manifest->topic,
                    options->topic);
    return strcmp(manifest->signature, row_format_signature(options->format)) == 0 ||
           fail(why, ERROR_INVALID, "its format settings changed");
}

bool rules_same_log(const struct manifest *manifest, const struct topic_facts *facts,
                    struct error *why) {
    size_t cluster_size = strcspn(facts->identity, "/") + 1;
    if (strncmp(manifest->identity, facts->identity, cluster_size) != 0)
        return fail(why, ERROR_INVALID, "the cluster is not the one that its rows came from");
    if (strcmp(manifest->identity, facts->identity) != 0)
        return fail(why, ERROR_INVALID,
                    "topic %s was recreated: it is not the one that its rows came from",
                    manifest->topic);
    for (int32_t partition = 0; partition < facts->partition_count; partition++)
        if (facts->ranges[partition].end < bookmark_of(manifest, partition))
            return fail(why, ERROR_INVALID,
                        "partition %d of topic %s was truncated to offset %" PRId64
                        ", below the stored %" PRId64,
                        partition, manifest->topic, facts->ranges[partition].end,
                        bookmark_of(manifest, partition));
    return true;
}

bool rules_nothing_expired(const struct manifest *manifest, const struct topic_facts *facts,
                           struct error *why) {
    for (int32_t partition = 0; partition < facts->partition_count; partition++)
        if (facts->ranges[partition].start > bookmark_of(manifest, partition))
            return fail(why, ERROR_NOT_FOUND,
                        "retention removed offsets %" PRId64 " to %" PRId64
                        " from partition %d of topic %s "
                        "before they were read; `ktable rebuild` starts again from what is left",
                        bookmark_of(manifest, partition), facts->ranges[partition].start - 1,
                        partition, manifest->topic);
    return true;
}

int64_t rules_tombstone_retention_ms(const struct table_options *options,
                                     const struct topic_facts *facts) {
    bool overridden = options->tombstone_retention_ms != TABLE_UNSET;
    return MAX(LEAST_TOMBSTONE_LIFE_MS, overridden ? options->tombstone_retention_ms
                                                   : facts->settings.tombstone_retention_ms);
}

int64_t rules_deletes_kept_ms(const struct topic_facts *facts) {
    const struct topic_settings *settings = &facts->settings;
    return settings->known && settings->compacted
               ? MAX(LEAST_TOMBSTONE_LIFE_MS, settings->tombstone_retention_ms)
               : 0;
}

bool rules_retention_has_changed(const struct manifest *manifest, const struct topic_facts *facts) {
    int64_t before_ms = manifest->deletes_kept_ms, now_ms = rules_deletes_kept_ms(facts);
    bool shorter = now_ms && (!before_ms || now_ms < before_ms);
    return facts->settings.known && now_ms != before_ms &&
           (shorter || rules_lag(manifest, facts) == 0);
}

bool rules_deletes_kept(const struct manifest *manifest, const struct table_options *options,
                        const struct topic_facts *facts, int64_t unconfirmed_ms,
                        struct error *why) {
    if (!facts->settings.compacted && !manifest->deletes_kept_ms)
        return true;
    int64_t retention_ms = rules_tombstone_retention_ms(options, facts);
    if (manifest->deletes_kept_ms && options->tombstone_retention_ms == TABLE_UNSET)
        retention_ms =
            MIN(facts->settings.compacted ? retention_ms : INT64_MAX, manifest->deletes_kept_ms);
    if (unconfirmed_ms < -retention_ms)
        return fail(why, ERROR_INVALID,
                    "it is behind, and its last confirmation is dated %.1f s from now, so there is "
                    "no telling whether compaction has removed deletes since",
                    (double)-unconfirmed_ms / 1000);
    return unconfirmed_ms <= retention_ms ||
           fail(why, ERROR_INVALID,
                "it is behind and was last confirmed %.1f s ago, but compaction kept deletes for "
                "only %.1f s (delete.retention.ms)",
                (double)unconfirmed_ms / 1000, (double)retention_ms / 1000);
}

enum table_state rules_fitness(const struct manifest *manifest, const struct table_options *options,
                               struct error *why) {
    const struct tally *tally = &manifest->tally;
    if (tally->unreadable_keys > 0) {
        error_set(why, ERROR_NOT_READY,
                  "%" PRId64 " of its records cannot be matched to a key, and must be deleted",
                  tally->unreadable_keys);
        return TABLE_FAILED;
    }
    if (2 * tally->bad_rows > tally->rows) {
        error_set(why, ERROR_NOT_READY,
                  "%" PRId64 " of its %" PRId64 " rows are bad, so its value_format must be wrong",
                  tally->bad_rows, tally->rows);
        return TABLE_FAILED;
    }
    if (!manifest->topic_was_filled && options->min_rows == TABLE_UNSET) {
        error_set(why, ERROR_NOT_READY,
                  "topic %s has never held a record%s (min_rows = 0 accepts that)", manifest->topic,
                  manifest->null_keys ? " with a key" : "");
        return TABLE_LOADING;
    }
    if (tally->rows < options->min_rows) {
        error_set(why, ERROR_NOT_READY, "it has %" PRId64 " rows, and min_rows is %" PRId64,
                  tally->rows, options->min_rows);
        return TABLE_LOADING;
    }
    return TABLE_READY;
}

int64_t rules_lag(const struct manifest *manifest, const struct topic_facts *facts) {
    int64_t lag = 0;
    for (int32_t partition = 0; partition < facts->partition_count; partition++)
        lag += MAX(0, facts->ranges[partition].end - bookmark_of(manifest, partition));
    return lag;
}
