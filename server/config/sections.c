/* inih splits the lines. The reader that feeds it sees to what inih lacks: line numbers, headings
 * of any length with or without settings, and telling an indented setting from a continued one. */
#include "config/sections.h"

#include "base/log.h"
#include "base/memory.h"
#include "base/utf8.h"

#include <ctype.h>
#include <ini.h>
#include <stdlib.h>

#define SPACES " \t"
#define NO_BREAK_SPACE "\xC2\xA0"

struct reader {
    struct source *source;
    struct sections *sections;
    struct error *error;
    bool failed;

    char *rest; /* the lines still to read; null at the end */
    int line;
    size_t indent;
    bool flattened; /* the line had no-break spaces */

    /* The setting under way, which later lines may continue. There is none if it has no name. */
    struct setting open;
    size_t open_indent;
    struct buffer text;
    char quote; /* that is open at the end of the text */
};

#define fail_here(reader, ...)                                                            \
    fail_at((reader)->source, &(struct setting){.line = (reader)->line}, (reader)->error, \
            __VA_ARGS__)

static struct section *last_section(const struct reader *reader) {
    return &reader->sections->items[reader->sections->count - 1];
}

static bool is_comment(char byte) {
    return byte == '#' || byte == ';';
}

/* The quote that is open after this byte, or 0. */
static char quote_after(char open, char byte) {
    if (open)
        return (char)(byte == open ? 0 : open);
    return (char)(byte == '\'' || byte == '"' ? byte : 0);
}

/* A comment begins at a # or ; that follows a space and is outside quotes. */
static struct slice before_comment(const char *text, char *quote) {
    const char *at = text;
    for (; *at && (*quote || !is_comment(*at) || (at > text && !strchr(SPACES, at[-1]))); at++)
        *quote = quote_after(*quote, *at);
    return text_trim((struct slice){text, (size_t)(at - text)});
}

static void extend_setting(struct reader *reader, const char *text) {
    struct slice piece = before_comment(text, &reader->quote);
    if (setting_is_secret(last_section(reader)->rule, reader->open.name)) {
        if (text[piece.size] && piece.size)
            log_warning("config", "%s:%d: %s: what looks like a comment is part of the secret",
                        reader->source->path, reader->line, reader->open.name);
        piece = slice_of(text);
    }
    struct buffer *whole = &reader->text;
    if (whole->size && whole->data[whole->size - 1] == '\\')
        whole->size = text_trim((struct slice){whole->data, whole->size - 1}).size;
    if (whole->size)
        buffer_append_byte(whole, ' ');
    buffer_append_slice(whole, piece);
}

static void close_setting(struct reader *reader) {
    if (!reader->open.name)
        return;
    reader->open.text = source_copy(reader->source, buffer_slice(&reader->text));
    settings_add(&last_section(reader)->settings, reader->open);
    reader->open.name = nullptr;
    reader->text.size = 0;
    reader->quote = 0;
}

static bool open_setting(struct reader *reader, const char *name, const char *text) {
    if (!reader->sections->count)
        return fail_here(reader, "a setting must come after a heading such as [server]");
    struct section *section = last_section(reader);
    if (section->settings.count == LIMIT_CONFIG_ITEMS)
        return fail_here(reader, "a section may have at most %d settings", LIMIT_CONFIG_ITEMS);
    if (!*name || name[strspn(name, NAME_BYTES)] || strlen(name) > LIMIT_NAME_BYTES)
        return fail_here(
            reader, "expected NAME = VALUE, where NAME has only letters, digits, '.', '_' and '-'");

    char *copy = source_copy(reader->source, slice_of(name));
    for (char *at = copy; *at && section->rule->kind != SECTION_SECRETS; at++)
        *at = (char)tolower(*at);
    if (reader->flattened && setting_is_secret(section->rule, copy))
        return fail_here(
            reader, "a secret's line has a no-break space; type it again, or use ${file:PATH}");
    reader->open = (struct setting){.name = copy, .line = reader->line};
    reader->open_indent = reader->indent;
    extend_setting(reader, text);
    return true;
}

static bool add_section(struct reader *reader, struct section section) {
    struct sections *sections = reader->sections;
    for (size_t i = 0; i < sections->count; i++)
        if (strcasecmp(sections->items[i].heading.name, section.heading.name) == 0)
            return fail_at(reader->source, &section.heading, reader->error,
                           "is already on line %d; put its settings together",
                           sections->items[i].heading.line);
    if (sections->count == LIMIT_CONFIG_ITEMS)
        return fail_here(reader, "a file may have at most %d sections", LIMIT_CONFIG_ITEMS);
    sections->items = reallocate(sections->items, sections->count + 1, sizeof section);
    sections->items[sections->count++] = section;
    return true;
}

static bool open_section(struct reader *reader, const char *line) {
    const char *end = strchr(line, ']');
    const char *after = end ? end + 1 + strspn(end + 1, SPACES) : nullptr;
    if (!after || (*after && !is_comment(*after)))
        return fail_here(reader, "a heading stands alone on its line, as in [table NAME]");

    const char *start = line + 1 + strspn(line + 1, SPACES);
    struct slice kind = {start, strcspn(start, SPACES "]")};
    start += kind.size + strspn(start + kind.size, SPACES);
    struct slice name = unquoted(text_trim((struct slice){start, (size_t)(end - start)}));

    struct section section = {.heading.line = reader->line};
    section.rule = section_rule_find(kind, name, reader->error);
    if (!section.rule)
        return source_blame(reader->source, &section.heading, reader->error);
    section.name = name.size ? source_copy(reader->source, name) : nullptr;
    section.heading.name =
        source_keep(reader->source, name.size ? text_of("[%s %s]", section.rule->name, section.name)
                                              : text_of("[%s]", section.rule->name));
    return add_section(reader, section);
}

/* Whether the text so far cannot be the end of an expression or a list. */
static bool is_unfinished(const struct reader *reader) {
    static const char *const words[] = {"and", "or", "not", "on"};
    struct slice text = buffer_slice(&reader->text);
    if (reader->quote || !text.size || strchr(",(\\", text.data[text.size - 1]))
        return true;
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        size_t length = strlen(words[i]);
        if (text.size > length && strchr(SPACES ")'", text.data[text.size - length - 1]) &&
            strncasecmp(text.data + text.size - length, words[i], length) == 0)
            return true;
    }
    return false;
}

static bool continues_setting(const struct reader *reader, const char *line) {
    if (!reader->open.name || reader->indent <= reader->open_indent ||
        setting_is_secret(last_section(reader)->rule, reader->open.name))
        return false;
    if (!setting_is_expression(last_section(reader)->rule, reader->open.name))
        return is_unfinished(reader) || *line == ',';
    const char *after_name = line + strspn(line, NAME_BYTES);
    bool like_setting = after_name > line && (after_name[strspn(after_name, SPACES)] == '=' ||
                                              strncmp(after_name, ": ", 2) == 0);
    return !like_setting || is_unfinished(reader);
}

/* A secret's second line can look like a setting, as padded base64 does. An error would show its
 * name. */
static bool spills_secret(const struct reader *reader, const char *line) {
    if (!reader->open.name || *line == '[' ||
        !setting_is_secret(last_section(reader)->rule, reader->open.name))
        return false;
    const char *rest = line + strspn(line, WORD_BYTES "-+/");
    bool is_spaced = strstr(line, " = ") || strstr(line, ": ");
    return !rest[strspn(rest, "=")] || (reader->indent > reader->open_indent && !is_spaced);
}

/* Text pasted from a web page has no-break spaces. Within quotes they are meant. */
static bool flatten_spaces(char *line) {
    char quote = 0, *to = line;
    for (const char *at = line; *at; at++) {
        quote = quote_after(quote, *at);
        bool no_break = !quote && strncmp(at, NO_BREAK_SPACE, 2) == 0;
        at += no_break;
        *to++ = (char)(no_break ? ' ' : *at);
    }
    bool changed = *to;
    *to = '\0';
    return changed;
}

/* Without its indentation or its end, which may be LF, CRLF or CR. */
static char *next_line(struct reader *reader) {
    char *line = reader->rest;
    char *end = line + strcspn(line, "\r\n");
    reader->rest = *end ? end + (strncmp(end, "\r\n", 2) == 0 ? 2 : 1) : nullptr;
    *end = '\0';
    reader->flattened = flatten_spaces(line);
    struct slice content = text_trim(slice_of(line));
    reader->line++;
    reader->indent = (size_t)(content.data - line);
    line[reader->indent + content.size] = '\0';
    return line + reader->indent;
}

/* Hands inih the next line that should begin a setting. */
static char *feed_inih(char *room, int size, void *context) {
    struct reader *reader = context;
    while (reader->rest && !reader->failed) {
        const char *line = next_line(reader);
        if (!*line || is_comment(*line))
            continue;
        if (*line != '[' && continues_setting(reader, line)) {
            extend_setting(reader, line);
            continue;
        }
        if (spills_secret(reader, line)) {
            reader->failed = !fail_here(
                reader, "a secret must fit on one line; join its lines, or use ${file:PATH}");
            break;
        }
        close_setting(reader);
        if (*line != '[')
            return memccpy(room, line, '\0', (size_t)size) ? room : nullptr;
        reader->failed = !open_section(reader, line);
    }
    return nullptr;
}

static int take_from_inih(void *context, const char *section, const char *name, const char *text) {
    struct reader *reader = context;
    reader->failed = !open_setting(reader, name, text);
    return !reader->failed;
}

static bool read_lines(struct reader *reader, size_t longest) {
    ini_allow_inline_comments = ini_allow_multiline = ini_allow_bom = ini_use_stack = false;
    ini_stop_on_first_error = true;
    ini_max_line = ini_initial_alloc = (int)longest + 3;
    int refused = ini_parse_stream(feed_inih, reader, take_from_inih, reader);
    close_setting(reader);
    if (refused && !reader->failed)
        return fail_here(reader, "expected NAME = VALUE or a [heading]; a comment begins with #, "
                                 "and a line that continues a setting is indented");
    return !reader->failed;
}

bool sections_read(struct source *source, struct slice text, struct sections *sections,
                   struct error *error) {
    if (text.size > LIMIT_CONFIG_BYTES)
        return fail(error, ERROR_TOO_LARGE, "%s is larger than the limit of %ld bytes",
                    source->path, LIMIT_CONFIG_BYTES);
    if (memchr(text.data, '\0', text.size))
        return fail(error, ERROR_INVALID,
                    "%s is not UTF-8 text; if it was saved as UTF-16, save it as UTF-8",
                    source->path);

    struct reader reader = {.source = source, .sections = sections, .error = error};
    reader.rest = source_copy(source, utf8_without_mark(text));
    bool read = read_lines(&reader, text.size);
    buffer_free(&reader.text);
    for (size_t i = 0; i < sections->count; i++)
        source_keep(source, sections->items[i].settings.items);
    source_keep(source, sections->items);
    return read;
}
