/* The table or the stream that a command names. */
#include "config/config.h"

#include "base/suggest.h"

static void *not_found(const char *kind, const struct suggestion *suggestion, struct error *error) {
    if (suggestion->nearest)
        error_set(error, ERROR_USAGE, "the configuration has no %s %s; did you mean %s?", kind,
                  suggestion->typed.data, suggestion->nearest);
    else
        error_set(error, ERROR_USAGE, "the configuration has no %s %s", kind,
                  suggestion->typed.data);
    return nullptr;
}

const struct table_options *config_table(const struct config *config, const char *name,
                                         struct error *error) {
    struct suggestion suggestion = {.typed = slice_of(name)};
    for (size_t i = 0; i < config->table_count; i++) {
        if (strcmp(config->tables[i].name, name) == 0)
            return &config->tables[i];
        suggestion_offer(&suggestion, config->tables[i].name);
    }
    return not_found("table", &suggestion, error);
}

static const struct stream_options *only_stream(const struct config *config, struct error *error) {
    if (config->stream_count == 1)
        return config->streams;
    if (config->stream_count)
        error_set(error, ERROR_USAGE, "the configuration has %zu streams; name one, such as %s",
                  config->stream_count, config->streams[0].name);
    else
        error_set(error, ERROR_USAGE, "the configuration has no stream at all");
    return nullptr;
}

const struct stream_options *config_stream(const struct config *config, const char *name,
                                           struct error *error) {
    if (!name)
        return only_stream(config, error);
    struct suggestion suggestion = {.typed = slice_of(name)};
    for (size_t i = 0; i < config->stream_count; i++) {
        if (strcmp(config->streams[i].name, name) == 0)
            return &config->streams[i];
        suggestion_offer(&suggestion, config->streams[i].name);
    }
    return not_found("stream", &suggestion, error);
}
