/* Makes one row of all the sorted lines that have one key. */
#include "reload/export_internal.h"
#include "reload/lines.h"
#include "store/numbers.h"
#include "value/json_writer.h"

#include <sys/param.h>

static struct slice members_of_line(const struct export *export, struct row line) {
    for (size_t i = 0; i < export->options->collect_count; i++)
        take_sized(&line.value);
    return line.value;
}

static bool collect_from(struct export *export, struct row line, struct error *error) {
    for (size_t i = 0; i < export->options->collect_count; i++)
        if (!collection_add(&export->collections[i], take_sized(&line.value), line.offset))
            return fail_on_line(error, line.offset, "its key collects more than %ld MiB of values",
                                LIMIT_COLLECTED_BYTES / MIB);
    return true;
}

static bool must_agree(struct export *export, struct row a, struct row b, struct error *error) {
    return members_equal(members_of_line(export, a), members_of_line(export, b), &export->index) ||
           fail(error, ERROR_INVALID,
                "line %" PRId64 " and line %" PRId64 " have the same key but different values; "
                "--collect COLUMN joins a column's values",
                MIN(a.offset, b.offset), MAX(a.offset, b.offset));
}

/* Takes every line of the next key, and gives a copy of one. */
static bool gather(struct export *export, struct entry *first, struct error *error) {
    export->first.size = 0;
    buffer_append_slice(&export->first, export->ahead.key);
    buffer_append_slice(&export->first, export->ahead.bytes);
    first->bytes = buffer_slice(&export->first);
    first->key = take_bytes(&first->bytes, export->ahead.key.size);
    for (size_t i = 0; i < export->options->collect_count; i++)
        collection_reset(&export->collections[i]);

    for (bool is_first = true; slice_equal(export->ahead.key, first->key); is_first = false) {
        struct row line = entry_row(export->ahead);
        if (!(is_first || must_agree(export, entry_row(*first), line, error)) ||
            !collect_from(export, line, error) ||
            !sorter_next(export->sorter, &export->ahead, error))
            return false;
    }
    return true;
}

/* A name keeps its case where the row has the table's spelling as well. */
static bool write_member(struct export *export, struct slice name, struct value value,
                         struct error *error) {
    struct slice spelling;
    if (!spellings_find(export->spellings, name, &spelling, error))
        return false;
    bool respelled = !slice_equal(spelling, name) && !member_index_has(&export->index, spelling);
    json_write_text(&export->value, respelled ? spelling : name);
    buffer_append_byte(&export->value, ':');
    json_write(&export->value, &value);
    buffer_append_byte(&export->value, ',');
    return true;
}

static bool write_object(struct export *export, struct slice members, struct error *error) {
    member_index_reset(&export->index, members);
    export->value.size = 0;
    buffer_append_byte(&export->value, '{');
    struct member member;
    for (struct slice rest = members; member_next(&rest, &member);)
        if (!write_member(export, member.name, member.value, error))
            return false;
    for (size_t i = 0; i < export->options->collect_count; i++) {
        export->joined.size = 0;
        collection_join(&export->collections[i], &export->joined);
        if (!write_member(export, export->options->collects[i].name,
                          value_text(buffer_slice(&export->joined)), error))
            return false;
    }
    json_close(&export->value, '}');
    return true;
}

static bool next_row(void *context, struct entry *entry, struct error *error) {
    struct export *export = context;
    *entry = (struct entry){};
    if (!export->ahead.key.data)
        return true;
    if (!gather(export, entry, error))
        return false;
    if (export_manifest(export))
        return true;
    struct row_change change = {.key = entry_user_key(*entry), .row = entry_row(*entry)};
    if (!write_object(export, members_of_line(export, change.row), error))
        return fail_within(error, "line %" PRId64, change.row.offset);
    change.row.value = buffer_slice(&export->value);
    *entry = entry_of_change(&change, &export->key, &export->bytes);
    return true;
}

struct entry_source export_entries(struct export *export, struct spellings *spellings) {
    export->spellings = spellings;
    return (struct entry_source){next_row, export, export_bytes(export)};
}
