/* `select`: the columns of the JSON object that a stream writes. */
#pragma once

#include "pipeline/inputs.h"

/* Starts zeroed. */
struct selection {
    struct column *columns;
    size_t count;
    struct name_set names;    /* of the columns */
    struct name_set left_out; /* of `*`: what is excepted, and what a column replaces */
};

bool selection_parse(struct selection *selection, struct lexer *lexer, struct names *names);
void selection_free(struct selection *selection);

/* Replaces what the buffer holds. */
bool selection_write(const struct selection *selection, struct inputs *inputs, struct buffer *json);
