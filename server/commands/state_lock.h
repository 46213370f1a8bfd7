/* The right to use a state folder, which one process has at a time. */
#pragma once

#include "base/error.h"

/* Makes the folder if it is missing, leaves it with mode 0700, and locks it. Gives a descriptor
 * that holds the lock until it is closed or the process ends; or -1, with ERROR_UNAVAILABLE and the
 * holder's process id if the folder is in use. */
int state_lock(const char *state_dir, struct error *error);
