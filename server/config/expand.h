/* ${NAME} is a variable of the environment, ${file:PATH} a file without its last line ending, and
 * $${ a plain ${. What is filled in is not expanded again. */
#pragma once

#include "config/source.h"

/* Replaces the setting's text, and notes what was written. The caller adds the blame. */
bool setting_expand(struct source *source, struct setting *setting, struct error *error);
