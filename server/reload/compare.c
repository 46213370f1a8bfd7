#include "reload/compare.h"

#include "reload/pairs.h"
#include "reload/topic.h"
#include "table/rules.h"

struct comparer {
    const struct manifest *stored;
    const struct topic_facts *facts;
    struct comparison *comparison;
};

static bool has_newer_record(struct entry replayed, const struct manifest *stored) {
    struct row version;
    for (struct slice rest = replayed.key.data ? entry_versions(replayed) : SLICE("");
         version_next(&rest, &version);)
        if (version.partition >= stored->partition_count ||
            version.offset >= stored->bookmarks[version.partition].offset)
            return true;
    return false;
}

static bool has_expired(const struct row *row, const struct topic_facts *facts) {
    return row->kind != ROW_ABSENT && row->partition < facts->partition_count &&
           row->offset < facts->ranges[row->partition].start;
}

/* The sentence of a bad row may be worded otherwise by another version. */
static bool same_row(const struct row *a, const struct row *b) {
    return a->kind == b->kind && a->partition == b->partition && a->offset == b->offset &&
           a->timestamp == b->timestamp && (a->kind == ROW_BAD || slice_equal(a->value, b->value));
}

static bool compare_key(void *context, struct entry stored, struct entry replayed,
                        struct error *error) {
    const struct comparer *comparer = context;
    struct comparison *comparison = comparer->comparison;
    struct row ours = row_or_absent(stored);
    struct row theirs = row_or_absent(replayed);
    if (ours.kind == ROW_ABSENT && theirs.kind == ROW_ABSENT)
        return true;
    if (same_row(&ours, &theirs)) {
        comparison->equal++;
    } else if (has_newer_record(replayed, comparer->stored)) {
        comparison->newer++;
    } else if (has_expired(&ours, comparer->facts)) {
        comparison->expired++;
    } else if (comparison->different++ == 0) {
        comparison->first_different = theirs.kind == ROW_ABSENT ? ours : theirs;
        comparison->first_different.value = (struct slice){};
    }
    return true;
}

bool compare_with_topic(const struct table_options *table, const struct manifest *manifest,
                        struct entry_source entries, struct comparison *comparison,
                        struct error *error) {
    *comparison = (struct comparison){};
    if (!rules_same_recipe(manifest, table, error))
        return false;
    struct topic topic;
    struct view_entries replayed = {};
    if (topic_open(&topic, table, error) && rules_same_log(manifest, &topic.facts, error))
        replayed.view = topic_replay(&topic, error);
    struct comparer comparer = {manifest, &topic.facts, comparison};
    bool compared = replayed.view &&
                    pairs_visit(entries, entries_of_view(&replayed), compare_key, &comparer, error);
    view_close(replayed.view);
    topic_close(&topic);
    return compared;
}
