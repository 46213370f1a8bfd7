#include "base/files.h"
#include "base/memory.h"
#include "base/utf8.h"
#include "format/stored_row.h"
#include "reload/export_internal.h"
#include "reload/intake.h"
#include "reload/interrupt.h"
#include "snapshot/snapshot.h"
#include "store/numbers.h"

#include <stdlib.h>

enum { HEAD_BYTES = 4 };

static bool add_line(struct export *export, struct slice key, enum row_kind kind, int64_t line,
                     struct error *error) {
    struct row_change change = {.key = key,
                                .row = {kind, buffer_slice(&export->value), .offset = line}};
    return uninterrupted(error) &&
           sorter_add(export->sorter, entry_of_change(&change, &export->key, &export->bytes),
                      error);
}

/* The one member with this name, in any case. It must be there, and be a scalar. */
static bool find_column(struct slice members, struct slice name, int64_t line, struct value *value,
                        struct error *error) {
    size_t found = 0;
    for (struct member member; member_next(&members, &member);) {
        if (names_alike(member.name, name)) {
            *value = member.value;
            found++;
        }
    }
    if (found != 1)
        return fail_on_line(error, line, "it has %s column named %.*s",
                            found ? "more than one" : "no", SLICE_ARGS(name));
    return !value_is_container(value) ||
           fail_on_line(error, line, "its %.*s is %s, not text or a number", SLICE_ARGS(name),
                        value_kind_name(value->kind));
}

static bool add_collected(struct export *export, struct slice members, int64_t line,
                          struct error *error) {
    for (size_t i = 0; i < export->options->collect_count; i++) {
        struct value value;
        struct spelling room;
        if (!find_column(members, export->options->collects[i].column, line, &value, error))
            return false;
        put_sized(&export->value,
                  value.kind == VALUE_NULL ? SLICE("") : value_spell(&value, &room));
    }
    return true;
}

static bool add_unless_taken(struct export *export, const struct member *member, int64_t line,
                             struct error *error) {
    const struct collect *clash = nullptr;
    bool taken = names_alike(member->name, slice_of(export->key_column));
    for (size_t i = 0; i < export->options->collect_count; i++) {
        const struct collect *collect = &export->options->collects[i];
        taken |= names_alike(member->name, collect->column);
        clash = names_alike(member->name, collect->name) ? collect : clash;
    }
    if (!taken && clash)
        return fail_on_line(error, line, "it has a column named %.*s, and --collect makes another",
                            SLICE_ARGS(clash->name));
    if (!taken)
        buffer_append_slice(&export->value, member->packed);
    return true;
}

static bool take_members(void *context, int64_t line, struct slice members, struct error *error) {
    struct export *export = context;
    struct value key;
    export->value.size = 0;
    if (!find_column(members, slice_of(export->key_column), line, &key, error) ||
        !add_collected(export, members, line, error))
        return false;
    if (key.kind == VALUE_NULL)
        return fail_on_line(error, line, "its key is null");
    for (struct member member; member_next(&members, &member);)
        if (!add_unless_taken(export, &member, line, error))
            return false;
    struct spelling room;
    return add_line(export, value_spell(&key, &room), ROW_PRESENT, line, error);
}

static bool read_text(struct intake *intake, const struct row_format *format, struct error *error) {
    for (struct slice line; lines_next(&intake->lines, &line, error);) {
        if (!line.data)
            return true;
        if (slice_starts_with(text_trim(line), SLICE("{")))
            return intake_json_lines(intake, line, format, error);
        if (text_trim(line).size > 0)
            return intake_delimited(intake, line, error);
    }
    return false;
}

/* A table takes Kafka Connect's wrapper off a value, so a row that looks like one is given one. */
static void write_row(struct slice row, struct buffer *json) {
    struct slice members = members_of_row(row);
    bool wrapped = members_find(members, SLICE("schema")).cause != NULL_MISSING &&
                   members_find(members, SLICE("payload")).cause != NULL_MISSING;
    if (wrapped)
        buffer_append_slice(json, SLICE("{\"schema\":null,\"payload\":"));
    stored_row_to_json(row, json);
    if (wrapped)
        buffer_append_byte(json, '}');
}

static bool add_entries(struct export *export, struct entry_source entries, struct error *error) {
    int64_t number = 1;
    for (struct entry entry; entries.next(entries.context, &entry, error); number++) {
        if (!entry.key.data)
            return true;
        struct row row = entry_row(entry);
        if (entry_space(entry) != SPACE_ROWS || row.kind == ROW_ABSENT)
            continue;
        export->value.size = 0;
        if (row.kind == ROW_PRESENT)
            write_row(row.value, &export->value);
        if (!add_line(export, entry_user_key(entry), row.kind, number, error))
            return false;
    }
    return false;
}

static bool read_snapshot(struct export *export, int file, struct slice head, struct error *error) {
    struct snapshot *snapshot = snapshot_open(file, head, error);
    if (!snapshot)
        return false;
    manifest_copy(&export->manifest, snapshot_manifest(snapshot));
    bool read = export->options->key_column || export->options->collect_count
                    ? fail(error, ERROR_USAGE, "--key and --collect do not apply to a snapshot")
                    : add_entries(export, snapshot_entries(snapshot), error);
    snapshot_close(snapshot);
    return read;
}

static bool read_file(struct export *export, int file, const struct row_format *format,
                      struct error *error) {
    struct intake intake = {{.file = file}, export->key_column, take_members, export};
    struct buffer *head = &intake.lines.read;
    bool read = file_read_at_least(file, HEAD_BYTES, interrupt_flag(), head, error) &&
                (snapshot_may_begin_with(buffer_slice(head))
                     ? read_snapshot(export, file, buffer_slice(head), error)
                     : read_text(&intake, format, error));
    buffer_free(head);
    return read;
}

struct export *export_read(int file, const struct export_options *options,
                           const struct row_format *format, const char *scratch_folder,
                           struct error *error) {
    struct export *export = allocate(1, sizeof *export);
    export->options = options;
    export->key_column = options->key_column ? options->key_column : "key";
    export->collections = allocate(options->collect_count, sizeof *export->collections);
    export->sorter = sorter_new(scratch_folder, LIMIT_SORT_BYTES, error);
    /* Taking the first line gives back the memory that sorting took. */
    if (export->sorter && read_file(export, file, format, error) &&
        sorter_next(export->sorter, &export->ahead, error))
        return export;
    export_free(export);
    return nullptr;
}

void export_free(struct export *export) {
    if (!export)
        return;
    for (size_t i = 0; i < export->options->collect_count; i++)
        collection_free(&export->collections[i]);
    free(export->collections);
    member_index_free(&export->index);
    buffer_free(&export->joined);
    buffer_free(&export->first);
    buffer_free(&export->value);
    buffer_free(&export->bytes);
    sorter_free(export->sorter);
    manifest_clear(&export->manifest);
    free(export);
}

int64_t export_bytes(const struct export *export) {
    return sorter_bytes(export->sorter);
}

const struct manifest *export_manifest(const struct export *export) {
    return export->manifest.topic ? &export->manifest : nullptr;
}
