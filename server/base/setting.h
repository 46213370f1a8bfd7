/* A line of the configuration, for the parts that interpret their own settings. The configuration
 * owns the text, and outlives everything built from it.
 *
 * What a ${...} stood for may be a secret, so `text` is for reading and never for showing. */
#pragma once

#include "base/bytes.h"
#include "base/error.h"

struct setting {
    const char *name;
    const char *text;
    int line;

    /* Both are null unless something was filled in. */
    const char *written;
    const struct slice *origins; /* for each byte of `text`, the part of `written` that gave it */
};

/* The text as the file has it. */
const char *setting_written(const struct setting *setting);

/* Likewise a part of the text, with the whole of any ${...} that it touches. */
struct slice setting_quote(const struct setting *setting, struct slice part);

/* Puts *** for each word of the sentence that a ${...} stood for. */
void setting_mask(const struct setting *setting, struct error *error);

/* In the order written. */
struct settings {
    struct setting *items;
    size_t count;
};

/* To a list that started zeroed. The caller frees `items`. */
void settings_add(struct settings *settings, struct setting setting);

/* The last one of that name, or null. */
const struct setting *settings_find(struct settings settings, const char *name);
