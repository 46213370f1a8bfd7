#include "reload/prune.h"

#include "reload/doomed.h"
#include "reload/interrupt.h"
#include "reload/keys.h"
#include "reload/tail.h"
#include "store/numbers.h"
#include "store/sorter.h"

#include <sys/param.h>

enum { MOST_TOMBSTONES = 50000, MOST_TOMBSTONE_BYTES = 16 * MIB };

struct prune {
    const struct prune_options *options;
    struct prune_outcome *outcome;
    struct topic topic;
    struct tail tail;
    struct row_decoder *decoder;
    struct manifest judged; /* of the replay in which the rows were found to be old */
    struct doomed doomed;

    /* An entry for each old record, under its key's own bytes: a table's key may be only a reading
     * of those. The offset is the doomed key's number. */
    struct sorter *plan;
    struct stored_key key;
    struct buffer bytes;
    struct entry ahead;

    struct buffer queue; /* tombstones taken from the plan and not committed yet */
    size_t transaction_size;
    bool overtook;
};

struct tombstone {
    size_t number;
    int32_t partition;
    struct slice key;
};

static bool is_old(const struct prune *prune, int64_t timestamp) {
    return timestamp != TIMESTAMP_NONE && timestamp < prune->options->before_ms;
}

static bool judge_row(void *context, struct slice key, const struct row *row) {
    struct prune *prune = context;
    if (is_old(prune, row->timestamp))
        doomed_add(&prune->doomed, key);
    return true;
}

static bool spare_namesake(void *context, struct slice key, const struct row *row) {
    struct prune *prune = context;
    size_t number;
    if (!is_old(prune, row->timestamp) && doomed_find(&prune->doomed, key, &number))
        prune->doomed.fates[number] = FATE_SPARED;
    return true;
}

static bool judge(struct prune *prune, struct error *error) {
    struct view *view = topic_replay(&prune->topic, error);
    if (!view)
        return false;
    manifest_copy(&prune->judged, view_manifest(view));
    bool judged = keys_must_be_readable(view, error) &&
                  view_scan(view, (struct scan){}, judge_row, prune, error);
    doomed_seal(&prune->doomed);
    judged = judged && view_scan(view, (struct scan){}, spare_namesake, prune, error);
    view_close(view);
    struct prune_outcome *outcome = prune->outcome;
    outcome->rows = prune->judged.tally.rows;
    outcome->old = (int64_t)prune->doomed.count;
    guard_rows(prune->options->table, outcome->rows, outcome->old, 0, &outcome->objection);
    return judged;
}

static bool was_judged(const struct prune *prune, const struct record *record) {
    return record->partition < prune->judged.partition_count &&
           record->offset < prune->judged.bookmarks[record->partition].offset;
}

/* Even a key that is deleted already: another spelling of it may still have a tombstone due. */
static void spare(struct prune *prune, size_t number) {
    uint8_t *fate = &prune->doomed.fates[number];
    prune->overtook |= *fate == FATE_SENT;
    prune->outcome->spared += *fate == FATE_DOOMED || *fate == FATE_SENT;
    *fate = FATE_SPARED;
}

static bool take_record(void *context, const struct record *record, struct error *error) {
    struct prune *prune = context;
    if (!record->key.data || !record->value.data)
        return true;
    struct row_change change;
    size_t number;
    if (!keys_read(prune->decoder, record->key, &change, error))
        return false;
    if (change.unreadable_key)
        return was_judged(prune, record) || (row_decode(prune->decoder, record, &change, error) &&
                                             keys_refuse_unreadable(&change.row, error));
    if (!doomed_find(&prune->doomed, change.key, &number))
        return true;
    if (!was_judged(prune, record)) {
        spare(prune, number);
        return true;
    }
    change = (struct row_change){
        .key = record->key, .row = {.partition = record->partition, .offset = (int64_t)number}};
    return sorter_add(prune->plan, entry_of_change(&change, &prune->key, &prune->bytes), error);
}

static bool tombstone_next(struct slice *rest, struct tombstone *tombstone) {
    if (rest->size == 0)
        return false;
    tombstone->number = (size_t)take_number(rest, 8);
    tombstone->partition = (int32_t)take_number(rest, 4);
    tombstone->key = take_sized(rest);
    return true;
}

static bool is_queued(struct slice rest, int32_t partition) {
    for (struct tombstone tombstone; tombstone_next(&rest, &tombstone);)
        if (tombstone.partition == partition)
            return true;
    return false;
}

/* Queues one tombstone for each partition that has a record with the next key. */
static bool queue_key(struct prune *prune, struct error *error) {
    struct buffer *queue = &prune->queue;
    size_t start = queue->size;
    struct slice key = {prune->key.room, prune->ahead.key.size};
    memcpy(prune->key.room, prune->ahead.key.data, key.size);
    while (slice_equal(prune->ahead.key, key)) {
        struct row row = entry_row(prune->ahead);
        if (!is_queued((struct slice){buffer_slice(queue).data + start, queue->size - start},
                       row.partition)) {
            put_number(queue, row.offset, 8);
            put_number(queue, row.partition, 4);
            put_sized(queue, entry_user_key(prune->ahead));
        }
        if (!sorter_next(prune->plan, &prune->ahead, error))
            return false;
    }
    return true;
}

/* Takes tombstones off the front of the rest, and a key's all together. They are dated just
 * before the cut-off, so that a new row in any other partition outranks them. */
static bool send_some(struct prune *prune, struct slice *rest, size_t *sent, struct error *error) {
    struct slice ahead = *rest;
    struct tombstone next;
    for (size_t last = SIZE_MAX; tombstone_next(&ahead, &next); last = next.number, *rest = ahead) {
        uint8_t *fate = &prune->doomed.fates[next.number];
        if (*sent >= prune->transaction_size && next.number != last)
            break;
        if (*fate == FATE_SPARED)
            continue;
        prune->outcome->deleted -= *fate == FATE_DELETED; /* its key is spelled in two ways */
        *fate = FATE_SENT;
        *sent += 1;
        struct record record = {.partition = next.partition,
                                .timestamp = prune->options->before_ms - 1,
                                .key = next.key};
        if (!topic_write(&prune->topic, &record, error))
            return false;
    }
    return true;
}

static void settle(struct prune *prune, struct slice tombstones, enum fate fate) {
    for (struct tombstone each; tombstone_next(&tombstones, &each);) {
        if (prune->doomed.fates[each.number] != FATE_SENT)
            continue;
        prune->doomed.fates[each.number] = fate;
        prune->outcome->deleted += fate == FATE_DELETED;
    }
}

/* Moves the rest on, unless the transaction had to be aborted. Then the next is smaller, and so
 * less likely to meet the load again. */
static bool try_transaction(struct prune *prune, struct slice *rest, struct error *error) {
    struct slice after = *rest;
    size_t sent = 0;
    prune->overtook = false;
    if (!send_some(prune, &after, &sent, error) || !topic_flush(&prune->topic, error) ||
        !tail_read(&prune->tail, take_record, prune, error))
        return false;
    struct slice tombstones = {rest->data, rest->size - after.size};
    if (prune->overtook) {
        settle(prune, tombstones, FATE_DOOMED);
        prune->transaction_size = MAX(1, sent / 4);
        return producer_abort(prune->topic.producer, error);
    }
    if (sent > 0 && !producer_commit(prune->topic.producer, nullptr, nullptr, 0, error))
        return false;
    settle(prune, tombstones, FATE_DELETED);
    prune->transaction_size = MIN(MOST_TOMBSTONES, 2 * prune->transaction_size);
    *rest = after;
    return true;
}

static bool open_topic(struct prune *prune, struct error *error) {
    if (!topic_open(&prune->topic, prune->options->table, error))
        return false;
    topic_warn_of_expiry(&prune->topic, "prune cannot delete a row whose record has gone");
    return prune->options->caution.dry_run || topic_claim(&prune->topic, 0, error);
}

static bool delete_old_rows(struct prune *prune, struct error *error) {
    prune->plan = sorter_new(scratch_folder(), LIMIT_SORT_BYTES, error);
    if (!prune->plan || !tail_read(&prune->tail, take_record, prune, error) ||
        !sorter_next(prune->plan, &prune->ahead, error))
        return false;
    while (prune->ahead.key.data) {
        prune->queue.size = 0;
        while (prune->ahead.key.data && prune->queue.size < MOST_TOMBSTONE_BYTES)
            if (!queue_key(prune, error))
                return false;
        for (struct slice rest = buffer_slice(&prune->queue); rest.size > 0;)
            if (!try_transaction(prune, &rest, error))
                return false;
    }
    topic_await_visible(&prune->topic);
    return true;
}

bool prune_table(const struct prune_options *options, struct prune_outcome *outcome,
                 struct error *error) {
    const struct table_options *table = options->table;
    *outcome = (struct prune_outcome){};
    if (row_format_is_projected(table->format))
        return fail(error, ERROR_INVALID,
                    "table %s is projected (%s), so its topic has another owner; prune needs a "
                    "table without `key` and `value`",
                    table->name, row_format_signature(table->format));
    struct prune prune = {options, outcome, .decoder = row_decoder_new(table->format),
                          .transaction_size = MOST_TOMBSTONES};
    prune.tail.topic = &prune.topic;
    bool dry_run = options->caution.dry_run;
    bool pruned = open_topic(&prune, error) && judge(&prune, error) &&
                  caution_allows(options->caution, &outcome->objection, error) &&
                  (dry_run || outcome->old == 0 || delete_old_rows(&prune, error));
    tail_close(&prune.tail);
    topic_close(&prune.topic);
    sorter_free(prune.plan);
    buffer_free(&prune.queue);
    buffer_free(&prune.bytes);
    doomed_free(&prune.doomed);
    manifest_clear(&prune.judged);
    row_decoder_free(prune.decoder);
    return pruned;
}
