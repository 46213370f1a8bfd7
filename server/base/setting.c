#include "base/setting.h"

#include "base/memory.h"

#include <ctype.h>
#include <strings.h>

const char *setting_written(const struct setting *setting) {
    return setting->written ? setting->written : setting->text;
}

struct slice setting_quote(const struct setting *setting, struct slice part) {
    if (!setting->written || !part.size)
        return part;
    const struct slice *first = &setting->origins[part.data - setting->text];
    const struct slice *last = first + part.size - 1;
    return (struct slice){first->data, (size_t)(last->data - first->data) + last->size};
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

/* Word by word, because a library's message may quote any piece of what it was given. */
void setting_mask(const struct setting *setting, struct error *error) {
    if (!setting->written)
        return;
    struct buffer masked = {};
    for (const char *at = error->text; *at;) {
        size_t length = word_length(at);
        struct slice piece = {at, length ? length : 1};
        bool hidden =
            length && has_word(setting->text, piece) && !has_word(setting->written, piece);
        buffer_append_slice(&masked, hidden ? SLICE("***") : piece);
        at += piece.size;
    }
    error_set(error, error->code, "%.*s", SLICE_ARGS(buffer_slice(&masked)));
    buffer_free(&masked);
}

void settings_add(struct settings *settings, struct setting setting) {
    bool full = (settings->count & (settings->count - 1)) == 0; /* the room is a power of two */
    if (full)
        settings->items = reallocate(settings->items, 2 * settings->count, sizeof setting);
    settings->items[settings->count++] = setting;
}

const struct setting *settings_find(struct settings settings, const char *name) {
    for (size_t i = settings.count; i-- > 0;)
        if (strcmp(settings.items[i].name, name) == 0)
            return &settings.items[i];
    return nullptr;
}
