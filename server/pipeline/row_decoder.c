#include "pipeline/row_decoder.h"

#include "base/memory.h"
#include "base/utf8.h"
#include "format/stored_row.h"
#include "pipeline/inputs.h"
#include "pipeline/section.h"

#include <openssl/sha.h>
#include <stdlib.h>

struct row_format {
    struct names names;
    const struct expr *key;   /* or null */
    const struct expr *value; /* or null */
    size_t operation;         /* with `value`: the number of Debezium's field `op` */
    struct buffer signature;
};

struct row_decoder {
    const struct row_format *format;
    struct inputs inputs;
    struct error cause;
    struct spelling key;
    struct buffer row;
};

static void sign_format(const struct format *format, struct buffer *signature) {
    buffer_printf(signature, "%s_format = %s", format->is_key ? "key" : "; value",
                  format->may_be_avro ? "text by default" : format_kind_name(format->kind));
    for (size_t i = 0; i < format->columns.count; i++)
        buffer_printf(signature, "%s\"%s\"%s", i ? ", " : "(", format->columns.names[i].data,
                      i + 1 == format->columns.count ? ")" : "");
}

/* A signature is stored and shown, so a digest stands for whatever was filled in. */
static void sign_projection(const struct setting *setting, struct buffer *signature) {
    enum { DIGEST_BYTES_KEPT = 8 };
    buffer_printf(signature, "; %s = %s", setting->name, setting_written(setting));
    if (!setting->written)
        return;
    uint8_t digest[SHA256_DIGEST_LENGTH];
    SHA256((const uint8_t *)setting->text, strlen(setting->text), digest);
    buffer_printf(signature, " #");
    for (size_t i = 0; i < DIGEST_BYTES_KEPT; i++)
        buffer_printf(signature, "%02x", digest[i]);
}

static bool compile_projection(struct row_format *format, struct settings section, enum reach reach,
                               const struct setting **fault, struct error *error) {
    bool is_key = reach == REACH_TABLE_KEY;
    const struct setting *setting = *fault = settings_find(section, is_key ? "key" : "value");
    if (!setting)
        return true;
    sign_projection(setting, &format->signature);
    format->names.reach = reach;
    const struct expr **expr = is_key ? &format->key : &format->value;
    *expr = names_compile(&format->names, setting, is_key ? TYPE_TEXT : TYPE_ANY, error);
    return *expr;
}

static bool compile(struct row_format *format, struct settings section,
                    const struct setting **fault, struct error *error) {
    struct names *names = &format->names;
    if (!section_read_formats(section, names, fault, error))
        return false;
    sign_format(&names->key.format, &format->signature);
    sign_format(&names->value.format, &format->signature);
    if (names->scope->schemas) /* it changes how a key or value with the prefix is read */
        buffer_printf(&format->signature, "; with a registry");
    if (!compile_projection(format, section, REACH_TABLE_KEY, fault, error) ||
        !compile_projection(format, section, REACH_TABLE_VALUE, fault, error))
        return false;
    if (!format->key)
        names_read_whole_key(names);
    names->value.picks.rest = format->value ? REST_UNWANTED : REST_TO_READ;
    if (format->value)
        format->operation = name_set_add(&names->value.picks.fields, SLICE("op"));
    return true;
}

struct row_format *row_format_compile(struct settings section, const struct compile_scope *scope,
                                      const struct setting **fault, struct error *error) {
    struct row_format *format = allocate(1, sizeof *format);
    names_init(&format->names, scope);
    if (compile(format, section, fault, error))
        return format;
    row_format_free(format);
    return nullptr;
}

void row_format_free(struct row_format *format) {
    if (!format)
        return;
    names_free(&format->names);
    buffer_free(&format->signature);
    free(format);
}

const char *row_format_signature(const struct row_format *format) {
    return format->signature.data;
}

bool row_format_is_projected(const struct row_format *format) {
    return format->key || format->value;
}

bool row_format_is_plain(const struct row_format *format) {
    return format->names.key.format.kind == FORMAT_TEXT &&
           format->names.value.format.kind == FORMAT_JSON && !row_format_is_projected(format);
}

bool row_format_has_registry(const struct row_format *format) {
    return format->names.key.format.schemas != nullptr;
}

struct row_decoder *row_decoder_new(const struct row_format *format) {
    struct row_decoder *decoder = allocate(1, sizeof *decoder);
    decoder->format = format;
    inputs_init(&decoder->inputs, &format->names, &decoder->cause);
    decoder->inputs.evaluation.intolerable = NULL_MISSING;
    return decoder;
}

void row_decoder_free(struct row_decoder *decoder) {
    if (!decoder)
        return;
    inputs_free(&decoder->inputs);
    buffer_free(&decoder->row);
    free(decoder);
}

static bool decode_key(struct row_decoder *decoder, struct slice bytes, struct slice *key) {
    const struct expr *projection = decoder->format->key;
    if (!inputs_read_key(&decoder->inputs, bytes))
        return false;
    struct value value = decoder->inputs.record[RECORD_KEY];
    if (projection && !expr_evaluate(projection, TYPE_TEXT, &decoder->inputs.evaluation, &value))
        return false;
    if (value.kind == VALUE_NULL)
        return refuse_null(&value, "so the row has no key", &decoder->cause);
    *key = value_spell(&value, &decoder->key);
    return true;
}

/* Only a null that the record states is a delete: a mistyped name must not empty the table. */
static bool decode_value(struct row_decoder *decoder, struct slice bytes, struct row *row) {
    const struct expr *projection = decoder->format->value;
    if (!inputs_read_value(&decoder->inputs, bytes))
        return false;
    struct value value = *inputs_value(&decoder->inputs);
    if (value.kind != VALUE_NULL && projection &&
        !expr_evaluate(projection, TYPE_ANY, &decoder->inputs.evaluation, &value))
        return false;
    if (value.kind == VALUE_NULL)
        return value.cause != NULL_MISSING ||
               refuse_null(&value, "and only a stated null deletes a row", &decoder->cause);
    if (value.kind == VALUE_TEXT && !utf8_is_valid(value.bytes))
        return fail(&decoder->cause, ERROR_INVALID, "the value is not valid UTF-8");
    row->kind = ROW_PRESENT;
    row->value = stored_row_encode(&value, &decoder->row);
    return true;
}

/* A record with no key changes no row, except that Debezium reports a TRUNCATE so. To carry on
 * would keep rows that are gone, and no order holds between it and the other partitions. */
static bool decode_keyless(struct row_decoder *decoder, struct slice bytes,
                           struct row_change *change) {
    if (!decoder->format->value)
        return true;
    if (!inputs_read_value(&decoder->inputs, bytes))
        return decoder->cause.code != ERROR_UNAVAILABLE;
    const struct value *operation =
        &decoder->inputs.value.picker.fields[decoder->format->operation];
    if (operation->kind != VALUE_TEXT || !slice_equal(operation->bytes, SLICE("t")))
        return true;
    change->unreadable_key = true;
    change->key = SLICE("");
    return fail(&decoder->cause, ERROR_INVALID,
                "it is a Debezium truncate event, so the topic holds rows that the database does "
                "not; have Debezium snapshot the table into a new topic");
}

static bool decode(struct row_decoder *decoder, const struct record *record,
                   struct row_change *change) {
    if (!record->key.data)
        return decode_keyless(decoder, record->value, change);
    if (decode_key(decoder, record->key, &change->key))
        return decode_value(decoder, record->value, &change->row);
    change->unreadable_key = true;
    change->key = record->key;
    return !record->value.data && decoder->cause.code != ERROR_UNAVAILABLE;
}

bool row_decode(struct row_decoder *decoder, const struct record *record, struct row_change *change,
                struct error *error) {
    *change = (struct row_change){.row = {.kind = ROW_ABSENT,
                                          .partition = record->partition,
                                          .offset = record->offset,
                                          .timestamp = record->timestamp}};
    inputs_start(&decoder->inputs, record);
    if (decode(decoder, record, change))
        return true;
    if (decoder->cause.code == ERROR_UNAVAILABLE) {
        *error = decoder->cause;
        return false;
    }
    change->row.kind = ROW_BAD;
    change->row.value = slice_of(decoder->cause.text);
    return true;
}
