#include "pipeline/section.h"

bool parse_labels(struct lexer *lexer, struct name_set *labels) {
    do {
        struct slice label;
        size_t known = labels->count;
        if (!lexer_label(lexer, &label))
            return false;
        if (name_set_add(labels, label) < known)
            return fail(lexer->error, ERROR_INVALID, "`%s` is named twice", label.data);
    } while (lexer_accept(lexer, ","));
    return true;
}

static bool parse_format_kind(struct lexer *lexer, enum format_kind *kind) {
    struct suggestion suggestion = {.typed = lexer->token};
    for (*kind = 0; format_kind_name(*kind); ++*kind) {
        if (lexer_accept(lexer, format_kind_name(*kind)))
            return true;
        suggestion_offer(&suggestion, format_kind_name(*kind));
    }
    if (suggestion.nearest)
        return refuse_unknown("format", &suggestion, lexer->error);
    return lexer_refuse(lexer, "text, json, csv(COLUMN, ...), int32, int64 or avro");
}

static bool parse_format(struct lexer *lexer, struct format *format) {
    if (!parse_format_kind(lexer, &format->kind))
        return false;
    if (format->kind == FORMAT_CSV && !lexer_accept(lexer, "("))
        return lexer_refuse(lexer, "the columns, as in csv(id, name)");
    if (format->kind == FORMAT_CSV &&
        !(parse_labels(lexer, &format->columns) && lexer_expect(lexer, ")")))
        return false;
    if (format->kind == FORMAT_AVRO && !format->schemas)
        return fail(lexer->error, ERROR_INVALID, "avro needs a [registry] section with a url");
    return lexer_expect_end(lexer);
}

static bool read_format(struct settings section, struct format *format, struct arena *arena,
                        const struct setting **fault, struct error *error) {
    *fault = settings_find(section, format->is_key ? "key_format" : "value_format");
    if (!*fault)
        return true;
    struct lexer lexer = lexer_start(*fault, arena, error);
    return parse_format(&lexer, format);
}

bool section_read_formats(struct settings section, struct names *names,
                          const struct setting **fault, struct error *error) {
    struct format *key = &names->key.format, *value = &names->value.format;
    if (!read_format(section, key, &names->arena, fault, error) ||
        !read_format(section, value, &names->arena, fault, error))
        return false;
    key->may_be_avro = value->kind == FORMAT_AVRO && !settings_find(section, "key_format");
    return true;
}
