#include "stream/pauses.h"

#include "base/files.h"
#include "base/memory.h"
#include "kafka/position.h"

#include <stdio.h>
#include <stdlib.h>

/* A line is "pause" or "resume", a topic or "*", and a partition or -1. */

void pauses_clear(struct pauses *pauses) {
    free(pauses->rules);
    *pauses = (struct pauses){};
}

static bool rule_covers(const struct pause_rule *rule, const char *topic, int32_t partition) {
    return (!rule->topic[0] || strcmp(rule->topic, topic) == 0) &&
           (rule->partition == PARTITION_ALL || rule->partition == partition);
}

bool pauses_cover(const struct pauses *pauses, const char *topic, int32_t partition) {
    for (size_t i = pauses->count; i-- > 0;)
        if (rule_covers(&pauses->rules[i], topic, partition))
            return pauses->rules[i].paused;
    return false;
}

static void append(struct pauses *pauses, const struct pause_rule *rule) {
    if (pauses_cover(pauses, rule->topic, rule->partition) == rule->paused)
        return;
    pauses->rules = reallocate(pauses->rules, pauses->count + 1, sizeof *rule);
    pauses->rules[pauses->count++] = *rule;
}

static struct pause_rule rule_of(const char *topic, int32_t partition, bool paused) {
    struct pause_rule rule = {.partition = partition, .paused = paused};
    snprintf(rule.topic, sizeof rule.topic, "%s", topic && strcmp(topic, "*") != 0 ? topic : "");
    return rule;
}

static bool take_line(struct pauses *pauses, char *line) {
    const char *verb = strsep(&line, " ");
    const char *topic = strsep(&line, " ");
    char *end = nullptr;
    long partition = line ? strtol(line, &end, 10) : 0;
    bool paused = strcmp(verb, "pause") == 0;
    if (end == line || *end || (!paused && strcmp(verb, "resume") != 0))
        return false;
    struct pause_rule rule = rule_of(topic, (int32_t)partition, paused);
    append(pauses, &rule);
    return true;
}

bool pauses_load(struct pauses *pauses, const char *path, struct error *error) {
    struct buffer text = {};
    bool loaded =
        file_read(path, LIMIT_CONFIG_BYTES, &text, error) || error->code == ERROR_NOT_FOUND;
    buffer_append_byte(&text, '\0');
    for (char *rest = text.data, *line; loaded && (line = strsep(&rest, "\n"));)
        loaded = !*line || take_line(pauses, line) ||
                 fail(error, ERROR_DAMAGED, "%s is damaged; removing it resumes the stream", path);
    buffer_free(&text);
    return loaded;
}

bool pauses_change(const struct pauses *pauses, const char *topic, int32_t partition, bool paused,
                   const char *path, struct pauses *changed, struct error *error) {
    struct pause_rule last = rule_of(topic, partition, paused);
    for (size_t i = 0; i < pauses->count; i++)
        if (!rule_covers(&last, pauses->rules[i].topic, pauses->rules[i].partition))
            append(changed, &pauses->rules[i]);
    append(changed, &last);

    struct buffer text = {};
    for (const struct pause_rule *rule = changed->rules;
         rule && rule < changed->rules + changed->count; rule++)
        buffer_printf(&text, "%s %s %d\n", rule->paused ? "pause" : "resume",
                      rule->topic[0] ? rule->topic : "*", rule->partition);
    bool saved = file_replace(path, buffer_slice(&text), error);
    buffer_free(&text);
    if (!saved)
        pauses_clear(changed);
    return saved;
}

void pauses_describe(const struct pauses *pauses, struct buffer *text) {
    for (size_t i = 0; i < pauses->count; i++) {
        const struct pause_rule *rule = &pauses->rules[i];
        buffer_printf(text, "%s%s%s", i ? ", " : "", rule->paused ? "" : "but not ",
                      rule->topic[0] ? rule->topic : "everything");
        if (rule->partition != PARTITION_ALL)
            buffer_printf(text, ":%d", rule->partition);
    }
}
