#include "base/log.h"
#include "commands/command.h"
#include "commands/connect.h"

#include <stdio.h>

/* Loading the file was the check. */
static bool check(const struct invocation *invocation, struct error *error) {
    const struct config *config = invocation->config;
    printf("%s is valid: %zu table%s, %zu stream%s\n", invocation_option(invocation, "config"),
           config->table_count, config->table_count == 1 ? "" : "s", config->stream_count,
           config->stream_count == 1 ? "" : "s");
    /* The report says all that librdkafka would. */
    log_configure(LEVEL_ERROR, LOG_AS_TEXT);
    return !invocation_option(invocation, "connect") || connect_and_report(config, error);
}

static const struct command_option options[] = {
    {"connect", nullptr, "Also try the brokers, credentials, topics and permissions."},
    {},
};

const struct command command_check = {
    .name = "check",
    .summary = "Look for mistakes in the configuration, without starting.",
    .options = options,
    .run = check,
};
