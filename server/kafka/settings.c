#include "kafka/settings.h"

#include "base/memory.h"
#include "base/suggest.h"
#include "kafka/client.h"
#include "kafka/fixed.h"

#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

static bool fail_unknown(const char *name, struct error *error) {
    /* librdkafka lists its properties only as a table, with a name at the start of each line. */
    char *table = nullptr;
    size_t size = 0;
    FILE *stream = open_memstream(&table, &size);
    if (stream) {
        rd_kafka_conf_properties_show(stream);
        fclose(stream);
    }
    struct suggestion suggestion = {.typed = slice_of(name)};
    for (char *rest = table, *line; (line = strsep(&rest, "\n"));)
        if (*line >= 'a' && *line <= 'z')
            suggestion_offer(&suggestion, strsep(&line, " "));
    if (suggestion.nearest)
        error_set(error, ERROR_INVALID, "librdkafka %s has no such property; did you mean %s?",
                  rd_kafka_version_str(), suggestion.nearest);
    else
        error_set(error, ERROR_INVALID, "librdkafka %s has no such property",
                  rd_kafka_version_str());
    free(table);
    return false;
}

static bool keeps_promises(const struct setting *setting, struct error *error) {
    /* librdkafka takes a topic's properties with this prefix too. */
    const char *name = setting->name + (strncmp(setting->name, "topic.", 6) == 0 ? 6 : 0);
    if (strcmp(name, "partition.assignment.strategy") == 0 && strstr(setting->text, "cooperative"))
        return fail(error, ERROR_INVALID,
                    "cannot be cooperative, since a rebalance must hand over all partitions at "
                    "once; use range or roundrobin");
    for (const struct fixed_property *fixed = fixed_properties; fixed->name; fixed++) {
        if (strcmp(name, fixed->name) != 0)
            continue;
        if (!fixed->value)
            return fail(error, ERROR_INVALID, "cannot be set: %s", fixed->why);
        if (strcasecmp(setting->text, fixed->value) != 0)
            return fail(error, ERROR_INVALID, "can only be %s: %s", fixed->value, fixed->why);
    }
    return true;
}

/* librdkafka's words can quote the value, which may have come from a secret. */
static bool fail_invalid(const struct setting *setting, char *cause, struct error *error) {
    char *quoted = text_of("\"%s\"", setting->text);
    char *found = strstr(cause, quoted);
    if (found)
        error_set(error, ERROR_INVALID, "%.*s%s", (int)(found - cause), cause,
                  found + strlen(quoted) + (found[strlen(quoted)] == ' '));
    else
        error_set(error, ERROR_INVALID, "%s", cause);
    free(quoted);
    error->text[strcspn(error->text, "\n")] = '\0';
    return false;
}

bool kafka_setting_check(const struct setting *setting, struct error *error) {
    if (!keeps_promises(setting, error))
        return false;
    char cause[LIMIT_ERROR_TEXT];
    rd_kafka_conf_t *configuration = rd_kafka_conf_new();
    rd_kafka_conf_res_t result =
        rd_kafka_conf_set(configuration, setting->name, setting->text, cause, sizeof cause);
    rd_kafka_conf_destroy(configuration);
    if (result == RD_KAFKA_CONF_UNKNOWN)
        return fail_unknown(setting->name, error);
    return result == RD_KAFKA_CONF_OK || fail_invalid(setting, cause, error);
}

bool kafka_settings_check(const struct settings *settings, struct error *error) {
    static const struct property unconnected[] = {
        {"bootstrap.servers", ""}, {"log_level", "0"}, {}};
    const rd_kafka_type_t types[] = {RD_KAFKA_CONSUMER, RD_KAFKA_PRODUCER};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        struct client_options options = {"kafka", types[i], settings, .required = unconnected};
        struct client *client = client_open(&options, error);
        if (!client)
            return false;
        client_close(client, nullptr);
    }
    return true;
}

const char *settings_property(const struct settings *settings, const char *name) {
    const struct setting *setting = settings_find(*settings, name);
    return setting ? setting->text : nullptr;
}

const char *kafka_library_version() {
    return rd_kafka_version_str();
}
