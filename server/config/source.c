#include "config/source.h"

#include "base/memory.h"

#include <ctype.h>
#include <stdlib.h>

void *source_keep(struct source *source, void *block) {
    buffer_append(&source->blocks, &block, sizeof block);
    return block;
}

char *source_copy(struct source *source, struct slice text) {
    return source_keep(source, text_of("%.*s", (int)text.size, text.data));
}

void source_free(struct source *source) {
    void **blocks = (void **)source->blocks.data;
    for (size_t i = 0; i < source->blocks.size / sizeof(void *); i++)
        free(blocks[i]);
    buffer_free(&source->blocks);
    buffer_free(&source->expansions);
}

void settings_add(struct settings *settings, struct setting setting) {
    bool full = (settings->count & (settings->count - 1)) == 0; /* room doubles */
    if (full)
        settings->items = reallocate(settings->items, 2 * settings->count, sizeof setting);
    settings->items[settings->count++] = setting;
}

static bool in_word(char byte) {
    return isalnum((unsigned char)byte) || byte & 0x80;
}

static size_t word_length(const char *text) {
    size_t length = 0;
    while (in_word(text[length]))
        length++;
    return length;
}

/* A long word counts even as part of another, since a message may have cut it short. */
static bool has_word(const char *text, struct slice word) {
    enum { LONG_WORD = 6 };
    for (const char *at = text; *at; at++) {
        if (strncasecmp(at, word.data, word.size) != 0)
            continue;
        bool whole = (at == text || !in_word(at[-1])) && !in_word(at[word.size]);
        if (whole || word.size >= LONG_WORD)
            return true;
    }
    return false;
}

static bool is_hidden(const struct source *source, int line, struct slice word) {
    const struct expansion *all = (const struct expansion *)source->expansions.data;
    for (size_t i = 0; i < source->expansions.size / sizeof *all; i++)
        if (all[i].line == line)
            return has_word(all[i].expanded, word) && !has_word(all[i].written, word);
    return false;
}

/* Word by word, because a parser's message may quote any piece of what it was given. */
void source_mask(const struct source *source, const struct setting *setting, struct error *error) {
    struct buffer masked = {0};
    for (const char *at = error->text; *at;) {
        size_t length = word_length(at);
        struct slice piece = {at, length ? length : 1};
        buffer_append_slice(
            &masked, length && is_hidden(source, setting->line, piece) ? SLICE("***") : piece);
        at += piece.size;
    }
    error_set(error, error->code, "%.*s", (int)masked.size, buffer_slice(&masked).data);
    buffer_free(&masked);
}

bool source_blame(const struct source *source, const struct setting *setting, struct error *error) {
    source_mask(source, setting, error);
    if (setting->name)
        error_prefix(error, "%s", setting->name);
    return fail_within(error, "%s:%d", source->path, setting->line);
}
