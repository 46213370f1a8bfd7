/* The file that a command is to read, where "-" is standard input. */
#pragma once

#include "base/error.h"

struct input {
    const char *name; /* for errors */
    int file;
};

/* The operand must outlive the input. */
bool input_open(struct input *input, const char *operand, struct error *error);
void input_close(struct input *input);
