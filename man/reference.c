/* Usage: reference FILE
 *
 * Prints a page with its marked parts written afresh from the server's own declarations. A part
 * runs from a line in `parts` to the next end mark. */
#include "base/files.h"
#include "base/memory.h"
#include "config/schema.h"
#include "http/prometheus.h"

#include <stdio.h>
#include <stdlib.h>

/* scdoc has bold where Markdown has code. */
static void print_scdoc(const char *text) {
    for (; *text; text++)
        if (*text == '`')
            putchar('*');
        else
            printf(strchr("*_\\", *text) ? "\\%c" : "%c", *text);
}

static char *default_of(const struct setting_rule *rule) {
    if (rule->preset)
        return text_of("`%s`", rule->preset);
    return text_of("%s", rule->required ? "required" : rule->absent ? rule->absent : "none");
}

static void settings_in_markdown() {
    for (const struct section_rule *section = section_rules; section->name; section++) {
        printf("\n## [%s%s]\n\n%s\n", section->name, section->named ? " NAME" : "", section->help);
        if (section->settings)
            puts("\n| setting | default | meaning |\n|---|---|---|");
        for (const struct setting_rule *rule = section->settings; rule && rule->name; rule++) {
            char *preset = default_of(rule);
            printf("| `%s` | %s | %s |\n", rule->name, preset, rule->help);
            free(preset);
        }
    }
}

static void settings_in_scdoc() {
    for (const struct section_rule *section = section_rules; section->name; section++) {
        printf("\n## [%s%s]\n\n", section->name, section->named ? " NAME" : "");
        print_scdoc(section->help);
        putchar('\n');
        for (const struct setting_rule *rule = section->settings; rule && rule->name; rule++) {
            char *preset = default_of(rule);
            char *item = text_of("\n`%s` (%s%s)\n\t%s\n", rule->name,
                                 rule->required ? "" : "default: ", preset, rule->help);
            print_scdoc(item);
            free(item);
            free(preset);
        }
    }
}

static void metrics_in_markdown() {
    puts("\n| metric | type | labels | meaning |\n|---|---|---|---|");
    for (const struct metric_family *family = metric_families; family->name; family++)
        printf("| `%s` | %s | %s | %s |\n", family->name, family->type, family->labels,
               family->help);
}

static const struct part {
    const char *mark;
    const char *end;
    void (*print)();
} parts[] = {
    {"<!-- settings, from server/config/schema.c -->", "<!-- end -->", settings_in_markdown},
    {"<!-- metrics, from server/base/metrics.h -->", "<!-- end -->", metrics_in_markdown},
    {"; settings", "; end", settings_in_scdoc},
};

static void print_page(char *rest) {
    const struct part *open = nullptr;
    for (char *line; rest && *rest && (line = strsep(&rest, "\n"));) {
        if (open && strcmp(line, open->end) != 0)
            continue;
        printf(open ? "\n%s\n" : "%s\n", line);
        open = nullptr;
        for (size_t i = 0; i < COUNT_OF(parts); i++)
            if (strcmp(line, parts[i].mark) == 0)
                open = &parts[i];
        if (open)
            open->print();
    }
}

int main(int argc, char **argv) {
    struct buffer page = {};
    struct error error = {.text = "usage: reference FILE"};
    bool read = argc == 2 && file_read(argv[1], MIB, &page, &error);
    buffer_append_byte(&page, '\0');
    if (read)
        print_page(page.data);
    else
        fprintf(stderr, "%s\n", error.text);
    buffer_free(&page);
    return read ? EXIT_SUCCESS : EXIT_FAILURE;
}
