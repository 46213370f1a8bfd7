#include "config/schema.h"

#include "base/suggest.h"
#include "config/config.h"
#include "registry/registry.h"

#define SERVER(member) .field = offsetof(struct server_options, member)
#define REGISTRY(member) .field = offsetof(struct registry_options, member)
#define TABLE(member) .field = offsetof(struct table_options, member)
#define STREAM(member) .field = offsetof(struct stream_options, member)

static const struct setting_rule server_settings[] = {
    {"state_dir", read_path, SERVER(state_dir), .preset = "/var/lib/ktabled",
     .help = "The folder for tables, pauses and schemas. It is made if missing, and given mode "
             "0700. One server uses it at a time."},
    {"socket", read_socket_path, SERVER(rpc.socket), .preset = "/run/ktabled/ktabled.sock",
     .help = "The Unix socket for lookups and controls, with mode 0660."},
    {"socket_group", read_text, SERVER(rpc.socket_group), .absent = "the server's group",
     .help = "The group, by name or number, whose members may use the socket."},
    {"http", read_address, SERVER(http), .absent = "no port",
     .help = "`HOST:PORT` for `/metrics`, `/healthz` and `/readyz`."},
    {"log_level", read_log_level, SERVER(log_level), .preset = "info",
     .help = "The least that is logged: `debug`, `info`, `warning` or `error`."},
    {"log_format", read_log_format, SERVER(log_format), .preset = "text",
     .help = "`text`, or `json` for one object a line."},
    {},
};

static const struct setting_rule registry_settings[] = {
    {"url", read_registry_url, REGISTRY(url), .required = true,
     .help = "Where Confluent's API is served, over `http` or `https`."},
    {"username", read_text, REGISTRY(username), .help = "For basic authentication."},
    {"password", read_text, REGISTRY(password), .help = "For basic authentication."},
    {"ca_file", read_path, REGISTRY(ca_file), .absent = "the system's",
     .help = "The PEM certificates to trust. The registry's is always verified."},
    {"cert_file", read_path, REGISTRY(cert_file),
     .help = "A PEM certificate to present to the registry."},
    {"key_file", read_path, REGISTRY(key_file), .absent = "in `cert_file`",
     .help = "That certificate's PEM key."},
    {"key_password", read_text, REGISTRY(key_password), .help = "Unlocks that key."},
    {},
};

static const struct setting_rule table_settings[] = {
    {"topic", read_topic, TABLE(topic), .required = true,
     .help = "The topic to keep. A missing one is waited for, and never created."},
    {"key_format", .absent = "`text`",
     .help = "How keys are read: `text`, `json`, `csv(COLUMN, ...)`, `int32`, `int64` or `avro`."},
    {"value_format", .absent = "`json`", .help = "How values are read, with the same choices."},
    {"key", .absent = "the record's key",
     .help = "An expression for the row's key, over the record's key alone."},
    {"value", .absent = "the record's value",
     .help = "An expression for the row. Null deletes the row."},
    {"max_staleness", read_positive_duration, TABLE(max_staleness_ms), .preset = "30s",
     .help = "How long the table stays `ready` without being confirmed against its topic."},
    {"min_rows", read_count, TABLE(min_rows), .absent = "any record will do",
     .help = "The table stays `loading` while it has fewer rows. `0` accepts a topic that has "
             "never held a record."},
    {"tombstone_retention", read_positive_duration, TABLE(tombstone_retention_ms),
     .absent = "the topic's setting",
     .help = "How long the topic keeps deletes, for when `delete.retention.ms` may not be read. "
             "Without either, 24 hours is assumed."},
    {},
};

static const struct setting_rule stream_settings[] = {
    {"from", read_from, .absent = "the topics in `partitions`",
     .help = "The source topics, with commas between them."},
    {"to", read_topic, STREAM(to), .required = true, .help = "The sink topic."},
    {"keep_if", .repeats = true,
     .help = "A step: go on only if the expression is true. Otherwise the message is filtered."},
    {"drop_if", .repeats = true, .help = "A step: drop the message if the expression is true."},
    {"join", .repeats = true,
     .help = "A step: `TABLE on EXPRESSION [as NAME]` finds a row, or null if there is none."},
    {"key", .absent = "unchanged", .help = "An expression for the output's key."},
    {"timestamp", .absent = "unchanged",
     .help = "An expression for the output's timestamp, in milliseconds."},
    {"select", .absent = "unchanged",
     .help = "`EXPRESSION [as NAME], ...` makes the output a JSON object. `*` is every field of "
             "the input, and `* except (a, b)` all but those."},
    {"headers", .help = "The headers to forward, or `*` for all."},
    {"key_format", .absent = "`text`", .help = "How keys are read, as for a table."},
    {"value_format", .absent = "`json`", .help = "How values are read, as for a table."},
    {"dead_letter", read_topic, STREAM(dead_letter), .absent = "the stream stops",
     .help = "The topic that takes, unchanged, each message that fails."},
    {"dropped_to", read_topic, STREAM(dropped_to),
     .help = "The topic that takes, unchanged, each message that `drop_if` stops."},
    {"group", read_text, STREAM(group), .absent = "`ktabled-NAME`",
     .help = "The consumer group. Instances that share it share the partitions."},
    {"start", read_start, STREAM(start), .preset = "earliest",
     .help = "Where to begin when the group has no offset: `earliest`, `latest`, a time, or "
             "`none` to stop with an error."},
    {"partitions", read_partitions, .absent = "the group decides",
     .help = "`TOPIC:N, ...` reads just these, without balancing. Not with `exactly_once`."},
    {"threads", read_threads, STREAM(threads), .preset = "1",
     .help = "Workers, each with partitions of its own."},
    {"guarantee", read_guarantee, STREAM(exactly_once), .preset = "at_least_once",
     .help = "`at_least_once`, or `exactly_once` through Kafka transactions."},
    {"commit_interval", read_duration, STREAM(commit_interval_ms), .preset = "0",
     .help = "The time between commits, which never run ahead of delivery. `0` commits soon "
             "after processing."},
    {"freshness", read_freshness, STREAM(freshness_ms), .preset = "strict",
     .help = "`strict` confirms the joined tables after each fetch. A duration accepts a table "
             "confirmed that recently."},
    {},
};

const struct section_rule section_rules[] = {
    {SECTION_SERVER, "server", .settings = server_settings, .help = "The process itself."},
    {SECTION_KAFKA, "kafka",
     .help = "Any librdkafka property, for every table and stream. `bootstrap.servers` is "
             "required. A property that would break a guarantee is refused by name."},
    {SECTION_REGISTRY, "registry", .settings = registry_settings,
     .help = "A Schema Registry, for `avro` and for JSON behind the registry's prefix."},
    {SECTION_SECRETS, "secrets",
     .help = "`NAME = TEXT` gives expressions `secret.NAME`, which only `hmac_sha256` accepts and "
             "nothing prints."},
    {SECTION_TABLE, "table", true, table_settings,
     "A topic kept as a table. `kafka.PROPERTY` sets a librdkafka property for it alone."},
    {SECTION_STREAM, "stream", true, stream_settings,
     "Messages run past tables. Steps run in the order written, and may repeat. `kafka.PROPERTY` "
     "sets a librdkafka property for this stream alone."},
    {},
};

static bool check_name(const struct section_rule *rule, struct slice name, struct error *error) {
    if (!rule->named)
        return !name.size || fail(error, ERROR_INVALID, "[%s] takes no name", rule->name);
    if (!name.size)
        return fail(error, ERROR_INVALID, "this needs a name, as in [%s NAME]", rule->name);
    bool safe = name.size <= LIMIT_NAME_BYTES && strchr(WORD_BYTES, name.data[0]);
    for (size_t i = 0; safe && i < name.size; i++)
        safe = strchr(NAME_BYTES, name.data[i]);
    return safe || fail(error, ERROR_INVALID,
                        "a %s's name is up to %d letters, digits, '_', '.' and '-', and does not "
                        "begin with the last two",
                        rule->name, LIMIT_NAME_BYTES);
}

const struct section_rule *section_rule_find(struct slice kind, struct slice name,
                                             struct error *error) {
    const struct section_rule *nearest = nullptr;
    struct suggestion suggestion = {.typed = kind};
    for (const struct section_rule *rule = section_rules; rule->name; rule++) {
        size_t length = strlen(rule->name);
        bool begins = kind.size >= length && strncasecmp(kind.data, rule->name, length) == 0;
        if (begins && kind.size == length)
            return check_name(rule, name, error) ? rule : nullptr;
        suggestion_offer(&suggestion, rule->name);
        if (begins || suggestion.nearest == rule->name)
            nearest = rule;
    }
    if (nearest)
        error_set(error, ERROR_INVALID, "unknown section; did you mean [%s%s]?", nearest->name,
                  nearest->named ? " NAME" : "");
    else
        error_set(error, ERROR_INVALID, "unknown section; `man 5 ktabled.ini` lists them");
    return nullptr;
}

static const struct setting_rule *rule_named(const struct section_rule *section, const char *name) {
    for (const struct setting_rule *rule = section->settings; rule && rule->name; rule++)
        if (strcmp(rule->name, name) == 0)
            return rule;
    return nullptr;
}

static bool explain_unknown(const struct section_rule *section, const char *name,
                            struct error *error) {
    struct suggestion suggestion = {.typed = slice_of(name)};
    for (const struct setting_rule *rule = section->settings; rule->name; rule++)
        suggestion_offer(&suggestion, rule->name);
    for (const struct section_rule *other = section_rules; other->name; other++)
        if (rule_named(other, name))
            return fail(error, ERROR_INVALID, "belongs in [%s%s], not in [%s]", other->name,
                        other->named ? " NAME" : "", section->name);
    if (suggestion.nearest && (suggestion.distance <= 2 || !strchr(name, '.')))
        return fail(error, ERROR_INVALID, "unknown setting; did you mean %s?", suggestion.nearest);
    if (strchr(name, '.') && section->named)
        return fail(error, ERROR_INVALID,
                    "unknown setting; a librdkafka property is written " KAFKA_PREFIX "%s", name);
    if (strchr(name, '.'))
        return fail(error, ERROR_INVALID, "unknown setting; librdkafka properties go in [kafka]");
    return fail(error, ERROR_INVALID, "unknown setting; `man 5 ktabled.ini` lists them");
}

const struct setting_rule *setting_rule_find(const struct section_rule *section, const char *name,
                                             struct error *error) {
    const struct setting_rule *rule = rule_named(section, name);
    return rule || explain_unknown(section, name, error) ? rule : nullptr;
}

bool setting_is_expression(const struct section_rule *section, const char *name) {
    const struct setting_rule *rule = rule_named(section, name);
    return rule && !rule->read;
}

bool setting_is_secret(const struct section_rule *section, const char *name) {
    return section->kind == SECTION_SECRETS || strstr(name, "password") || strstr(name, "secret") ||
           strstr(name, "passphrase");
}
