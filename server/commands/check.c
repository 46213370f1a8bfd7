#include "commands/command.h"

#include <stdio.h>

/* Loading the file was the check. */
static bool check(const struct invocation *invocation, struct error *error) {
    const struct config *config = invocation->config;
    printf("%s is valid: %zu table%s, %zu stream%s\n", invocation_option(invocation, "config"),
           config->table_count, config->table_count == 1 ? "" : "s", config->stream_count,
           config->stream_count == 1 ? "" : "s");
    return true;
}

const struct command command_check = {
    .name = "check",
    .summary = "Look for mistakes in the configuration, without starting.",
    .run = check,
};
