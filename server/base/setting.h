/* A line of the configuration, for the parts that interpret their own settings. The configuration
 * owns the text, and outlives everything built from it. */
#pragma once

#include <stddef.h>

struct setting {
    const char *name;
    const char *text; /* null when the setting is absent */
    int line;
};

/* In the order written. */
struct settings {
    struct setting *items;
    size_t count;
};
