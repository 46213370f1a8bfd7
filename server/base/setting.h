/* A line of the configuration, for the parts that interpret their own settings. The configuration
 * owns the text, and outlives everything built from it. */
#pragma once

#include <stddef.h>
#include <string.h>

struct setting {
    const char *name;
    const char *text;
    int line;
};

/* In the order written. */
struct settings {
    struct setting *items;
    size_t count;
};

/* The last one of that name, or null. */
static inline const struct setting *settings_find(struct settings settings, const char *name) {
    for (size_t i = settings.count; i-- > 0;)
        if (strcmp(settings.items[i].name, name) == 0)
            return &settings.items[i];
    return NULL;
}
