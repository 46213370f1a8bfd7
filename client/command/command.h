/* The subcommands of ktable. To add one, define NAME_command and give it a line in COMMANDS; the
 * parser and the help follow from that. */
#pragma once

#include "base/bytes.h"
#include "proto/message.h"

#include <stdio.h>

#define COMMANDS(X) \
    X(get)          \
    X(scan)         \
    X(explain)      \
    X(status)       \
    X(wait)         \
    X(snapshot)     \
    X(pause)        \
    X(resume)       \
    X(seek)         \
    X(skip)         \
    X(rebuild)

/* X(ID, letter or 0, long name, argument or null, help) */
/* clang-format off */
#define OPTIONS(X) \
    X(HEX, 'x', "hex", nullptr, "Keys are given, and shown, in hexadecimal.") \
    X(FRESH, 0, "fresh", nullptr, "First wait for all that the topic holds now.") \
    X(STALE, 0, "stale", nullptr, "Accept a table that has not been confirmed lately.") \
    X(META, 0, "meta", nullptr, "Add each row's partition, offset and timestamp.") \
    X(LIMIT, 'n', "limit", "COUNT", "Stop after this many rows.") \
    X(HEADER, 'H', "header", "NAME=VALUE", "A header of the message. It may be repeated.") \
    X(TOPIC, 0, "topic", "TOPIC", "The message's topic; by default the stream's first.") \
    X(TIMESTAMP, 0, "timestamp", "MILLIS", "The message's timestamp; by default now.") \
    X(KEEP, 0, "keep", "COUNT", "Then remove all but this many of the table's snapshots\nfrom the folder.") \
    X(JSON, 'j', "json", nullptr, "Print JSON of one fixed shape, for scripts.") \
    X(SOCKET, 's', "socket", "PATH", "The server's socket; by default $KTABLE_SOCKET, or else\n" KTABLE_DEFAULT_SOCKET ".") \
    X(TIMEOUT, 't', "timeout", "DURATION", "Give up after this long, as in 500ms, 30 or 2m; 0 is never.") \
    X(HELP, 'h', "help", nullptr, "Print this help.") \
    X(VERSION, 'V', "version", nullptr, "Print the version.")
/* clang-format on */

#define OPTION_CONSTANT(id, ...) OPTION_##id,
enum option_id { OPTIONS(OPTION_CONSTANT) OPTION_COUNT };

#define TAKES(id) (1U << OPTION_##id)
#define COMMON_OPTIONS (TAKES(SOCKET) | TAKES(TIMEOUT) | TAKES(HELP) | TAKES(VERSION))

struct option_spec {
    char letter;
    const char *name, *argument, *help;
};

extern const struct option_spec option_specs[OPTION_COUNT];

/* As grep's. */
enum exit_status { EXIT_YES, EXIT_NO, EXIT_TROUBLE };

struct given_option {
    enum option_id id;
    const char *text; /* empty for one that takes no argument */
};

struct invocation {
    struct ktable *client;
    int64_t timeout_ms; /* 0 is never */
    char **arguments;   /* after the subcommand's name; a null ends them */
    size_t argument_count;
    bool literal;                 /* -- was given, so - is a key like any other */
    struct given_option *options; /* in the order given */
    size_t option_count;
};

constexpr size_t ANY_NUMBER = SIZE_MAX;
constexpr int CONTROL_TIMEOUT_MS = 60000;

struct command {
    const char *name;
    const char *arguments, *summary, *details, *examples; /* for the help */
    size_t fewest, most;                                  /* arguments */
    unsigned options;                                     /* beyond COMMON_OPTIONS */
    int64_t timeout_ms;                                   /* without --timeout */
    enum exit_status (*run)(const struct invocation *invocation);
};

#define DECLARE_COMMAND(name) extern const struct command name##_command;
COMMANDS(DECLARE_COMMAND)

/* A null ends them. */
extern const struct command *const commands[];

/* Of one command, or of all if it is null. */
void print_help(FILE *out, const struct command *command);

/* The option's last argument; null if it was not given. */
const char *option_text(const struct invocation *invocation, enum option_id id);

/* Appends the key's bytes, which are in hexadecimal with --hex. False if they are not. */
bool parse_key(const struct invocation *invocation, struct slice text, struct buffer *key);
#define NOT_HEX "is not an even number of hexadecimal digits"

/* The params of a request that the library has no call for. Write their array to the packer. */
struct params {
    struct buffer bytes;
    msgpack_packer packer;
};

void params_begin(struct params *params);

/* Sends and frees them. On failure it has complained. */
bool params_send(struct params *params, const struct invocation *invocation, const char *method,
                 struct wire_reader *result);
