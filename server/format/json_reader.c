#include "format/json_reader.h"

#include "base/memory.h"
#include "base/utf8.h"
#include "format/json_skip.h"
#include "value/json_writer.h"

#include <ctype.h>
#include <stdlib.h>
#include <yajl/yajl_parse.h>
#include <yajl/yajl_version.h>

enum {
    ESCAPE_SIZE = 6,      /* as in \ud83d */
    LONE_SURROGATE = 0xff /* stands in for one, since valid UTF-8 never holds this byte */
};

struct json_reader {
    yajl_handle parser;   /* kept from one text to the next, and replaced after a failure */
    struct buffer marked; /* the text with its lone surrogates marked; empty if it has none */
    struct slice text;

    /* If few members are wanted, the text parsed is an array of their values. */
    struct buffer excerpt;
    struct buffer names;           /* of struct slice */
    const struct slice *next_name; /* null if the text is parsed as it came */
    struct name_set listed;        /* the names of the sink's written_members */

    struct sink *sink;
    struct error *error;
    size_t depth;
    size_t muted_depth; /* of the object whose present member is not wanted, or 0 */
    bool complete;
    bool at_end; /* the parser has been told that the text is over */
    bool accepts_any_bytes;
};

static const char *text_end(const struct json_reader *reader) {
    return reader->text.data + reader->text.size;
}

/* Just past the token that the parser has last read. */
static const char *position(const struct json_reader *reader) {
    return reader->text.data + yajl_get_bytes_consumed(reader->parser);
}

/* The parser accepts value after value, which is what lets it be reused. */
static bool after_value(struct json_reader *reader) {
    if (reader->depth)
        return true;
    const char *end = text_end(reader);
    reader->complete = true;
    return reader->at_end || json_skip_space(position(reader), end) == end ||
           fail(reader->error, ERROR_INVALID, "has trailing bytes after its JSON ends at byte %td",
                position(reader) - reader->text.data);
}

static void before_value(struct json_reader *reader) {
    if (reader->next_name && reader->depth == 1)
        reader->sink->member(reader->sink, *reader->next_name++);
}

static int send_scalar(struct json_reader *reader, struct value scalar) {
    before_value(reader);
    reader->sink->scalar(reader->sink, &scalar);
    return after_value(reader);
}

static bool check_text(struct json_reader *reader, struct slice text) {
    if (!reader->marked.size || !memchr(text.data, LONE_SURROGATE, text.size))
        return true;
    return fail(reader->error, ERROR_INVALID, "holds a lone surrogate, half of a \\u escape pair");
}

static int on_null(void *context) {
    struct json_reader *reader = context;
    return reader->muted_depth || send_scalar(reader, value_null(NULL_STATED));
}

static int on_boolean(void *context, int boolean) {
    struct json_reader *reader = context;
    return reader->muted_depth || send_scalar(reader, value_boolean(boolean));
}

static int on_number(void *context, const char *digits, size_t size) {
    struct json_reader *reader = context;
    return reader->muted_depth || send_scalar(reader, value_digits((struct slice){digits, size}));
}

static int on_string(void *context, const unsigned char *bytes, size_t size) {
    struct json_reader *reader = context;
    struct slice text = {(const char *)bytes, size};
    return reader->muted_depth ||
           (check_text(reader, text) && send_scalar(reader, value_text(text)));
}

static bool within_muted(const struct json_reader *reader) {
    return reader->muted_depth && reader->depth > reader->muted_depth;
}

static int on_name(void *context, const unsigned char *bytes, size_t size) {
    struct json_reader *reader = context;
    struct slice name = {(const char *)bytes, size};
    if (within_muted(reader))
        return true;
    bool wanted = reader->sink->member(reader->sink, name);
    reader->muted_depth = wanted ? 0 : reader->depth;
    return !wanted || check_text(reader, name);
}

static int open_container(struct json_reader *reader, enum value_kind kind) {
    before_value(reader);
    if (++reader->depth > LIMIT_NESTING)
        return fail(reader->error, ERROR_TOO_LARGE, "is nested more than %d deep", LIMIT_NESTING);
    if (!reader->muted_depth)
        reader->sink->open(reader->sink, kind);
    return true;
}

static int on_object(void *context) {
    return open_container(context, VALUE_OBJECT);
}

static int on_array(void *context) {
    struct json_reader *reader = context;
    bool is_excerpt = reader->next_name && reader->depth == 0;
    return open_container(reader, is_excerpt ? VALUE_OBJECT : VALUE_ARRAY);
}

static int on_close(void *context) {
    struct json_reader *reader = context;
    if (!within_muted(reader)) {
        reader->muted_depth = 0;
        reader->sink->close(reader->sink);
    }
    reader->depth--;
    return after_value(reader);
}

static void replace_parser(struct json_reader *reader) {
    static const yajl_callbacks callbacks = {
        .yajl_null = on_null,
        .yajl_boolean = on_boolean,
        .yajl_number = on_number,
        .yajl_string = on_string,
        .yajl_start_map = on_object,
        .yajl_map_key = on_name,
        .yajl_end_map = on_close,
        .yajl_start_array = on_array,
        .yajl_end_array = on_close,
    };
    if (reader->parser)
        yajl_free(reader->parser);
    reader->parser = yajl_alloc(&callbacks, nullptr, reader);
    yajl_config(reader->parser, yajl_allow_multiple_values, 1);
    yajl_config(reader->parser, yajl_dont_validate_strings, 1); /* its check is too lax */
}

struct json_reader *json_reader_new() {
    struct json_reader *reader = allocate(1, sizeof *reader);
    replace_parser(reader);
    return reader;
}

void json_reader_free(struct json_reader *reader) {
    if (!reader)
        return;
    yajl_free(reader->parser);
    buffer_free(&reader->marked);
    buffer_free(&reader->excerpt);
    buffer_free(&reader->names);
    name_set_free(&reader->listed);
    free(reader);
}

void json_reader_accept_any_bytes(struct json_reader *reader) {
    reader->accepts_any_bytes = true;
}

enum surrogate { SURROGATE_NONE, SURROGATE_HIGH, SURROGATE_LOW };

static enum surrogate surrogate_at(const char *at, const char *end) {
    if (end - at < ESCAPE_SIZE || at[0] != '\\' || at[1] != 'u' || (at[2] != 'd' && at[2] != 'D'))
        return SURROGATE_NONE;
    for (int i = 3; i < ESCAPE_SIZE; i++)
        if (!isxdigit((unsigned char)at[i]))
            return SURROGATE_NONE;
    if (at[3] < '8')
        return SURROGATE_NONE;
    return tolower(at[3]) < 'c' ? SURROGATE_HIGH : SURROGATE_LOW;
}

/* yajl would turn a lone surrogate into other text. Marked, it is an error only where read. */
static struct slice mark_lone_surrogates(struct buffer *marked, struct slice text) {
    const char *end = text.data + text.size;
    marked->size = 0;
    for (const char *at = text.data; (at = memchr(at, '\\', (size_t)(end - at))) && end - at > 2;
         at += 2) {
        enum surrogate first = surrogate_at(at, end);
        if (first == SURROGATE_HIGH && surrogate_at(at + ESCAPE_SIZE, end) == SURROGATE_LOW) {
            at += ESCAPE_SIZE;
        } else if (first != SURROGATE_NONE) {
            if (!marked->size)
                buffer_append_slice(marked, text);
            memset(marked->data + (at - text.data), LONE_SURROGATE, ESCAPE_SIZE);
        }
    }
    return marked->size ? buffer_slice(marked) : text;
}

static bool refuse_syntax(struct json_reader *reader) {
    char *message = (char *)yajl_get_error(reader->parser, false, nullptr, 0);
    const char *cause = message + strcspn(message, ":") + strlen(": ");
    int size = (int)strcspn(cause, "\n");
    while (size && (cause[size - 1] == '.' || cause[size - 1] == ' '))
        size--;
    error_set(reader->error, ERROR_INVALID, "is not JSON near byte %td: %.*s",
              position(reader) - reader->text.data, size, cause);
    yajl_free_error(reader->parser, (unsigned char *)message);
    return false;
}

[[gnu::flatten, gnu::noinline]] static bool
make_excerpt(struct json_reader *reader, const struct name_set *wanted, struct buffer *written) {
    struct json_skipper skipper = json_skipper_of(reader->text);
    reader->excerpt.size = reader->names.size = 0;
    buffer_append_byte(&reader->excerpt, '[');
    for (struct json_member member; json_next_member(&skipper, &member);) {
        if (member.name_has_escapes)
            return false;
        if (written)
            buffer_append(written, &member, sizeof member);
        if (name_set_find(wanted, member.name) == NAME_ABSENT)
            continue;
        buffer_append(&reader->names, &member.name, sizeof member.name);
        buffer_append_slice(&reader->excerpt, member.value);
        buffer_append_byte(&reader->excerpt, ',');
    }
    json_close(&reader->excerpt, ']');
    return skipper.vouches;
}

/* What is written of them must fit on a line, and have no name twice and no lone surrogate. */
static bool can_be_copied(struct json_reader *reader, const struct buffer *written) {
    struct slice text = text_trim(reader->text);
    if (reader->marked.size || memchr(text.data, '\n', text.size) ||
        memchr(text.data, '\r', text.size))
        return false;
    const struct json_member *members = (const struct json_member *)written->data;
    size_t count = written->size / sizeof *members;
    name_set_reset(&reader->listed, count);
    for (size_t i = 0; i < count; i++)
        name_set_add(&reader->listed, members[i].name);
    return reader->listed.count == count;
}

/* False if the text must be parsed as it came. */
static bool excerpt_for(struct json_reader *reader, const struct sink *sink) {
    struct buffer *written = sink->written_members;
    if (!written)
        return sink->only_members && make_excerpt(reader, sink->only_members, nullptr);
    written->size = 0;
    if (make_excerpt(reader, sink->only_members, written) && can_be_copied(reader, written))
        return true;
    written->size = 0;
    return false;
}

static bool parse(struct json_reader *reader) {
    yajl_status status =
        yajl_parse(reader->parser, (const unsigned char *)reader->text.data, reader->text.size);
    if (status != yajl_status_ok)
        return status == yajl_status_error && refuse_syntax(reader);
    if (!reader->complete) { /* as a bare number is, until the parser learns that it has ended */
        reader->at_end = true;
        yajl_complete_parse(reader->parser);
    }
    return reader->complete || fail(reader->error, ERROR_INVALID, "%s",
                                    text_trim(reader->text).size ? "is cut off before its JSON ends"
                                                                 : "is empty, which is not JSON");
}

bool json_read(struct json_reader *reader, struct slice text, struct sink *sink,
               struct error *error) {
    text = utf8_without_mark(text);
    if (!reader->accepts_any_bytes && !utf8_is_valid(text))
        return fail(error, ERROR_INVALID, "is not JSON: it is not valid UTF-8");

    reader->text = mark_lone_surrogates(&reader->marked, text);
    reader->next_name = nullptr;
    if (excerpt_for(reader, sink)) {
        reader->text = text = buffer_slice(&reader->excerpt);
        reader->next_name = (const struct slice *)buffer_slice(&reader->names).data;
    } else if (memchr(text.data, '\v', text.size) || memchr(text.data, '\f', text.size)) {
        /* yajl would take these two for white space. */
        return fail(error, ERROR_INVALID, "is not JSON: it holds a control character");
    }
    reader->sink = sink;
    reader->error = error;
    reader->depth = reader->muted_depth = 0;
    reader->complete = reader->at_end = false;
    sink->start(sink, text);
    if (parse(reader))
        return true;
    replace_parser(reader);
    return false;
}

static void ignore_start(struct sink *sink, struct slice source) {}
static void ignore_scalar(struct sink *sink, const struct value *scalar) {}
static void ignore_open(struct sink *sink, enum value_kind kind) {}
static void ignore_close(struct sink *sink) {}

static bool ignore_member(struct sink *sink, struct slice name) {
    return false;
}

bool json_is_valid(struct json_reader *reader, struct slice text) {
    static const struct name_set none;
    struct sink nowhere = {ignore_start,  ignore_scalar, ignore_open,
                           ignore_member, ignore_close,  .only_members = &none};
    struct error ignored;
    return json_read(reader, text, &nowhere, &ignored);
}

int json_library_version() {
    return yajl_version();
}
