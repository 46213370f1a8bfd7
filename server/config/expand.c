#include "config/expand.h"

#include "base/files.h"
#include "config/values.h"

#include <stdlib.h>

static bool append_file(const char *path, struct buffer *text, struct error *error) {
    size_t start = text->size;
    if (!file_read(path, LIMIT_CONFIG_BYTES, text, error))
        return false;
    if (memchr(text->data + start, '\0', text->size - start))
        return fail(error, ERROR_INVALID, "%s is not text", path);
    for (const char *ending = "\n\r"; *ending; ending++)
        if (text->size > start && text->data[text->size - 1] == *ending)
            text->size--;
    return true;
}

static bool append_variable(const char *name, struct buffer *text, struct error *error) {
    if (!*name || name[strspn(name, WORD_BYTES)])
        return fail(error, ERROR_INVALID,
                    "expected ${NAME} or ${file:PATH}; write $${ for a plain ${");
    const char *value = getenv(name);
    if (!value)
        return fail(error, ERROR_INVALID, "the environment variable %s is not set", name);
    buffer_append_slice(text, slice_of(value));
    return true;
}

static bool append_reference(struct source *source, const char *reference, struct buffer *text,
                             struct error *error) {
    size_t start = text->size;
    struct slice prefix = SLICE("file:");
    if (slice_starts_with(slice_of(reference), prefix)
            ? !append_file(reference + prefix.size, text, error)
            : !append_variable(reference, text, error))
        return false;

    source->expanded_bytes += text->size - start;
    if (source->expanded_bytes > LIMIT_CONFIG_BYTES)
        return fail(error, ERROR_TOO_LARGE, "what is filled in comes to more than %ld bytes",
                    LIMIT_CONFIG_BYTES);
    return true;
}

static bool expand(struct source *source, const struct setting *setting, struct buffer *text,
                   struct error *error) {
    for (const char *at = setting->text; *at;) {
        if (strncmp(at, "$${", 3) == 0) {
            buffer_append_slice(text, SLICE("${"));
            at += 3;
        } else if (strncmp(at, "${", 2) == 0) {
            struct slice reference = {at + 2, strcspn(at + 2, "}")};
            if (!reference.data[reference.size])
                return fail(error, ERROR_INVALID, "a ${ is not closed; write $${ for a plain ${");
            if (!append_reference(source, source_copy(source, reference), text, error))
                return false;
            at = reference.data + reference.size + 1;
        } else {
            buffer_append_byte(text, *at++);
        }
    }
    return true;
}

bool setting_expand(struct source *source, struct setting *setting, struct error *error) {
    struct buffer text = {0};
    bool expanded = expand(source, setting, &text, error);
    if (expanded && strstr(setting->text, "${")) {
        struct expansion done = {setting->line, setting->text,
                                 source_copy(source, buffer_slice(&text))};
        buffer_append(&source->expansions, &done, sizeof done);
        setting->text = done.expanded;
    }
    buffer_free(&text);
    return expanded;
}
