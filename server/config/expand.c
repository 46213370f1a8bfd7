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

/* Appends what the next piece stands for: $${, a whole ${...}, or else one byte. */
static bool expand_piece(struct source *source, struct slice *piece, struct buffer *text,
                         struct error *error) {
    if (strncmp(piece->data, "$${", 3) == 0) {
        piece->size = 3;
        buffer_append_slice(text, SLICE("${"));
        return true;
    }
    if (strncmp(piece->data, "${", 2) != 0) {
        piece->size = 1;
        buffer_append_slice(text, *piece);
        return true;
    }
    struct slice reference = {piece->data + 2, strcspn(piece->data + 2, "}")};
    if (!reference.data[reference.size])
        return fail(error, ERROR_INVALID, "a ${ is not closed; write $${ for a plain ${");
    piece->size = reference.size + strlen("${}");
    return append_reference(source, source_copy(source, reference), text, error);
}

static bool expand(struct source *source, const char *written, struct buffer *text,
                   struct buffer *origins, struct error *error) {
    for (struct slice piece = {written, 0}; *piece.data; piece.data += piece.size) {
        if (!expand_piece(source, &piece, text, error))
            return false;
        while (origins->size / sizeof piece < text->size)
            buffer_append(origins, &piece, sizeof piece);
    }
    return true;
}

bool setting_expand(struct source *source, struct setting *setting, struct error *error) {
    if (!strstr(setting->text, "${"))
        return true;
    struct buffer text = {};
    struct buffer origins = {};
    bool expanded = expand(source, setting->text, &text, &origins, error);
    source_keep(source, origins.data);
    if (expanded) {
        setting->written = setting->text;
        setting->origins = (const struct slice *)origins.data;
        setting->text = source_copy(source, buffer_slice(&text));
    }
    buffer_free(&text);
    return expanded;
}
