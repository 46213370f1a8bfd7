#include "client/library/json.h"

#include <float.h>
#include <inttypes.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>

enum { DEEPEST = 2000 /* twice a row's limit */ };

/* In UTF-8 the controls U+0080 to U+009F are 0xc2, then their own number. */
static bool starts_c1_control(const uint8_t *at, const uint8_t *end) {
    return at[0] == 0xc2 && at + 1 < end && at[1] < 0xa0;
}

static void write_escape(FILE *out, uint8_t character) {
    static const char escaped[] = "\"\\\n\r\t", letters[] = "\"\\nrt";
    const char *found = character ? strchr(escaped, character) : nullptr;
    if (found)
        fprintf(out, "\\%c", letters[found - escaped]);
    else
        fprintf(out, "\\u%04x", character);
}

static void write_escaped(FILE *out, struct ktable_bytes text, bool quoted) {
    if (!text.size)
        return;
    const uint8_t *written = (const uint8_t *)text.data, *end = written + text.size;
    for (const uint8_t *at = written; at < end; at++) {
        bool c1 = starts_c1_control(at, end);
        if (!c1 && *at >= ' ' && *at != 0x7f && !(quoted && (*at == '"' || *at == '\\')))
            continue;
        fwrite_unlocked(written, 1, (size_t)(at - written), out);
        at += c1;
        write_escape(out, *at);
        written = at + 1;
    }
    fwrite_unlocked(written, 1, (size_t)(end - written), out);
}

void json_write_plain(FILE *out, struct ktable_bytes text) {
    write_escaped(out, text, false);
}

void json_write_string(FILE *out, struct ktable_bytes text) {
    putc_unlocked('"', out);
    write_escaped(out, text, true);
    putc_unlocked('"', out);
}

/* The fewest digits that read back as the same double. The locale must be C's. */
static bool write_real(FILE *out, double real) {
    if (isinf(real)) /* a row's number can be too large for a double */
        return fputs_unlocked(real < 0 ? "-1e999" : "1e999", out) >= 0;
    char digits[32];
    for (int precision = DBL_DIG; precision <= DBL_DECIMAL_DIG; precision++) {
        snprintf(digits, sizeof digits, "%.*g", precision, real);
        if (strtod(digits, nullptr) == real)
            return fprintf(out, "%s%s", digits, strpbrk(digits, ".e") ? "" : ".0") >= 0;
    }
    return false;
}

static bool write_value(FILE *out, struct wire_reader *reader, int depth);

static bool write_name(FILE *out, struct wire_reader *reader) {
    struct wire_token name;
    if (!wire_read(reader, WIRE_STR, &name))
        return false;
    json_write_string(out, wire_body(&name));
    putc_unlocked(':', out);
    return true;
}

static bool write_container(FILE *out, struct wire_reader *reader, const struct wire_token *head,
                            int depth) {
    bool named = head->type == WIRE_MAP;
    putc_unlocked(named ? '{' : '[', out);
    for (uint64_t i = 0; i < head->natural; i++) {
        if (i)
            putc_unlocked(',', out);
        if ((named && !write_name(out, reader)) || !write_value(out, reader, depth + 1))
            return false;
    }
    putc_unlocked(named ? '}' : ']', out);
    return true;
}

static bool write_value(FILE *out, struct wire_reader *reader, int depth) {
    struct wire_token token;
    if (depth > DEEPEST || !wire_next(reader, &token))
        return false;
    switch (token.type) {
    case WIRE_NIL:
        return fputs_unlocked("null", out) >= 0;
    case WIRE_BOOL:
        return fputs_unlocked(token.natural ? "true" : "false", out) >= 0;
    case WIRE_NATURAL:
        return fprintf(out, "%" PRIu64, token.natural) >= 0;
    case WIRE_NEGATIVE:
        return fprintf(out, "%" PRId64, token.negative) >= 0;
    case WIRE_REAL:
        return write_real(out, token.real);
    case WIRE_STR:
        json_write_string(out, wire_body(&token));
        return true;
    case WIRE_ARRAY:
    case WIRE_MAP:
        return write_container(out, reader, &token, depth);
    default:
        return false;
    }
}

bool json_write_value(FILE *out, struct ktable_bytes value) {
    struct wire_reader reader = wire_reader_of(value);
    return write_value(out, &reader, 0) && reader.at == reader.end;
}

/* The caller's locale may write a decimal comma. */
static bool write_in_c_locale(FILE *out, struct ktable_bytes value) {
    locale_t c_locale = newlocale(LC_ALL_MASK, "C", nullptr);
    if (!c_locale)
        return false;
    locale_t callers = uselocale(c_locale);
    bool written = json_write_value(out, value);
    uselocale(callers);
    freelocale(c_locale);
    return written;
}

char *ktable_to_json(struct ktable_bytes value) {
    char *json = nullptr;
    size_t size;
    FILE *out = open_memstream(&json, &size);
    if (!out)
        return nullptr;
    bool written = write_in_c_locale(out, value) && !ferror(out);
    if (fclose(out) == 0 && written)
        return json;
    free(json);
    return nullptr;
}
