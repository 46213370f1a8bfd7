#include "commands/sample_table.h"

#include "commands/record_file.h"
#include "store/entry.h"

#include <stdio.h>

/* A key's last record in one partition. */
struct version {
    struct row row;
    struct version *next;
};

struct loading {
    struct sample_table *table;
    struct row_decoder *decoder;
    struct sample_table unreadable; /* by their raw keys, since a later line may delete them */
};

/* A later line replaces an earlier one of its partition. Between partitions, the store's rule
 * holds. */
static void apply(struct sample_table *table, struct row_change change) {
    size_t known = table->keys.count;
    size_t index = name_set_add(&table->keys, arena_copy(&table->arena, change.key));
    if (index == known)
        buffer_append(&table->versions, &(struct version *){nullptr}, sizeof(void *));
    struct version **place = (struct version **)table->versions.data + index;
    while (*place && (*place)->row.partition != change.row.partition)
        place = &(*place)->next;
    if (!*place) {
        *place = arena_take(&table->arena, sizeof **place);
        (*place)->next = nullptr;
    }
    (*place)->row = change.row;
    (*place)->row.value = arena_copy(&table->arena, change.row.value);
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

    if (change.row.kind == ROW_BAD)
        fprintf(stderr, "%s:%zu: bad %s: %.*s\n", line->file, line->number,
                change.unreadable_key ? "key" : "row", SLICE_ARGS(change.row.value));
    if (!change.key.data)
        fprintf(stderr, "%s:%zu: skipped, since the key is null\n", line->file, line->number);
    else
        apply(change.unreadable_key ? &loading->unreadable : loading->table, change);
    return true;
}

static bool check_all_deleted(const struct sample_table *unreadable, const char *path,
                              struct error *error) {
    for (size_t i = 0; i < unreadable->keys.count; i++)
        if (sample_table_find(unreadable, unreadable->keys.names[i]).kind == ROW_BAD)
            return fail(error, ERROR_INVALID,
                        "%s would fail the table: it has a bad key that no later line deletes",
                        path);
    return true;
}

bool sample_table_load(struct sample_table *table, const struct table_options *options,
                       const char *path, struct error *error) {
    struct loading loading = {table, .decoder = row_decoder_new(options->format)};
    bool loaded = record_file_read(path, options->topic, load_line, &loading, error) &&
                  check_all_deleted(&loading.unreadable, path, error);
    sample_table_free(&loading.unreadable);
    row_decoder_free(loading.decoder);
    return loaded;
}

void sample_table_free(struct sample_table *table) {
    arena_free(&table->arena);
    name_set_free(&table->keys);
    buffer_free(&table->versions);
}

struct row sample_table_find(const struct sample_table *table, struct slice key) {
    size_t index = name_set_find(&table->keys, key);
    if (index == NAME_ABSENT)
        return (struct row){.kind = ROW_ABSENT};
    const struct version *winner = ((struct version **)table->versions.data)[index];
    for (const struct version *other = winner->next; other; other = other->next)
        if (row_outranks(&other->row, &winner->row))
            winner = other;
    return winner->row;
}
