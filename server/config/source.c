#include "config/source.h"

#include "base/memory.h"

#include <stdlib.h>

void *source_keep(struct source *source, void *block) {
    buffer_append(&source->blocks, &block, sizeof block);
    return block;
}

char *source_copy(struct source *source, struct slice text) {
    return source_keep(source, text_of("%.*s", SLICE_ARGS(text)));
}

void source_free(struct source *source) {
    void **blocks = (void **)source->blocks.data;
    for (size_t i = 0; i < source->blocks.size / sizeof(void *); i++)
        free(blocks[i]);
    buffer_free(&source->blocks);
}

bool source_blame(const struct source *source, const struct setting *setting, struct error *error) {
    setting_mask(setting, error);
    if (setting->name)
        error_prefix(error, "%s", setting->name);
    return fail_within(error, "%s:%d", source->path, setting->line);
}
