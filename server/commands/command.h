/* A command of ktabled. Each is declared beside its code, and named once in COMMANDS. From that
 * come its option parsing, its help, and the loading of the file given with -c. */
#pragma once

#include "config/config.h"

/* X(name) stands for `const struct command command_name`. Help lists them in this order. */
#define COMMANDS(X) \
    X(run)          \
    X(check)        \
    X(try)          \
    X(verify)       \
    X(sync)         \
    X(prune)        \
    X(restore)

struct command_option {
    const char *name; /* without its dashes */
    /* As help shows it, such as "FILE"; null if it takes none. If it has the form "A as B", the
     * words `as NAME` may follow the value, and come as an option named "as". */
    const char *value;
    const char *help;
};

/* All of it stays valid until the command returns. */
struct invocation {
    const struct config *config; /* null only where config_optional allows */
    struct settings options;     /* as given, in order; one that takes no value has the text "" */
    char *const *operands;
    size_t operand_count;
};

/* The option's last value, or null if it was not given. */
const char *invocation_option(const struct invocation *invocation, const char *name);

struct command {
    const char *name;
    const char *summary;
    const char *operands; /* as help shows them, such as "TABLE [FILE]"; or null */
    size_t min_operands;
    size_t max_operands;
    const struct command_option *options; /* null, or ended by a zeroed one */
    size_t required_options;              /* the first so many; each takes a value */
    enum config_scope scope;
    bool config_optional;
    /* On false the error is printed, and the process exits with 1, or with 2 for ERROR_USAGE. */
    bool (*run)(const struct invocation *invocation, struct error *error);
};

#define COMMAND_DECLARATION(name) extern const struct command command_##name;
COMMANDS(COMMAND_DECLARATION)

/* Ended by null. */
extern const struct command *const commands[];

/* Runs the command line. Gives the exit status: 0, 1 for a failure, or 2 for a mistake in the
 * command line or the configuration. */
int command_main(int argc, char **argv);
