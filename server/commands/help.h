/* What --help and --version print, on standard output. */
#pragma once

#include "commands/command.h"

/* As in "ktabled try -c FILE [--table NAME=FILE] [STREAM]". */
void command_synopsis(const struct command *command, struct buffer *line);

/* Of one command, or of all if that is null. */
void print_help(const struct command *command);

void print_version();
