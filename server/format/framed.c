#include "format/framed.h"

#include "format/avro_reader.h"
#include "format/envelope.h"

#include <inttypes.h>

static const struct schema *find_schema(struct framed_reader *reader, uint32_t id,
                                        struct error *error) {
    const struct schema **recent = &reader->recent[id % RECENT_SCHEMAS];
    if (*recent && (*recent)->id == id)
        return *recent;
    /* Ids are signed, and a registry answers a larger one as if it were out of order. */
    bool possible = id <= INT32_MAX;
    const struct schema *schema =
        possible ? reader->schemas->find(reader->schemas->context, id, error) : nullptr;
    if (schema)
        *recent = schema;
    else if (!possible || error->code == ERROR_NOT_FOUND)
        error_set(error, ERROR_INVALID,
                  "has schema id %" PRIu32 ", which the registry does not have", id);
    return schema;
}

static bool refuse_type(const struct schema *schema, struct error *error) {
    const char *advice = "of a type that is not supported";
    if (strcmp(schema->type, "AVRO") == 0)
        advice = "Avro; set its format to avro";
    else if (strcmp(schema->type, "JSON") == 0)
        advice = "JSON; set its format to json";
    else if (strcmp(schema->type, "PROTOBUF") == 0)
        advice = "Protobuf, which is not supported";
    return fail(error, ERROR_INVALID, "has schema id %" PRIu32 ", and so is %s", schema->id,
                advice);
}

static bool refuse_without_registry(struct error *error) {
    return fail(
        error, ERROR_INVALID,
        "begins with the Schema Registry's five-byte prefix; set url in [registry] to read "
        "JSON or Avro framed in this way (Protobuf is not supported), or the format to int64 "
        "if it is one");
}

bool framed_read_avro(struct framed_reader *reader, struct slice bytes, struct sink *sink,
                      struct error *error) {
    if (!is_framed(bytes))
        return fail(error, ERROR_INVALID,
                    "is not Avro: it lacks the Schema Registry's five-byte prefix");
    const struct schema *schema = find_schema(reader, frame_schema_id(bytes), error);
    if (!schema)
        return false;
    if (schema->flaw)
        return fail(error, ERROR_INVALID, "has schema id %" PRIu32 ", which is not valid Avro: %s",
                    schema->id, schema->flaw);
    if (!schema->avro)
        return refuse_type(schema, error);
    return avro_read(schema->avro, frame_contents(bytes), sink, &reader->room, error);
}

/* The registry is asked only in doubt: when the text fails, or is so short a form, such as `2`,
 * that Avro could have written it. */
bool framed_read_json(struct framed_reader *reader, struct slice framed, struct sink *sink,
                      struct error *error) {
    if (!reader->schemas)
        return refuse_without_registry(error);
    struct slice text = frame_contents(framed);
    bool parsed = envelope_read(reader->json, text, sink, error);
    if (parsed && strchr("{[\"", text.data[0]))
        return true;
    struct error lookup;
    const struct schema *schema = find_schema(reader, frame_schema_id(framed), &lookup);
    if (!schema) {
        *error = lookup;
        return false;
    }
    return strcmp(schema->type, "JSON") == 0 ? parsed : refuse_type(schema, error);
}

static bool check_not_int64(struct framed_reader *reader, struct slice framed,
                            struct error *error) {
    if (framed.size != sizeof(int64_t))
        return true;
    const struct schema *schema = find_schema(reader, frame_schema_id(framed), error);
    if (!schema && error->code == ERROR_UNAVAILABLE)
        return false;
    return (schema && strcmp(schema->type, "JSON") == 0) ||
           fail(error, ERROR_INVALID,
                "looks like JSON behind the Schema Registry's prefix, but the registry has no such "
                "JSON schema; if it is an int64 or Avro, set key_format to that");
}

bool framed_read_text_key(struct framed_reader *reader, struct slice framed, struct sink *sink,
                          struct error *error) {
    struct slice text = frame_contents(framed);
    if (!json_is_valid(reader->json, text))
        return sink_send_scalar(sink, framed, value_text(framed));
    if (!reader->schemas)
        return refuse_without_registry(error);
    if (!check_not_int64(reader, framed, error))
        return false;
    if (text.data[0] == '"')
        return json_read(reader->json, text, sink, error);
    return sink_send_scalar(sink, text, value_text(text));
}
