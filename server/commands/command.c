#include "commands/command.h"

#include "base/memory.h"
#include "base/suggest.h"
#include "commands/help.h"

#include <getopt.h>
#include <openssl/crypto.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

enum { EXIT_MISTAKE = 2 };

/* getopt gives a command's own options as this plus their index. */
enum { OWN_OPTION = 256 };

#define COMMAND_ADDRESS(name) &command_##name,
const struct command *const commands[] = {COMMANDS(COMMAND_ADDRESS) nullptr};

const char *invocation_option(const struct invocation *invocation, const char *name) {
    const struct setting *option = settings_find(invocation->options, name);
    return option ? option->text : nullptr;
}

static const struct command *find_command(const char *name, struct error *error) {
    struct suggestion suggestion = {.typed = slice_of(name)};
    for (const struct command *const *command = commands; *command; command++) {
        if (strcmp((*command)->name, name) == 0)
            return *command;
        suggestion_offer(&suggestion, (*command)->name);
    }
    if (*name == '-')
        error_set(error, ERROR_INVALID, "a command comes first, as in `ktabled run -c FILE`");
    else if (suggestion.nearest)
        error_set(error, ERROR_INVALID, "unknown command %s; did you mean %s?", name,
                  suggestion.nearest);
    else
        error_set(error, ERROR_INVALID, "unknown command %s; `ktabled --help` lists them", name);
    return nullptr;
}

static struct option *getopt_table(const struct command *command) {
    int count = 0;
    while (command->options && command->options[count].name)
        count++;
    struct option *table = allocate((size_t)count + 3, sizeof *table);
    for (int i = 0; i < count; i++)
        table[i] = (struct option){command->options[i].name,
                                   command->options[i].value ? required_argument : no_argument,
                                   nullptr, OWN_OPTION + i};
    table[count] = (struct option){"config", required_argument, nullptr, 'c'};
    table[count + 1] = (struct option){"help", no_argument, nullptr, 'h'};
    return table;
}

static void take_alias(const struct command_option *option, int argc, char **argv,
                       struct invocation *invocation) {
    if (!option->value || !strstr(option->value, " as ") || optind + 1 >= argc ||
        strcasecmp(argv[optind], "as") != 0)
        return;
    settings_add(&invocation->options, (struct setting){.name = "as", .text = argv[optind + 1]});
    optind += 2;
}

static bool read_options(const struct command *command, int argc, char **argv,
                         struct invocation *invocation, struct error *error) {
    struct option *table = getopt_table(command);
    int found;
    while ((found = getopt_long(argc, argv, ":c:h", table, nullptr)) >= 0 && found != '?' &&
           found != ':') {
        const char *name = found == 'c'   ? "config"
                           : found == 'h' ? "help"
                                          : table[found - OWN_OPTION].name;
        settings_add(&invocation->options,
                     (struct setting){.name = name, .text = optarg ? optarg : ""});
        if (found >= OWN_OPTION)
            take_alias(&command->options[found - OWN_OPTION], argc, argv, invocation);
    }
    free(table);
    if (found == ':')
        return fail(error, ERROR_INVALID, "%s needs a value", argv[optind - 1]);
    if (found == '?' && optopt && optopt < OWN_OPTION)
        return fail(error, ERROR_INVALID, "unknown option -%c", optopt);
    if (found == '?')
        return fail(error, ERROR_INVALID, "unknown option %s", argv[optind - 1]);
    invocation->operands = argv + optind;
    invocation->operand_count = (size_t)(argc - optind);
    return true;
}

static bool check_arguments(const struct command *command, const struct invocation *invocation,
                            struct error *error) {
    if (!invocation_option(invocation, "config") && !command->config_optional)
        return fail(error, ERROR_INVALID, "name the configuration file with -c FILE");
    for (size_t i = 0; i < command->required_options; i++) {
        const struct command_option *option = &command->options[i];
        if (!invocation_option(invocation, option->name))
            return fail(error, ERROR_INVALID, "--%s is missing. %s", option->name, option->help);
    }
    if (invocation->operand_count < command->min_operands)
        return fail(error, ERROR_INVALID, "expected %s", command->operands);
    if (invocation->operand_count > command->max_operands)
        return fail(error, ERROR_INVALID, "unexpected argument %s",
                    invocation->operands[command->max_operands]);
    return true;
}

static int report(const struct error *error, int status) {
    fprintf(stderr, "ktabled: %s\n", error->text);
    return status;
}

static int report_with_usage(const struct command *command, const struct error *error) {
    struct buffer synopsis = {};
    command_synopsis(command, &synopsis);
    fprintf(stderr, "ktabled: %s\nUsage: %s\n", error->text, synopsis.data);
    buffer_free(&synopsis);
    return EXIT_MISTAKE;
}

static int invoke(const struct command *command, int argc, char **argv,
                  struct invocation *invocation) {
    struct error error;
    if (!read_options(command, argc, argv, invocation, &error))
        return report_with_usage(command, &error);
    if (invocation_option(invocation, "help")) {
        print_help(command);
        return EXIT_SUCCESS;
    }
    if (!check_arguments(command, invocation, &error))
        return report_with_usage(command, &error);

    const char *path = invocation_option(invocation, "config");
    struct config *config = path ? config_load(path, command->scope, &error) : nullptr;
    if (path && !config)
        return report(&error, EXIT_MISTAKE);
    invocation->config = config;
    if (config)
        log_configure(config->server.log_level, config->server.log_format);
    int status = EXIT_SUCCESS;
    if (!command->run(invocation, &error))
        status = report(&error, error.code == ERROR_USAGE ? EXIT_MISTAKE : EXIT_FAILURE);
    config_free(config);
    return status;
}

static int dispatch(int argc, char **argv) {
    const char *word = argc > 1 ? argv[1] : "-";
    if (!strcmp(word, "--help") || !strcmp(word, "-h") || !strcmp(word, "help")) {
        print_help(argc > 2 ? find_command(argv[2], &(struct error){}) : nullptr);
        return EXIT_SUCCESS;
    }
    if (!strcmp(word, "--version") || !strcmp(word, "-V")) {
        print_version();
        return EXIT_SUCCESS;
    }
    struct error error;
    const struct command *command = find_command(word, &error);
    if (!command)
        return report(&error, EXIT_MISTAKE);
    struct invocation invocation = {};
    int status = invoke(command, argc - 1, argv + 1, &invocation);
    free(invocation.options.items);
    return status;
}

int command_main(int argc, char **argv) {
    signal(SIGXFSZ, SIG_IGN); /* so that a write past the limit fails, and can say so */
    /* A Kafka client that was left behind may still be using OpenSSL at the exit. */
    OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, nullptr);
    int status = dispatch(argc, argv);
    if (status == EXIT_SUCCESS && (fflush(stdout) != 0 || ferror(stdout))) {
        perror("ktabled: cannot write the output");
        return EXIT_FAILURE;
    }
    return status;
}
