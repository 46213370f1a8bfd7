#include "config/config.h"

#include "base/files.h"
#include "base/memory.h"
#include "base/utf8.h"
#include "config/conflicts.h"
#include "config/expand.h"
#include "config/sections.h"
#include "kafka/settings.h"
#include "pipeline/compile.h"
#include "registry/registry.h"

#include <stdlib.h>

struct loader {
    struct config config; /* first, so that config_free finds the rest */
    enum config_scope scope;
    struct source source;
    struct sections sections;
    struct settings kafka;
    bool kafka_checked;
    struct registry_options registry_options;
    struct registry *registry; /* or null */
    struct compile_scope names;
};

/* The librdkafka property that the setting gives. Its name is null if it gives none. */
static struct setting as_property(const struct section *section, struct setting setting) {
    if (section->rule->named && slice_starts_with(slice_of(setting.name), SLICE(KAFKA_PREFIX)))
        setting.name += strlen(KAFKA_PREFIX);
    else if (section->rule->kind != SECTION_KAFKA)
        setting.name = nullptr;
    return setting;
}

static bool check_once(const struct section *section, const struct setting *setting,
                       struct error *error) {
    for (const struct setting *other = section->settings.items; other < setting; other++)
        if (strcmp(other->name, setting->name) == 0)
            return fail(error, ERROR_INVALID, "is already set on line %d", other->line);
    return true;
}

/* Quoted as in TOML or YAML, an expression would pass for a field's name, and be null for ever. */
static bool check_not_quoted(const char *text, struct error *error) {
    static const char *const signs[] = {"(",    "<",    ">",      "=",        ",",      "|",
                                        "*",    " in ", " is ",   " on ",     " like ", " and ",
                                        " or ", " as ", "\"not ", "\"kafka.", "'kafka."};
    bool quoted = unquoted(slice_of(text)).data != text;
    for (size_t i = 0; quoted && i < COUNT_OF(signs); i++)
        if (strcasestr(text, signs[i]))
            return fail(error, ERROR_INVALID,
                        "write it without the quotes around it; if one name or text is meant, put "
                        "brackets around the quotes");
    return true;
}

/* Taken as they stand, $PII_KEY and its kin would be secrets that anyone can guess. */
static bool check_no_stand_in(const char *text, struct error *error) {
    text += *text == '"' || *text == '\'';
    size_t name = *text == '$' ? strspn(text + 1, WORD_BYTES) : 0;
    if ((name && strchr(" \t\"'", text[1 + name])) || strncmp(text, "$(", 2) == 0)
        return fail(error, ERROR_INVALID, "no shell reads this; write ${NAME} or ${file:PATH}");
    return true;
}

/* A secret may begin with either sign, but hardly with a space after it. */
static bool is_all_comment(const char *text) {
    return (*text == '#' || *text == ';') && strchr(" \t", text[1]);
}

/* In another encoding, 'Zürich' would never equal what a message holds. */
static bool check_encoding(const char *text, struct error *error) {
    return utf8_is_valid(slice_of(text)) ||
           fail(error, ERROR_INVALID, "is not valid UTF-8; save the file as UTF-8");
}

static bool read_setting(struct loader *loader, const struct section *section,
                         struct setting *setting, void *options, struct error *error) {
    bool is_property = as_property(section, *setting).name;
    const struct setting_rule *rule = nullptr;
    if (section->rule->settings && !is_property &&
        !(rule = setting_rule_find(section->rule, setting->name, error)))
        return false;
    if (!(rule && rule->repeats) && !check_once(section, setting, error))
        return false;
    if (loader->scope == CONFIG_JOBS && (is_property || section->rule->kind == SECTION_SERVER))
        return true;

    bool is_plain = is_property || (rule && rule->read);
    if (is_plain && !setting_is_secret(section->rule, setting->name))
        setting->text = source_copy(&loader->source, unquoted(slice_of(setting->text)));
    /* A field may be named "$id", and Event Hubs has the user $ConnectionString. */
    bool is_expression = rule && !rule->read;
    if (!is_property && !is_expression && !check_no_stand_in(setting->text, error))
        return false;
    if (!setting_expand(&loader->source, setting, error))
        return false;
    if (is_property) {
        struct setting property = as_property(section, *setting);
        return kafka_setting_check(&property, error);
    }
    if (!*setting->text ||
        (section->rule->kind == SECTION_SECRETS && is_all_comment(setting_written(setting))))
        return fail(error, ERROR_INVALID, "needs a value");
    if (is_expression)
        return check_encoding(setting->text, error) && check_not_quoted(setting->text, error);
    return !is_plain ||
           rule->read(&loader->source, setting->text, (char *)options + rule->field, error);
}

static void apply_presets(struct loader *loader, const struct section_rule *section,
                          void *options) {
    struct error never;
    for (const struct setting_rule *rule = section->settings; rule && rule->name; rule++)
        if (rule->preset)
            rule->read(&loader->source, rule->preset, (char *)options + rule->field, &never);
}

/* Without `from`, they are the topics in `partitions`. */
static bool settle_sources(struct loader *loader, const struct section *section,
                           struct stream_options *stream, struct error *error) {
    if (stream->from_count)
        return true;
    stream->from = source_keep(&loader->source, allocate(stream->partition_count, sizeof(char *)));
    for (size_t i = 0; i < stream->partition_count; i++)
        if (!stream_reads(stream, stream->partitions[i].topic))
            stream->from[stream->from_count++] = stream->partitions[i].topic;
    return stream->from_count ||
           fail_at(&loader->source, &section->heading, error, "`from` is missing");
}

static bool read_section(struct loader *loader, const struct section *section, void *options,
                         struct error *error) {
    apply_presets(loader, section->rule, options);
    for (size_t i = 0; i < section->settings.count; i++)
        if (!read_setting(loader, section, &section->settings.items[i], options, error))
            return source_blame(&loader->source, &section->settings.items[i], error);
    for (const struct setting_rule *rule = section->rule->settings; rule && rule->name; rule++)
        if (rule->required && !settings_find(section->settings, rule->name))
            return fail_at(&loader->source, &section->heading, error, "`%s` is missing",
                           rule->name);
    return section->rule->kind != SECTION_STREAM || settle_sources(loader, section, options, error);
}

/* Where the section's settings go, with the defaults that no text can express. */
static void *options_for(struct loader *loader, const struct section *section) {
    struct config *config = &loader->config;
    switch (section->rule->kind) {
    case SECTION_SERVER:
        return &config->server;
    case SECTION_KAFKA:
        loader->kafka = section->settings;
        return nullptr;
    case SECTION_REGISTRY:
        return &loader->registry_options;
    case SECTION_SECRETS:
        loader->names.secrets = section->settings;
        return nullptr;
    case SECTION_TABLE:
        config->tables[config->table_count] = (struct table_options){
            .name = section->name, .min_rows = TABLE_UNSET, .tombstone_retention_ms = TABLE_UNSET};
        return &config->tables[config->table_count++];
    case SECTION_STREAM:
        config->streams[config->stream_count] = (struct stream_options){
            .name = section->name,
            .group = source_keep(&loader->source, text_of("ktabled-%s", section->name))};
        return &config->streams[config->stream_count++];
    }
    return nullptr;
}

/* Those of [kafka], then the section's own. */
static bool gather_properties(struct loader *loader, const struct section *section,
                              struct settings *all, struct error *error) {
    if (loader->scope == CONFIG_JOBS)
        return true;
    for (size_t i = 0; i < loader->kafka.count; i++)
        settings_add(all, loader->kafka.items[i]);
    for (size_t i = 0; i < section->settings.count; i++) {
        struct setting property = as_property(section, section->settings.items[i]);
        if (property.name)
            settings_add(all, property);
    }
    source_keep(&loader->source, all->items);

    const struct setting *brokers = settings_find(*all, "bootstrap.servers");
    brokers = brokers ? brokers : settings_find(*all, "metadata.broker.list");
    if (!brokers || !*brokers->text)
        return fail_at(&loader->source, &section->heading, error,
                       "no broker is named; set bootstrap.servers in [kafka]");
    /* The check makes clients, which takes milliseconds that a start can do without. */
    bool shared = all->count == loader->kafka.count;
    if ((shared && loader->kafka_checked) || kafka_settings_check(all, error)) {
        loader->kafka_checked |= shared;
        return true;
    }
    for (size_t i = 0; i < all->count; i++)
        setting_mask(&all->items[i], error);
    return source_blame(&loader->source, &section->heading, error);
}

static bool finish_table(struct loader *loader, const struct section *section,
                         struct table_options *table, struct error *error) {
    const struct setting *fault = nullptr;
    table->format = row_format_compile(section->settings, &loader->names, &fault, error);
    if (!table->format)
        return source_blame(&loader->source, fault ? fault : &section->heading, error);
    return gather_properties(loader, section, &table->kafka, error);
}

static bool finish_stream(struct loader *loader, const struct section *section,
                          struct stream_options *stream, struct error *error) {
    const struct setting *fault = nullptr;
    stream->pipeline = pipeline_compile(section->settings, &loader->names, &fault, error);
    if (!stream->pipeline)
        return source_blame(&loader->source, fault ? fault : &section->heading, error);
    return stream_check_conflicts(&loader->source, section, &loader->config, stream, error) &&
           gather_properties(loader, section, &stream->kafka, error);
}

/* What needs every section to have been read, since they may come in any order. */
static bool finish(struct loader *loader, struct error *error) {
    struct config *config = &loader->config;
    const char **names = source_keep(&loader->source, allocate(config->table_count, sizeof *names));
    for (size_t i = 0; i < config->table_count; i++)
        names[i] = config->tables[i].name;
    loader->names.tables = names;
    loader->names.table_count = config->table_count;
    if (loader->registry_options.url) {
        loader->registry =
            registry_new(&loader->registry_options,
                         loader->scope == CONFIG_WHOLE ? config->server.state_dir : nullptr);
        loader->names.schemas = registry_source(loader->registry);
    }

    struct table_options *table = config->tables;
    struct stream_options *stream = config->streams;
    for (size_t i = 0; i < loader->sections.count; i++) {
        const struct section *section = &loader->sections.items[i];
        if (section->rule->kind == SECTION_TABLE && !finish_table(loader, section, table++, error))
            return false;
        if (section->rule->kind == SECTION_STREAM &&
            !finish_stream(loader, section, stream++, error))
            return false;
    }
    return config->table_count || config->stream_count ||
           fail(error, ERROR_INVALID, "%s has no [table NAME] and no [stream NAME]",
                loader->source.path);
}

static bool load(struct loader *loader, struct slice text, struct error *error) {
    struct config *config = &loader->config;
    if (!sections_read(&loader->source, text, &loader->sections, error))
        return false;
    config->tables = allocate(loader->sections.count, sizeof *config->tables);
    config->streams = allocate(loader->sections.count, sizeof *config->streams);
    apply_presets(loader, &section_rules[SECTION_SERVER], &config->server);
    for (size_t i = 0; i < loader->sections.count; i++) {
        const struct section *section = &loader->sections.items[i];
        if (!read_section(loader, section, options_for(loader, section), error))
            return false;
    }
    return finish(loader, error);
}

struct config *config_parse(const char *path, struct slice text, enum config_scope scope,
                            struct error *error) {
    struct loader *loader = allocate(1, sizeof *loader);
    loader->scope = scope;
    loader->source.path = source_copy(&loader->source, slice_of(path));
    if (load(loader, text, error))
        return &loader->config;
    config_free(&loader->config);
    return nullptr;
}

struct config *config_load(const char *path, enum config_scope scope, struct error *error) {
    struct buffer text = {};
    struct config *config = nullptr;
    if (file_read(path, LIMIT_CONFIG_BYTES, &text, error))
        config = config_parse(path, buffer_slice(&text), scope, error);
    buffer_free(&text);
    return config;
}

void config_free(struct config *config) {
    if (!config)
        return;
    for (size_t i = 0; i < config->stream_count; i++)
        pipeline_free((struct pipeline *)config->streams[i].pipeline);
    for (size_t i = 0; i < config->table_count; i++)
        row_format_free((struct row_format *)config->tables[i].format);
    free(config->tables);
    free(config->streams);
    registry_free(((struct loader *)config)->registry);
    source_free(&((struct loader *)config)->source);
    free(config);
}
