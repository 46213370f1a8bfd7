/* The inside of a pipeline, for the files of this folder. */
#pragma once

#include "pipeline/selection.h"

enum step_kind { STEP_KEEP_IF, STEP_DROP_IF, STEP_JOIN };

/* A compiled setting. */
struct step {
    const struct setting *source; /* only while compiling */
    const char *text;             /* as the file has it */
    const char *name;             /* as in "keep_if line 12"; null if the setting is absent */
    const struct expr *expr;
    enum step_kind kind;
    size_t join;
};

struct pipeline {
    struct names names;
    struct step *steps;
    size_t step_count;

    struct step key;
    struct step timestamp;
    struct step select;
    struct selection selection;
    struct name_set forwarded_headers;
    bool forwards_all_headers;
};
