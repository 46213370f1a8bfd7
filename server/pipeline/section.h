/* What the sections of streams and tables have in common. */
#pragma once

#include "pipeline/names.h"

/* Reads key_format and value_format. */
bool section_read_formats(struct settings section, struct names *names,
                          const struct setting **fault, struct error *error);

/* Adds `a, "b c", d-e` to a set. Repeating a name is an error. */
bool parse_labels(struct lexer *lexer, struct name_set *labels);
