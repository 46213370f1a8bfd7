#include "base/duration.h"
#include "base/memory.h"
#include "base/suggest.h"
#include "client/command/output.h"

#include <getopt.h>
#include <unistd.h>

enum { FIRST_LONG_OPTION = 256, OUTPUT_BUFFER_BYTES = 64 << 10 };

static enum option_id option_for(int found) {
    enum option_id id = 0;
    while (id < OPTION_COUNT && found != option_specs[id].letter &&
           found != FIRST_LONG_OPTION + (int)id)
        id++;
    return id;
}

static bool parse_options(int count, char **words, struct invocation *invocation) {
    struct option long_options[OPTION_COUNT + 1] = {};
    char letters[2 * OPTION_COUNT + 2] = ":", *letter = letters + 1;
    for (int id = 0; id < OPTION_COUNT; id++) {
        const struct option_spec *spec = &option_specs[id];
        long_options[id] = (struct option){spec->name, !!spec->argument, 0, FIRST_LONG_OPTION + id};
        if (spec->letter)
            letter += sprintf(letter, spec->argument ? "%c:" : "%c", spec->letter);
    }

    for (int found; (found = getopt_long(count, words, letters, long_options, nullptr)) != -1;) {
        enum option_id id = option_for(found);
        if (id == OPTION_COUNT) {
            bool by_letter = optopt && optopt < FIRST_LONG_OPTION;
            char dashed[] = {'-', (char)optopt, '\0'};
            complain(found == ':' ? "%s needs an argument"
                                  : "there is no option %s; put -- before keys that start with -",
                     by_letter ? dashed : words[optind - 1]);
            return false;
        }
        invocation->options = reallocate(invocation->options, invocation->option_count + 1,
                                         sizeof(struct given_option));
        invocation->options[invocation->option_count++] =
            (struct given_option){id, optarg ? optarg : ""};
    }
    return true;
}

static const struct command *find_command(const char *name) {
    struct suggestion suggestion = {.typed = slice_of(name)};
    for (const struct command *const *each = commands; *each; each++) {
        if (strcmp(name, (*each)->name) == 0)
            return *each;
        suggestion_offer(&suggestion, (*each)->name);
    }
    if (suggestion.nearest)
        complain("there is no command %s; did you mean %s?", name, suggestion.nearest);
    else
        complain("there is no command %s; `ktable --help` lists them", name);
    return nullptr;
}

/* A bare number is seconds, as for sleep and timeout. */
static bool parse_timeout(const char *text, int64_t *milliseconds) {
    char *with_unit = text_of(text[strspn(text, "0123456789.")] ? "%s" : "%ss", text);
    struct error error;
    bool parsed = duration_parse(with_unit, milliseconds, &error);
    free(with_unit);
    if (!parsed)
        complain("--timeout: %s", error.text);
    return parsed;
}

static enum exit_status run_command(const struct command *command, struct invocation *invocation) {
    for (size_t i = 0; i < invocation->option_count; i++) {
        enum option_id id = invocation->options[i].id;
        if (!((command->options | COMMON_OPTIONS) >> id & 1))
            return complain("%s has no option --%s", command->name, option_specs[id].name);
    }
    if (invocation->argument_count < command->fewest || invocation->argument_count > command->most)
        return complain("usage: ktable %s [OPTION]... %s", command->name, command->arguments);

    const char *timeout = option_text(invocation, OPTION_TIMEOUT);
    invocation->timeout_ms = command->timeout_ms;
    if (timeout && !parse_timeout(timeout, &invocation->timeout_ms))
        return EXIT_TROUBLE;
    invocation->client = ktable_open(option_text(invocation, OPTION_SOCKET));
    if (!invocation->client)
        return complain("out of memory");
    ktable_set_timeout(invocation->client, invocation->timeout_ms);
    return command->run(invocation);
}

static enum exit_status run(int count, char **words, struct invocation *invocation) {
    unsetenv("POSIXLY_CORRECT"); /* or an option after the table would be looked up as a key */
    if (!parse_options(count, words, invocation))
        return EXIT_TROUBLE;
    invocation->literal = strcmp(words[optind - 1], "--") == 0;
    if (option_text(invocation, OPTION_VERSION)) {
        puts("ktable " KTABLED_VERSION);
        return EXIT_YES;
    }
    bool help = option_text(invocation, OPTION_HELP);
    if (optind < count && strcmp(words[optind], "help") == 0) {
        help = true;
        optind++;
    }
    if (optind >= count) {
        print_help(help ? stdout : stderr, nullptr);
        return help ? EXIT_YES : EXIT_TROUBLE;
    }

    const struct command *command = find_command(words[optind]);
    if (!command)
        return EXIT_TROUBLE;
    if (help) {
        print_help(stdout, command);
        return EXIT_YES;
    }
    invocation->arguments = words + optind + 1;
    invocation->argument_count = (size_t)(count - optind - 1);
    return run_command(command, invocation);
}

int main(int count, char **words) {
    static char output_buffer[OUTPUT_BUFFER_BYTES];
    if (!isatty(STDOUT_FILENO))
        setvbuf(stdout, output_buffer, _IOFBF, sizeof output_buffer);

    struct invocation invocation = {};
    enum exit_status status = run(count, words, &invocation);
    if (fflush(stdout) != 0 || ferror(stdout))
        status = complain("cannot write the output: %m");
    ktable_close(invocation.client);
    free(invocation.options);
    return (int)status;
}
