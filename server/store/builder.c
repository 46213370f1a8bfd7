#include "store/builder.h"

#include "base/files.h"
#include "base/memory.h"
#include "base/thread.h"
#include "store/cursor.h"
#include "store/folders.h"
#include "store/sorter.h"

#include <stdlib.h>

/* LMDB holds a transaction's pages in memory. */
enum { TRANSACTION_BYTES = 2 * MIB };

struct builder {
    char *table_folder;
    char *draft_folder;
    struct sorter *sorter;
    struct tree *tree;
    struct cursor *cursor;
    int64_t committed_bytes;
    struct stored_key key;
    struct buffer bytes[2];
};

struct builder *builder_new(const char *table_folder, size_t sort_bytes, struct error *error) {
    struct builder *builder = allocate(1, sizeof *builder);
    builder->table_folder = text_of("%s", table_folder);
    builder->draft_folder = generation_draft_folder(table_folder);
    if (folder_remove(builder->draft_folder, error) && folder_make(builder->draft_folder, error))
        builder->sorter = sorter_new(builder->draft_folder, sort_bytes, error);
    if (builder->sorter)
        return builder;
    builder_free(builder);
    return nullptr;
}

void builder_free(struct builder *builder) {
    if (!builder)
        return;
    cursor_close(builder->cursor);
    tree_close(builder->tree);
    sorter_free(builder->sorter);
    folder_remove(builder->draft_folder, &(struct error){}); /* else the next build does */
    buffer_free(&builder->bytes[0]);
    buffer_free(&builder->bytes[1]);
    free(builder->draft_folder);
    free(builder->table_folder);
    free(builder);
}

bool builder_add(struct builder *builder, const struct row_change *change, struct error *error) {
    return sorter_add(builder->sorter, entry_of_change(change, &builder->key, &builder->bytes[0]),
                      error);
}

int64_t builder_bytes(const struct builder *builder) {
    return sorter_bytes(builder->sorter);
}

static bool next_of_view(void *context, struct entry *entry, struct error *error) {
    struct view_entries *entries = context;
    bool walked = view_walk(entries->view, &entries->walk, error);
    *entry = entries->walk.entry;
    return walked;
}

struct entry_source entries_of_view(struct view_entries *entries) {
    return (struct entry_source){next_of_view, entries, view_manifest(entries->view)->tally.bytes};
}

static bool commit(struct builder *builder, struct error *error) {
    struct cursor *cursor = builder->cursor;
    builder->cursor = nullptr;
    return cursor_commit(cursor, error);
}

static bool append(struct builder *builder, struct entry entry, struct error *error) {
    if (!builder->cursor)
        builder->cursor = cursor_open(builder->tree, true, error);
    return builder->cursor && cursor_append(builder->cursor, entry, error);
}

static bool write_entry(struct builder *builder, const struct build_plan *plan, struct entry entry,
                        struct error *error) {
    if (entry_forgettable(entry, plan->forget_before_ms))
        return true;
    struct tally *tally = &plan->manifest->tally;
    tally_count(tally, entry, 1);
    if (!append(builder, entry, error))
        return false;
    if (tally->bytes - builder->committed_bytes < TRANSACTION_BYTES)
        return true;
    builder->committed_bytes = tally->bytes;
    return commit(builder, error) &&
           (!plan->carry_on || plan->carry_on(plan->context, tally->bytes, error));
}

/* Joins an entry with those gathered for its key so far, in whichever buffer is free. */
static struct entry gather(struct builder *builder, struct entry gathered, struct entry entry) {
    struct buffer *spare = &builder->bytes[gathered.bytes.data == builder->bytes[0].data];
    if (gathered.key.data)
        return entry_combine(gathered, entry, spare);
    spare->size = 0;
    buffer_append_slice(spare, entry.bytes);
    memcpy(builder->key.room, entry.key.data, entry.key.size);
    return (struct entry){{builder->key.room, entry.key.size}, buffer_slice(spare)};
}

/* Replaces *changed with the first change to a later key. */
static bool gather_changes(struct builder *builder, struct entry *changed, struct entry *gathered,
                           struct error *error) {
    *gathered = (struct entry){};
    do {
        *gathered = gather(builder, *gathered, *changed);
        if (!sorter_next(builder->sorter, changed, error))
            return false;
    } while (slice_equal(changed->key, gathered->key));
    return true;
}

static bool merge(struct builder *builder, const struct build_plan *plan, struct error *error) {
    const struct entry_source *source = &plan->base;
    struct entry base = {};
    struct entry changed;
    if (!sorter_next(builder->sorter, &changed, error) ||
        (source->next && !source->next(source->context, &base, error)))
        return false;
    while (base.key.data || changed.key.data) {
        int order = !base.key.data      ? 1
                    : !changed.key.data ? -1
                                        : slice_compare(base.key, changed.key);
        struct entry entry = base;
        thread_give_way();
        if (order >= 0 && !gather_changes(builder, &changed, &entry, error))
            return false;
        if (order == 0)
            entry = gather(builder, entry, base);
        if (!write_entry(builder, plan, entry, error) ||
            (order <= 0 && !source->next(source->context, &base, error)))
            return false;
    }
    return true;
}

bool builder_finish(struct builder *builder, const struct build_plan *plan, struct error *error) {
    plan->manifest->tally = (struct tally){};
    int64_t most_bytes = plan->base.bytes + builder_bytes(builder);
    builder->tree = tree_open(builder->draft_folder, TREE_DRAFT, most_bytes, error);
    if (!builder->tree || !merge(builder, plan, error))
        return false;
    /* The runs go first, so that their pages are not written out along with the file's. */
    sorter_free(builder->sorter);
    builder->sorter = nullptr;
    if (!append(builder, manifest_encode(plan->manifest, &builder->bytes[0]), error) ||
        !commit(builder, error) || !tree_sync(builder->tree, error))
        return false;
    tree_close(builder->tree);
    builder->tree = nullptr;
    return generation_promote_draft(builder->table_folder, error);
}
