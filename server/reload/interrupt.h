/* Lets a command that is told to end first abort its transaction and remove its files. */
#pragma once

#include "base/error.h"

#include <stdatomic.h>

/* From now on the first SIGINT, SIGTERM or SIGHUP only sets the flag. */
void interrupt_catch();

const atomic_bool *interrupt_flag();

/* False, with an error, once the flag is set. */
bool uninterrupted(struct error *error);
