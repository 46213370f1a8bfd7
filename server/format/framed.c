#include "format/framed.h"

#include "format/avro_reader.h"
#include "format/envelope.h"

#include <endian.h>
#include <inttypes.h>

static uint32_t schema_id(struct slice framed) {
    uint32_t id = 0;
    memcpy(&id, framed.data + 1, sizeof id);
    return be32toh(id);
}

static const struct schema *find_schema(struct framed_reader *reader, uint32_t id,
                                        struct error *error) {
    const struct schema **recent = &reader->recent[id % RECENT_SCHEMAS];
    if (*recent && (*recent)->id == id)
        return *recent;
    /* Ids are signed, and a registry answers a larger one as if it were out of order. */
    bool possible = id <= INT32_MAX;
    const struct schema *schema =
        possible ? reader->schemas->find(reader->schemas->context, id, error) : NULL;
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
    return fail(error, ERROR_INVALID,
                "begins with the Schema Registry's five-byte prefix; set url in [registry] to read "
                "JSON or Avro framed in this way (Protobuf is not supported)");
}

bool framed_read_avro(struct framed_reader *reader, struct slice bytes, struct sink *sink,
                      struct error *error) {
    if (!is_framed(bytes))
        return fail(error, ERROR_INVALID,
                    "is not Avro: it lacks the Schema Registry's five-byte prefix");
    const struct schema *schema = find_schema(reader, schema_id(bytes), error);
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
    const struct schema *schema = find_schema(reader, schema_id(framed), &lookup);
    if (!schema) {
        *error = lookup;
        return false;
    }
    return strcmp(schema->type, "JSON") == 0 ? parsed : refuse_type(schema, error);
}

/* No registry gives the id 0. Eight bytes may as well be an int64, so the registry has the say. */
static bool judge_key(struct framed_reader *reader, struct slice framed, bool *is_json,
                      struct error *error) {
    *is_json = schema_id(framed) && json_is_valid(reader->json, frame_contents(framed));
    if (!*is_json || framed.size != sizeof(int64_t))
        return true;
    const struct schema *schema =
        reader->schemas ? find_schema(reader, schema_id(framed), error) : NULL;
    *is_json = schema && strcmp(schema->type, "JSON") == 0;
    return schema || !reader->schemas || error->code != ERROR_UNAVAILABLE;
}

bool framed_read_text_key(struct framed_reader *reader, struct slice framed, struct sink *sink,
                          struct error *error) {
    struct slice text = frame_contents(framed);
    bool is_json;
    if (!judge_key(reader, framed, &is_json, error))
        return false;
    if (!is_json)
        return sink_send_scalar(sink, framed, value_text(framed));
    if (!reader->schemas)
        return refuse_without_registry(error);
    if (text.data[0] == '"')
        return json_read(reader->json, text, sink, error);
    return sink_send_scalar(sink, text, value_text(text));
}
