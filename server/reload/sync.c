#include "reload/sync.h"

#include "base/clock.h"
#include "base/log.h"
#include "kafka/settings.h"
#include "reload/keys.h"
#include "reload/members.h"
#include "reload/pairs.h"
#include "store/sorter.h"
#include "table/rules.h"

#include <inttypes.h>

enum {
    PLAN_MEMORY_BYTES = 8 * MIB, /* its records come sorted already */
    RECORD_FRAMING_BYTES = 80,   /* of a batch with one record */
};

struct sync {
    const struct sync_options *options;
    struct sync_outcome *outcome;
    struct topic topic;
    struct row_decoder *decoder;
    struct member_index index;
    struct spellings spellings;
    struct field_watch watch;
    int64_t timestamp; /* of every record written */
    int64_t record_limit;

    struct sorter *plan; /* an entry for each record to write */
    struct stored_key key;
    struct buffer bytes;
};

static bool plan_record(struct sync *sync, struct slice key, struct row row, int32_t partition,
                        struct error *error) {
    struct row_change change = {.key = key, .row = {row.kind, row.value, .partition = partition}};
    return sorter_add(sync->plan, entry_of_change(&change, &sync->key, &sync->bytes), error);
}

/* A row that a delete hides goes too, or it would return when compaction takes that delete. */
static bool plan_delete(struct sync *sync, struct entry held, struct error *error) {
    sync->outcome->deleted += entry_row(held).kind != ROW_ABSENT;
    struct row version;
    for (struct slice rest = entry_versions(held); version_next(&rest, &version);)
        if (version.kind != ROW_ABSENT &&
            !plan_record(sync, entry_user_key(held), (struct row){.kind = ROW_ABSENT},
                         version.partition, error))
            return false;
    return true;
}

/* A record in another partition would win if its timestamp lies ahead, so the row replaces that
 * one too. A later timestamp of our own would instead outrank the loads that follow. */
static bool plan_row(struct sync *sync, struct entry wanted, struct entry held,
                     struct error *error) {
    struct slice key = entry_user_key(wanted);
    int32_t home = producer_partition_of(key, sync->topic.facts.partition_count);
    struct row version;
    for (struct slice rest = held.key.data ? entry_versions(held) : SLICE("");
         version_next(&rest, &version);)
        if (version.partition != home && version.timestamp >= sync->timestamp &&
            !plan_record(sync, key, entry_row(wanted), version.partition, error))
            return false;
    return plan_record(sync, key, entry_row(wanted), home, error);
}

/* What the table will make of the record. */
static bool foresee(struct sync *sync, const struct record *record, struct slice *stored,
                    struct error *error) {
    struct row_change change;
    if (!row_decode(sync->decoder, record, &change, error))
        return false;
    *stored = change.row.value;
    if (change.row.kind == ROW_BAD)
        return fail(error, ERROR_INVALID, "%.*s", (int)stored->size, stored->data);
    if (change.row.kind == ROW_ABSENT || !slice_equal(change.key, record->key))
        return fail(error, ERROR_INVALID, "the table would not read it as this key's row");
    int64_t size = (int64_t)(record->key.size + record->value.size);
    return size + RECORD_FRAMING_BYTES <= sync->record_limit ||
           fail(error, ERROR_TOO_LARGE,
                "the row takes %" PRId64 " bytes, and the topic's max.message.bytes is %" PRId64,
                size, sync->record_limit);
}

static bool rows_equal(struct sync *sync, struct slice a, struct slice b) {
    if (slice_equal(a, b))
        return true;
    struct slice of_a = members_of_row(a);
    struct slice of_b = members_of_row(b);
    return of_a.data && of_b.data && members_equal(of_a, of_b, &sync->index);
}

static bool compare_key(void *context, struct entry wanted, struct entry held,
                        struct error *error) {
    struct sync *sync = context;
    if (!wanted.key.data) /* an unreadable key is deleted already, or we would not be here */
        return entry_space(held) != SPACE_ROWS || plan_delete(sync, held, error);
    struct row line = entry_row(wanted);
    if (line.kind == ROW_BAD) {
        sync->outcome->left_alone++;
        return true;
    }
    struct slice after;
    if (!foresee(sync, &(struct record){.key = entry_user_key(wanted), .value = line.value}, &after,
                 error))
        return fail_within(error, "line %" PRId64, line.offset);

    struct row before = row_or_absent(held);
    if (before.kind == ROW_PRESENT)
        field_watch_count(&sync->watch, before.value, after);
    if (before.kind == ROW_PRESENT && rows_equal(sync, before.value, after)) {
        sync->outcome->unchanged++;
        return true;
    }
    *(before.kind == ROW_ABSENT ? &sync->outcome->added : &sync->outcome->changed) += 1;
    return plan_row(sync, wanted, held, error);
}

/* `snapshot` is null for any other export. */
static bool guard(const struct sync *sync, const struct manifest *snapshot,
                  const struct tally *held, struct error *objection) {
    const struct sync_options *options = sync->options;
    if (snapshot && held->rows > 0 && !rules_same_recipe(snapshot, options->table, objection))
        return fail_within(objection, "the snapshot does not suit table %s", options->table->name);
    return guard_rows(options->table, held->rows, sync->outcome->deleted, sync->outcome->added,
                      objection) &&
           guard_fields(&sync->watch, objection);
}

static bool names_a_codec(const struct settings *kafka, const char *property) {
    const char *codec = settings_property(kafka, property);
    return codec && strcasecmp(codec, "none") != 0;
}

/* The broker counts a record's bytes after compression, so then only it can tell. */
static int64_t record_limit(const struct topic *topic) {
    const struct settings *kafka = &topic->table->kafka;
    bool compresses =
        names_a_codec(kafka, "compression.type") || names_a_codec(kafka, "compression.codec");
    return topic->facts.settings.known && !compresses ? topic->facts.settings.max_message_bytes
                                                      : INT64_MAX;
}

static bool make_plan(struct sync *sync, struct export *export, struct view *held,
                      struct error *error) {
    sync->timestamp = clock_wall_ms();
    sync->record_limit = record_limit(&sync->topic);
    sync->plan = sorter_new(scratch_folder(), PLAN_MEMORY_BYTES, error);
    if (!sync->plan ||
        !spellings_learn(&sync->spellings, &sync->options->read_fields->names, held, error))
        return false;
    field_watch_init(&sync->watch, &sync->spellings.fields, sync->options->read_fields);
    struct view_entries entries = {.view = held};
    if (!pairs_visit(export_entries(export, &sync->spellings), entries_of_view(&entries),
                     compare_key, sync, error))
        return fail_within(error, "%s", sync->options->file_name);
    guard(sync, export_manifest(export), &view_manifest(held)->tally, &sync->outcome->objection);
    return true;
}

static bool write_records(struct sync *sync, struct error *error) {
    for (struct entry entry; sorter_next(sync->plan, &entry, error);) {
        if (!entry.key.data)
            return topic_flush(&sync->topic, error);
        struct row row = entry_row(entry);
        struct record record = {.partition = row.partition,
                                .timestamp = sync->timestamp,
                                .key = entry_user_key(entry),
                                .value = row.kind == ROW_ABSENT ? (struct slice){} : row.value};
        if (!topic_write(&sync->topic, &record, error))
            return false;
    }
    return false;
}

static bool carry_out_plan(struct sync *sync, struct error *error) {
    if (sync->options->caution.dry_run || sorter_bytes(sync->plan) == 0)
        return true;
    if (!write_records(sync, error))
        return fail_within(error, "nothing was changed");
    if (!producer_commit(sync->topic.producer, nullptr, nullptr, 0, error))
        return fail_within(error, "either all or none of it took effect; run this again");
    topic_await_visible(&sync->topic);
    return true;
}

/* The topic is claimed before it is read, so that no other sync can commit in between. */
static bool read_and_plan(struct sync *sync, struct error *error) {
    const struct sync_options *options = sync->options;
    topic_warn_of_expiry(&sync->topic, "sync does not rewrite unchanged rows");
    struct export *export = export_read(options->file, &options->export, options->table->format,
                                        scratch_folder(), error);
    if (!export)
        return fail_within(error, "%s", options->file_name);
    bool claimed =
        options->caution.dry_run || topic_claim(&sync->topic, export_bytes(export), error);
    struct view *held = claimed && topic_await_settled(&sync->topic, error)
                            ? topic_replay(&sync->topic, error)
                            : nullptr;
    bool planned = held && keys_must_be_readable(held, error) &&
                   keys_must_be_plain(&sync->topic, sync->decoder, error) &&
                   make_plan(sync, export, held, error);
    view_close(held);
    export_free(export);
    return planned;
}

bool sync_table(const struct sync_options *options, struct sync_outcome *outcome,
                struct error *error) {
    const struct table_options *table = options->table;
    *outcome = (struct sync_outcome){};
    if (!row_format_is_plain(table->format))
        return fail(error, ERROR_INVALID,
                    "sync writes text keys and JSON values as they are, but table %s has %s",
                    table->name, row_format_signature(table->format));
    struct sync sync = {options, outcome, .decoder = row_decoder_new(table->format)};
    bool synced = topic_open(&sync.topic, table, error) && read_and_plan(&sync, error) &&
                  caution_allows(options->caution, &outcome->objection, error) &&
                  carry_out_plan(&sync, error);
    topic_close(&sync.topic);
    sorter_free(sync.plan);
    buffer_free(&sync.bytes);
    member_index_free(&sync.index);
    row_decoder_free(sync.decoder);
    field_watch_free(&sync.watch);
    spellings_free(&sync.spellings);
    return synced;
}
