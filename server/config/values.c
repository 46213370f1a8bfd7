#include "config/values.h"

#include "base/duration.h"
#include "base/memory.h"
#include "base/suggest.h"
#include "base/typed.h"
#include "base/utf8.h"
#include "config/config.h"
#include "registry/registry.h"

#include <ctype.h>
#include <sys/un.h>

struct slice unquoted(struct slice text) {
    bool quoted = text.size >= 2 && (text.data[0] == '"' || text.data[0] == '\'') &&
                  memchr(text.data + 1, text.data[0], text.size - 1) == text.data + text.size - 1;
    return quoted ? (struct slice){text.data + 1, text.size - 2} : text;
}

/* The index of the text among the words, which end with null; or -1. */
static int choose(const char *text, const char *const *words, struct error *error) {
    for (int i = 0; words[i]; i++)
        if (strcasecmp(text, words[i]) == 0)
            return i;

    struct suggestion suggestion = {.typed = slice_of(text)};
    struct buffer sentence = {};
    for (int i = 0; words[i]; i++) {
        suggestion_offer(&suggestion, words[i]);
        buffer_printf(&sentence, "%s%s", !i ? "" : words[i + 1] ? ", " : " or ", words[i]);
    }
    if (suggestion.nearest)
        buffer_printf(&sentence, "; did you mean %s?", suggestion.nearest);
    error_set(error, ERROR_INVALID, "expected %s", sentence.data);
    buffer_free(&sentence);
    return -1;
}

bool read_text(struct source *source, const char *text, void *field, struct error *error) {
    for (const char *at = text; *at; at++)
        if (iscntrl((unsigned char)*at))
            return fail(error, ERROR_INVALID, "holds a control character");
    *(const char **)field = text;
    return true;
}

/* No shell reads the file, so these would become folders named ~ and $HOME. */
bool read_path(struct source *source, const char *text, void *field, struct error *error) {
    if (*text == '~' || *text == '$' || strstr(text, "/$"))
        return fail(error, ERROR_INVALID,
                    "~ and $NAME are not filled in; write ${HOME} or ${NAME}");
    return read_text(source, text, field, error);
}

bool read_socket_path(struct source *source, const char *text, void *field, struct error *error) {
    size_t longest = sizeof((struct sockaddr_un){}.sun_path) - 1;
    if (strlen(text) > longest)
        return fail(error, ERROR_INVALID, "a socket's path is at most %zu bytes long", longest);
    return read_path(source, text, field, error);
}

bool read_registry_url(struct source *source, const char *text, void *field, struct error *error) {
    return registry_check_url(text, error) && read_text(source, text, field, error);
}

/* Kafka's own rule. */
bool read_topic(struct source *source, const char *text, void *field, struct error *error) {
    size_t length = strspn(text, NAME_BYTES);
    if (!length || length > 249 || text[length] || !strcmp(text, ".") || !strcmp(text, ".."))
        return fail(error, ERROR_INVALID,
                    "a topic's name is 1 to 249 letters, digits, '.', '_' and '-'");
    return read_text(source, text, field, error);
}

bool read_count(struct source *source, const char *text, void *field, struct error *error) {
    return typed_number(text, 0, INT64_MAX, field) ||
           fail(error, ERROR_INVALID, "expected a whole number in plain digits, such as 100000");
}

bool read_threads(struct source *source, const char *text, void *field, struct error *error) {
    return typed_number(text, 1, LIMIT_STREAM_THREADS, field) ||
           fail(error, ERROR_INVALID, "expected a number from 1 to %d", LIMIT_STREAM_THREADS);
}

bool read_duration(struct source *source, const char *text, void *field, struct error *error) {
    return duration_parse(text, field, error);
}

bool read_positive_duration(struct source *source, const char *text, void *field,
                            struct error *error) {
    return duration_parse(text, field, error) &&
           (*(int64_t *)field > 0 || fail(error, ERROR_INVALID, "must be longer than 0"));
}

bool read_freshness(struct source *source, const char *text, void *field, struct error *error) {
    return duration_parse(strcasecmp(text, "strict") == 0 ? "0" : text, field, error) ||
           fail(error, ERROR_INVALID, "expected strict, or a duration with its unit such as 5s");
}

bool read_address(struct source *source, const char *text, void *field, struct error *error) {
    const char *colon = strrchr(text, ':');
    struct slice host = {text, colon ? (size_t)(colon - text) : 0};
    bool bracketed = host.size > 2 && text[0] == '[' && colon[-1] == ']';
    int64_t port;
    if (!host.size || (!bracketed && strspn(text, NAME_BYTES) != host.size) ||
        !typed_number(colon + 1, 1, UINT16_MAX, &port))
        return fail(error, ERROR_INVALID,
                    "expected HOST:PORT, such as 127.0.0.1:9464, [::1]:9464, or 0.0.0.0:9464 for "
                    "every interface");
    if (bracketed)
        host = (struct slice){text + 1, host.size - 2};
    *(struct http_options *)field = (struct http_options){source_copy(source, host), (int)port};
    return true;
}

bool read_log_level(struct source *source, const char *text, void *field, struct error *error) {
    int index = choose(text, log_level_names, error);
    *(enum log_level *)field = index < 0 ? LEVEL_INFO : (enum log_level)index;
    return index >= 0;
}

bool read_log_format(struct source *source, const char *text, void *field, struct error *error) {
    int index = choose(text, (const char *[]){"text", "json", nullptr}, error);
    *(enum log_format *)field = index == 1 ? LOG_AS_JSON : LOG_AS_TEXT;
    return index >= 0;
}

bool read_guarantee(struct source *source, const char *text, void *field, struct error *error) {
    int index = choose(text, (const char *[]){"at_least_once", "exactly_once", nullptr}, error);
    *(bool *)field = index == 1;
    return index >= 0;
}

bool read_start(struct source *source, const char *text, void *field, struct error *error) {
    static const enum start_kind kinds[] = {START_EARLIEST, START_LATEST, START_NONE};
    struct start *start = field;
    if (!isdigit((unsigned char)*text)) {
        int index = choose(text, (const char *[]){"earliest", "latest", "none", nullptr}, error);
        start->kind = kinds[index < 0 ? 0 : index];
        return index >= 0 || fail_within(error, "if not a time such as 2026-03-01T00:00:00Z");
    }
    start->kind = START_TIME;
    return typed_time(text, &start->time_ms)
               ? typed_time_has_come(start->time_ms, error)
               : fail(error, ERROR_INVALID, "write a time " TYPED_TIME_FORMS);
}

/* The items between commas, without their spaces or quotes. A comma may end the list. */
static char **split_list(struct source *source, const char *text, size_t *count,
                         struct error *error) {
    size_t room = 1;
    for (const char *at = text; *at; at++)
        room += *at == ',';
    if (room > LIMIT_CONFIG_ITEMS) {
        error_set(error, ERROR_TOO_LARGE, "a list may have at most %d items", LIMIT_CONFIG_ITEMS);
        return nullptr;
    }
    char **items = source_keep(source, allocate(room, sizeof *items));
    *count = 0;
    for (const char *at = text; *at; at += strspn(at, " \t")) {
        struct slice item = {at, strcspn(at, ",")};
        at += item.size + (at[item.size] == ',');
        items[(*count)++] = source_copy(source, unquoted(text_trim(item)));
    }
    return items;
}

bool read_from(struct source *source, const char *text, void *field, struct error *error) {
    struct stream_options *stream = field;
    stream->from = (const char **)split_list(source, text, &stream->from_count, error);
    for (size_t i = 0; stream->from && i < stream->from_count; i++) {
        if (!read_topic(source, stream->from[i], &stream->from[i], error))
            return fail_within(error, "expected topics with commas between them");
        for (size_t j = 0; j < i; j++)
            if (strcmp(stream->from[i], stream->from[j]) == 0)
                return fail(error, ERROR_INVALID, "lists %s twice", stream->from[i]);
    }
    return stream->from;
}

static bool read_partition(struct source *source, char *text, struct position *position,
                           struct error *error) {
    char *colon = strchr(text, ':');
    int64_t partition;
    if (!colon || !typed_number(colon + 1 + strspn(colon + 1, " "), 0, INT32_MAX, &partition))
        return fail(error, ERROR_INVALID, "expected a list such as orders:0, orders:1");
    *colon = '\0';
    *position = (struct position){.partition = (int32_t)partition, .offset = OFFSET_NONE};
    return read_topic(source, text, &position->topic, error);
}

bool read_partitions(struct source *source, const char *text, void *field, struct error *error) {
    struct stream_options *stream = field;
    char **items = split_list(source, text, &stream->partition_count, error);
    if (!items)
        return false;
    struct position *list = source_keep(source, allocate(stream->partition_count, sizeof *list));
    stream->partitions = list;
    for (size_t i = 0; i < stream->partition_count; i++) {
        if (!read_partition(source, items[i], &list[i], error))
            return false;
        for (size_t j = 0; j < i; j++)
            if (list[i].partition == list[j].partition && !strcmp(list[i].topic, list[j].topic))
                return fail(error, ERROR_INVALID, "lists %s:%d twice", list[i].topic,
                            list[i].partition);
    }
    return true;
}
