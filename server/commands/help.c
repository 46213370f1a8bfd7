#include "commands/help.h"

#include "base/memory.h"
#include "format/json_reader.h"
#include "kafka/settings.h"
#include "store/tree.h"

#include <event2/event.h>
#include <msgpack.h>
#include <openssl/crypto.h>
#include <stdio.h>
#include <stdlib.h>

static char *spell_option(const struct command_option *option) {
    return option->value ? text_of("--%s %s", option->name, option->value)
                         : text_of("--%s", option->name);
}

void command_synopsis(const struct command *command, struct buffer *line) {
    buffer_printf(line, "ktabled %s %s", command->name,
                  command->config_optional ? "[-c FILE]" : "-c FILE");
    for (const struct command_option *option = command->options; option && option->name; option++) {
        char *spelled = spell_option(option);
        bool required = option < command->options + command->required_options;
        buffer_printf(line, required ? " %s" : " [%s]", spelled);
        free(spelled);
    }
    if (command->operands)
        buffer_printf(line, " %s", command->operands);
}

static void print_overview() {
    puts("Usage: ktabled COMMAND -c FILE [ARGUMENT...]\n\n"
         "Keeps Kafka topics as local tables, runs messages past them, and answers lookups.\n");
    for (const struct command *const *command = commands; *command; command++)
        printf("  %-9s %s\n", (*command)->name, (*command)->summary);
    puts("\n`ktabled COMMAND --help` says more, and `ktabled --version` names the libraries.\n"
         "`man 5 ktabled.ini` describes the file.");
}

void print_help(const struct command *command) {
    if (!command) {
        print_overview();
        return;
    }
    struct buffer synopsis = {};
    command_synopsis(command, &synopsis);
    printf("Usage: %s\n\n%s\n\n  %-24s  %s\n", synopsis.data, command->summary, "-c, --config FILE",
           "The configuration file.");
    buffer_free(&synopsis);
    for (const struct command_option *option = command->options; option && option->name; option++) {
        char *spelled = spell_option(option);
        printf("  %-24s  %s\n", spelled, option->help);
        free(spelled);
    }
}

void print_version() {
    int yajl = json_library_version();
    printf("ktabled %s\n", KTABLED_VERSION);
    printf("librdkafka %s\n", kafka_library_version());
    printf("%s\n", tree_library_version());
    printf("msgpack-c %s\n", msgpack_version());
    printf("yajl %d.%d.%d\n", yajl / 10000, yajl / 100 % 100, yajl % 100);
    printf("OpenSSL %s\n", OpenSSL_version(OPENSSL_VERSION_STRING));
    printf("libevent %s\n", event_get_version());
}
