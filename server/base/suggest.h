/* Finds the valid name nearest to a mistyped one. Start with {.typed = ...} and offer each. */
#pragma once

#include "base/bytes.h"

struct suggestion {
    struct slice typed;
    const char *nearest; /* one of those offered, or null while none is near enough to help */
    size_t distance;
};

void suggestion_offer(struct suggestion *suggestion, const char *name);
