/* Every section and setting, declared once. The loader, its suggestions, the reference in
 * docs/configuration.md and the man page all come from here. */
#pragma once

#include "config/values.h"

#define KAFKA_PREFIX "kafka."

struct setting_rule {
    const char *name;
    value_reader *read; /* null where the pipeline reads it */
    size_t field;       /* the offset in the section's options */
    const char *preset; /* read in its place when the setting is absent */
    bool required;
    bool repeats;
    const char *absent; /* for the reference: what holds with no preset, if not "none" */
    const char *help;   /* with `code` marked as in Markdown */
};

enum section_kind {
    SECTION_SERVER,
    SECTION_KAFKA,
    SECTION_REGISTRY,
    SECTION_SECRETS,
    SECTION_TABLE,
    SECTION_STREAM
};

struct section_rule {
    enum section_kind kind;
    const char *name;
    bool named;                          /* as in [table NAME]; it then takes kafka.* settings */
    const struct setting_rule *settings; /* ended by a zeroed one; null if names are the user's */
    const char *help;
};

/* By kind, and ended by a zeroed one. */
extern const struct section_rule section_rules[];

/* The rule for the heading [KIND NAME], whose name may be empty. Null, with the nearest kind, if
 * there is none or the name does not suit it. */
const struct section_rule *section_rule_find(struct slice kind, struct slice name,
                                             struct error *error);

/* Null, with the nearest name or the section that it belongs in, if there is none. */
const struct setting_rule *setting_rule_find(const struct section_rule *section, const char *name,
                                             struct error *error);

/* Whether the pipeline reads it. */
bool setting_is_expression(const struct section_rule *section, const char *name);

/* A secret is the whole of one line: no comment or quotes are taken off it. */
bool setting_is_secret(const struct section_rule *section, const char *name);
