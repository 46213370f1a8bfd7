#include "client/command/command.h"

enum { HELP_COLUMN = 28 };

/* Each line of the text starts at the column. The first follows what is `used` of its line. */
static void print_indented(FILE *out, int used, int column, const char *text) {
    for (; *text; used = 0) {
        int length = (int)strcspn(text, "\n");
        fprintf(out, "%*s%.*s\n", column - used, "", length, text);
        text += length + (text[length] == '\n');
    }
}

static void print_options(FILE *out, unsigned taken) {
    fputs("\nOptions:\n", out);
    for (unsigned id = 0; id < OPTION_COUNT; id++) {
        const struct option_spec *spec = &option_specs[id];
        if (!(taken >> id & 1))
            continue;
        int used = spec->letter ? fprintf(out, "  -%c, ", spec->letter) : fprintf(out, "      ");
        used += fprintf(out, "--%s %s", spec->name, spec->argument ? spec->argument : "");
        print_indented(out, used, HELP_COLUMN, spec->help);
    }
}

static void print_overview(FILE *out) {
    fputs("Usage: ktable [OPTION]... COMMAND [ARGUMENT]...\n\n"
          "Look up rows in a running ktabled, watch it, and control its streams.\n\n"
          "Commands:\n",
          out);
    for (const struct command *const *each = commands; *each; each++)
        fprintf(out, "  %-9s %s\n", (*each)->name, (*each)->summary);
    print_options(out, COMMON_OPTIONS);
    fputs("\nExamples:\n", out);
    for (const struct command *const *each = commands; *each; each++)
        fprintf(out, "  %.*s\n", (int)strcspn((*each)->examples, "\n"), (*each)->examples);
    fputs("\nThe exit status is 0 for found or done, 1 for not found or not yet, 2 for an error.\n"
          "`ktable COMMAND --help` says more.\n",
          out);
}

void print_help(FILE *out, const struct command *command) {
    if (!command) {
        print_overview(out);
        return;
    }
    fprintf(out, "Usage: ktable %s [OPTION]...%s%s\n\n%s\n\n%s", command->name,
            *command->arguments ? " " : "", command->arguments, command->summary, command->details);
    print_options(out, command->options | (COMMON_OPTIONS & ~TAKES(VERSION)));
    fputs("\nExamples:\n", out);
    print_indented(out, 0, 2, command->examples);
}
