/* The file's syntax: text becomes sections of settings, and nothing is interpreted yet. */
#pragma once

#include "config/schema.h"
#include "config/source.h"

struct section {
    const struct section_rule *rule;
    const char *name;         /* of a table or a stream; else null */
    struct setting heading;   /* named as in "[table blacklist]", for blame */
    struct settings settings; /* without comments, and with continued lines joined */
};

struct sections {
    struct section *items;
    size_t count;
};

/* The source owns the result. Sets inih's global options, so one thread at a time may call. */
bool sections_read(struct source *source, struct slice text, struct sections *sections,
                   struct error *error);
