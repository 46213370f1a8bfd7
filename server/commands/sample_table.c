#include "commands/sample_table.h"

#include "commands/record_file.h"

#include <stdio.h>

struct loading {
    struct sample_table *table;
    struct row_decoder *decoder;
};

static void apply(struct sample_table *table, struct row_change change) {
    size_t known = table->keys.count;
    size_t index = name_set_add(&table->keys, arena_copy(&table->arena, change.key));
    change.row.value = arena_copy(&table->arena, change.row.value);
    if (index == known)
        buffer_append(&table->rows, &change.row, sizeof change.row);
    else
        ((struct row *)table->rows.data)[index] = change.row;
}

static bool load_line(void *context, const struct record_line *line, struct error *error) {
    struct loading *loading = context;
    struct row_change change;
    if (line->lacks_separator)
        return fail(error, ERROR_INVALID,
                    "there is no `|`; a row is written as key|value, or as kcat -J prints it");
    for (int attempt = 1; !row_decode(loading->decoder, &line->record, &change, error); attempt++)
        if (attempt == SAMPLE_ATTEMPTS)
            return false;

    bool is_bad = change.row.kind == ROW_BAD;
    if (is_bad && change.unreadable_key)
        return fail(error, ERROR_INVALID, "this would fail the table: %.*s",
                    SLICE_ARGS(change.row.value));
    if (is_bad)
        fprintf(stderr, "%s:%zu: bad row: %.*s\n", line->file, line->number,
                SLICE_ARGS(change.row.value));
    if (!change.key.data)
        fprintf(stderr, "%s:%zu: skipped, since the key is null\n", line->file, line->number);
    else if (!change.unreadable_key)
        apply(loading->table, change);
    return true;
}

bool sample_table_load(struct sample_table *table, const struct table_options *options,
                       const char *path, struct error *error) {
    struct loading loading = {table, row_decoder_new(options->format)};
    bool loaded = record_file_read(path, options->topic, load_line, &loading, error);
    row_decoder_free(loading.decoder);
    return loaded;
}

void sample_table_free(struct sample_table *table) {
    arena_free(&table->arena);
    name_set_free(&table->keys);
    buffer_free(&table->rows);
}

struct row sample_table_find(const struct sample_table *table, struct slice key) {
    size_t index = name_set_find(&table->keys, key);
    return index == NAME_ABSENT ? (struct row){.kind = ROW_ABSENT}
                                : ((const struct row *)table->rows.data)[index];
}
