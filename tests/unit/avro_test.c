#include "job.h"

#include "format/schema.h"

/* A record of schema 1, from a string of bytes. */
#define FRAMED(bytes) SLICE("\0\0\0\0\1" bytes)

static struct schema *schemas[4];
static bool registry_away;

static const struct schema *find(void *context, uint32_t id, struct error *error) {
    if (registry_away)
        error_set(error, ERROR_UNAVAILABLE, "the registry is away");
    else if (id < COUNT_OF(schemas) && schemas[id])
        return schemas[id];
    else
        error_set(error, ERROR_NOT_FOUND, "no such schema");
    return nullptr;
}

/* Definitions are parted by semicolons. */
static void define(uint32_t id, const char *type, const char *definitions) {
    static const struct schema_source source = {.find = find};
    job.scope.schemas = &source;
    char *text = text_of("%s;", json(definitions));
    struct slice all = slice_of(text);
    for (char *at = text; (at = strchr(at, ';'));)
        *at++ = '\0';
    schema_free(schemas[id]);
    schemas[id] = schema_new(id, slice_of(type), all);
    free(text);
}

static const char *avro(const char *schema, struct slice record) {
    define(1, "AVRO", schema);
    table("value_format = avro");
    return decode(SLICE("k"), record);
}

Test(avro, reads_every_primitive) {
    assert_is(avro("'null'", FRAMED("")), "deleted");
    assert_is(avro("'boolean'", FRAMED("\1")), "true");
    assert_is(avro("{'type':'int'}", FRAMED("\xff\xff\xff\xff\x0f")), "-2147483648");
    assert_is(avro("'long'", FRAMED("\xfe\xff\xff\xff\xff\xff\xff\xff\xff\1")),
              "9223372036854775807");
    assert_is(avro("'float'", FRAMED("\xcd\xcc\xcc\x3d")), "0.1");
    assert_is(avro("'float'", FRAMED("\0\0\x80\xff")), json("'-Infinity'"));
    assert_is(avro("'double'", FRAMED("\x9a\x99\x99\x99\x99\x99\xb9\xbf")), "-0.1");
    assert_is(avro("'double'", FRAMED("\0\0\0\0\0\0\xf8\x7f")), json("'NaN'"));
    assert_is(avro("'string'", FRAMED("\6\u00e9\n")), json("'\u00e9\\n'"));
    assert_is(avro("['bytes']", FRAMED("\0\4\xff\0")), json("'/wA='"));
    assert_is(avro("'bytes'", FRAMED("\xff\0")), json("'/wA='"));
}

Test(avro, reads_every_compound) {
    assert_is(avro("{'type':'enum','name':'e','symbols':['A','B']}", FRAMED("\2")), json("'B'"));
    assert_is(avro("{'type':'fixed','name':'f','size':3}", FRAMED("abc")), json("'YWJj'"));
    assert_is(avro("{'type':'array','items':['null','int']}", FRAMED("\4\0\2\6\1\4\2\1\0")),
              "[null,3,-1]");
    assert_is(avro("{'type':'map','values':'int'}", FRAMED("\6\2a\2\2b\4\2a\6\0")),
              json("{'b':2,'a':3}"));
    assert_is(avro("{'type':'record','name':'r','fields':[]}", FRAMED("")), "{}");
}

#define DECIMAL(scale) "{'type':'bytes','logicalType':'decimal','precision':40,'scale':" #scale "}"

Test(avro, logical_types_keep_every_digit) {
    assert_is(avro(DECIMAL(2), FRAMED("\4\x30\x34")), "123.40");
    assert_is(avro(DECIMAL(3), FRAMED("\2\xfb")), "-0.005");
    assert_is(avro(DECIMAL(1), FRAMED("\2\0")), "0.0");
    assert_is(avro(DECIMAL(0), FRAMED("\2\x80")), "-128");
    assert_is(avro(DECIMAL(2), FRAMED("\x12\xff\0\0\0\0\0\0\0\0")), "-184467440737095516.16");
    assert_is(avro("{'type':'fixed','name':'d','size':3,'logicalType':'decimal','precision':5}",
                   FRAMED("\0\0\x0c")),
              "12");
    assert_is(avro("{'type':'fixed','name':'u','size':16,'logicalType':'uuid'}",
                   FRAMED("0123456789abcde\xff")),
              json("'30313233-3435-3637-3839-6162636465ff'"));
    assert_is(avro("{'type':'long','logicalType':'timestamp-micros'}", FRAMED("\x80\1")), "64");
}

#define LIST "{'type':'record','name':'a.List','fields':[{'name':'next','type':['null','List']}]}"

Test(avro, names_resolve_through_namespaces_and_references) {
    assert_is(avro(LIST, FRAMED("\2\0")), json("{'next':{'next':null}}"));
    assert_is(avro("{'type':'enum','name':'E','namespace':'x','symbols':['X']};"
                   "{'type':'record','name':'R','namespace':'y','fields':["
                   "{'name':'a','type':{'type':'enum','name':'E','symbols':['Y']}},"
                   "{'name':'b','type':'x.E'},{'name':'c','type':{'type':'E'}}]}",
                   FRAMED("\0\0\0")),
              json("{'a':'Y','b':'X','c':'Y'}"));
}

Test(avro, bad_schemas_are_named) {
    assert_holds(avro("'Nowhere'", FRAMED("")),
                 "not valid Avro: it refers to the undefined type `Nowhere`");
    assert_holds(avro("{", FRAMED("")), "it is cut off");
    assert_holds(avro("[['int']]", FRAMED("")), "a union directly within a union");
    assert_holds(avro("{'type':'record','name':'r'}", FRAMED("")), "no parts");
    assert_holds(avro("{'type':'array'}", FRAMED("")), "a type is missing");
    assert_holds(avro("{'type':'fixed','name':'f','size':-1}", FRAMED("")), "no usable size");
    assert_holds(avro(DECIMAL(1000000000), FRAMED("")), "scale");
}

#define HUGE "\xfe\xff\xff\xff\xff\xff\xff\xff\x7f"

Test(avro, bad_records_are_refused_quickly, .timeout = 30) {
    assert_holds(avro("'string'", FRAMED(HUGE "a")), "bad: the value does not fit its Avro schema");
    assert_holds(avro("'string'", FRAMED("\1")), "a length in it is wrong");
    assert_holds(avro("'string'", FRAMED("\2\xff")), "UTF-8");
    assert_holds(avro("'int'", FRAMED("\x80")), "cut off");
    assert_holds(avro("'int'", FRAMED("\0\0")), "left over");
    assert_holds(avro("'int'", FRAMED(HUGE)), "32 bits");
    assert_holds(avro("'long'", FRAMED("\xff\xff\xff\xff\xff\xff\xff\xff\xff\2")), "64 bits");
    assert_holds(avro("'boolean'", FRAMED("\2")), "neither");
    assert_holds(avro("['int']", FRAMED("\2\0")), "does not exist");
    assert_holds(avro(DECIMAL(0), FRAMED("\0")), "a decimal is empty");
    assert_holds(avro("{'type':'array','items':'null'}", FRAMED(HUGE "\0")), "unfolds");
    assert_holds(
        avro("{'type':'record','name':'r','fields':[{'name':'a','type':'r'}]}", FRAMED("")),
        "nested more than 1000");
    assert_holds(avro("'int'", SLICE("{\"a\":1}")), "lacks the Schema Registry's five-byte prefix");
}

#define PAIR(first, second)                                                                    \
    "{'type':'record','name':'K','fields':[{'name':'" first "','type':'int'},{'name':'" second \
    "','type':'int'}]}"

Test(avro, equal_keys_match_whichever_schema_wrote_them) {
    define(1, "AVRO", PAIR("a", "b"));
    define(2, "AVRO", PAIR("b", "a"));
    table("key_format = avro");
    decode(FRAMED("\2\4"), SLICE("1"));
    assert_is(job_say(job.change.key), json("{'a':1,'b':2}"));
    decode(SLICE("\0\0\0\0\2\4\2"), SLICE("1"));
    assert_is(job_say(job.change.key), json("{'a':1,'b':2}"));
    stream("key_format = avro\nvalue_format = avro\nselect = kafka.key.b, a");
    assert_is(run_bytes(FRAMED("\2\4"), SLICE("\0\0\0\0\2\6\x08")),
              json("{'kafka.key.b':2,'a':4}"));
}

Test(registry, being_away_is_never_the_records_fault) {
    registry_away = true;
    assert_is(avro("'int'", FRAMED("\2")), "later: the registry is away");
    table("key_format = avro");
    assert_is(decode(FRAMED("\2"), (struct slice){}), "later: the registry is away");
    stream("value_format = avro");
    assert_is(run_bytes(SLICE("k"), FRAMED("\2")), "undecided: the registry is away");
    assert_holds(run_bytes(SLICE("k"), SLICE("\0\x80\0\0\0\2")), "the registry does not have");
    registry_away = false;
    assert_is(run_bytes(SLICE("k"), SLICE("\0\0\0\1\0\2")),
              "failed: the value has schema id 256, which the registry does not have");
}

Test(registry, framing_needs_one) {
    assert_holds(try_table("value_format = avro"), "avro needs a [registry]");
    table("");
    assert_holds(decode(SLICE("k"), FRAMED("{}")), "five-byte prefix; set url in [registry]");
    assert_holds(decode(FRAMED("\"key\""), SLICE("1")),
                 "unreadable: the key begins with the Schema Registry's");
    assert_is(decode(FRAMED("\xff"), SLICE("1")), "1");
    cr_assert(slice_equal(job.change.key, FRAMED("\xff")));
    assert_is(decode(SLICE("\0\0\0\0\0"
                           "123"),
                     SLICE("1")),
              "1");
}

Test(registry, framed_json_is_json_and_nothing_else_is) {
    define(1, "JSON", "");
    define(2, "AVRO", "'int'");
    define(3, "PROTOBUF", "");
    table("");
    assert_is(decode(FRAMED("\"k\""), FRAMED("{\"a\":1}")), json("{'a':1}"));
    assert_is(job_say(job.change.key), "k");
    assert_is(decode(FRAMED("{\"id\":1}"), FRAMED("2")), "2");
    assert_is(job_say(job.change.key), json("{'id':1}"));
    assert_holds(decode(SLICE("k"), FRAMED("{")), "cut off");
    assert_holds(decode(SLICE("k"), SLICE("\0\0\0\0\2"
                                          "2")),
                 "is Avro; set its format to avro");
    assert_holds(decode(SLICE("k"), SLICE("\0\0\0\0\3\0\x08\1")),
                 "Protobuf, which is not supported");
    table("key_format = json\nvalue_format = avro");
    assert_holds(decode(FRAMED("[1]"), FRAMED("{}")), "is JSON; set its format to json");
    assert_is(job_say(job.change.key), "[1]");
    assert_holds(decode(SLICE("1"), SLICE("\0\0\0\0\3\0\x08\1")), "Protobuf");
}

Test(keys, beside_avro_values_are_not_taken_for_text_unless_that_is_stated) {
    define(1, "AVRO", "'int'");
    table("value_format = avro");
    assert_holds(decode(FRAMED("\2"), FRAMED("\2")), "unreadable: the key looks like Avro");
    assert_is(decode(SLICE("\0\0\0\0\0\0\0\7"), FRAMED("\2")), "1");
    assert_holds(row_format_signature(job.format), "key_format = text by default;");
    table("key_format = text\nvalue_format = avro");
    assert_is(decode(FRAMED("\2"), FRAMED("\2")), "1");
    assert_holds(row_format_signature(job.format), "key_format = text;");
    stream("value_format = avro\nkey = sha1(kafka.key)");
    assert_holds(run_bytes(FRAMED("\2"), FRAMED("\2")), "failed: the key looks like Avro");
}

Test(keys, of_eight_bytes_are_framed_only_if_the_registry_says_so) {
    table("");
    assert_holds(decode(FRAMED("123"), SLICE("1")), "or the format to int64");
    define(1, "JSON", "");
    define(2, "AVRO", "'int'");
    table("");
    assert_holds(decode(SLICE("\0\0\0\0\2[1]"), SLICE("1")), "if it is an int64");
    assert_holds(decode(SLICE("\0\0\0\1\0[1]"), SLICE("1")), "if it is an int64");
    decode(FRAMED("123"), SLICE("1"));
    assert_is(job_say(job.change.key), "123");
    registry_away = true;
    assert_is(decode(SLICE("\0\0\0\0\3[1]"), SLICE("1")), "later: the registry is away");
}
