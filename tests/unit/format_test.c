#include "job.h"

#include "base/utf8.h"

#include <msgpack.h>

#define NONE ((struct slice){})

static const char *row(const char *value) {
    return decode(SLICE("k"), slice_of(value));
}

static void plain_table() {
    table("");
}

TestSuite(json, .init = plain_table);

Test(json, survives_storage_digit_for_digit) {
    const char *texts[] = {
        "{'a':[],'':{},'b':[null,true,false,'\\u0000\\'']}",
        "[0,-0,1.0,1e400,127,128,-32,-33,-129,65536,-2147483649,4294967296]",
        "[9223372036854775807,9223372036854775808,-9223372036854775808,-9223372036854775809]",
        "[1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17]",
        "0.1000000000000000000000000001",
        "12",
        "true",
        "''",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_is(row(json(texts[i])), json(texts[i]));
    assert_is(row("\xef\xbb\xbf \"\\ud83d\\uDE00\\\\ud83d\"\r\n"), "\"\U0001F600\\\\ud83d\"");
}

Test(json, bad_text_is_named_and_does_not_touch_the_next) {
    const char *cases[][2] = {
        {"", "is empty"},
        {" \n", "is empty"},
        {"{'a':1", "cut off"},
        {"'abc", "cut off"},
        {"tru", "cut off"},
        {"-", "cut off"},
        {"{}{}", "trailing bytes"},
        {"{} 'x", "trailing"},
        {"1 2", "trailing"},
        {"{}]", "trailing"},
        {"01", "trailing"},
        {"[1,]", "not JSON"},
        {"{a:1}", "not JSON"},
        {"NaN", "not JSON"},
        {"'\t'", "not JSON"},
        {"[\f]", "control"},
        {"'\xc0\x80'", "UTF-8"},
        {"'\xed\xa0\x80'", "UTF-8"},
        {"'\\ud800'", "lone surrogate"},
        {"{'\\udc00':1}", "lone surrogate"},
        {"'\\ud800\\u0041'", "lone surrogate"},
        {"'\\ud800\\\\u'", "lone surrogate"},
        {"/**/1", "not JSON"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_holds(row(json(cases[i][0])), cases[i][1]);
        cr_assert_eq(job.change.row.kind, ROW_BAD);
        assert_is(row("12"), "12");
        assert_is(row("[3] "), "[3]");
    }
    assert_holds(decode(SLICE("k"), SLICE("{}\0")), "trailing bytes");
}

Test(json, a_lone_surrogate_matters_only_where_it_is_read) {
    stream("select = a");
    assert_is(run("k", json("{'b':'\\ud83d','a':'\\n'}")), json("{'a':'\\n'}"));
    assert_holds(run("k", json("{'a':'\\ud83d'}")), "lone surrogate");
}

Test(json, the_last_of_repeated_names_wins) {
    const char *text = "{'a':'\\n','b':[1],'a':{'c':1,'c':2},'b':2,'d':1,'\\u0064':'\\t'}";
    assert_is(row(json(text)), json("{'a':{'c':2},'b':2,'d':'\\t'}"));
    stream("select = a.c, b, d");
    assert_is(run("k", json(text)), json("{'c':2,'b':2,'d':'\\t'}"));
}

static const char *after_unread_field(const char *contents, const char *rest) {
    char *text = text_of("{'a':1,'x':[%999s%s]%s", "", contents, rest);
    const char *result = run("k", json(text));
    free(text);
    return result;
}

Test(json, a_field_that_is_not_read_is_still_checked) {
    stream("select = a");
    assert_is(after_unread_field("{'a' : [-0.5e+1, true,false,null,'\\u00e9\\''], 'b':{}}", "}"),
              json("{'a':1}"));
    assert_is(after_unread_field("", " ,'y':[],'a':[2]}"), json("{'a':[2]}"));
    const char *faults[] = {"1,",      "01",   "1.",    "-",     "1e",       "nul", "'\\x'",
                            "'\\u12'", "'\t'", "{1:1}", "{'a'}", "{'a':1,}", "[}",  "1 2"};
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        assert_holds(after_unread_field(faults[i], "}"), "failed: the value is not JSON");
    assert_holds(after_unread_field("", ".5}"), "not JSON near byte 101");
    assert_holds(after_unread_field("", ""), "cut off");
    assert_holds(after_unread_field("", "}}"), "trailing bytes after its JSON ends at byte 1013");
}

Test(json, fields_that_are_read_are_found_among_any_others) {
    stream("select = a, b");
    const char *texts[] = {
        "{'x':1,'a':1,'y':{'a':3},'z':'}','b':2}",
        " { 'x' : [ ] , 'y':0 , 'a' : 1 , 'b' : 2 , '' : null } ",
        "{'a':0,'b':2,'x':0,'y':0,'\\u0061':1,'z':0}",
        "{'x':0,'a\\'':0,'ab':0,'a':1,'y':-1e9,'b':2,'z':7}",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_is(run("k", json(texts[i])), json("{'a':1,'b':2}"));
    assert_holds(run("k", json("{'a':1,'x':1,'y':2")), "cut off");
    assert_holds(run("k", json("{'a':1,'x':1,}")), "not JSON");
    assert_holds(run("k", json("{'a':1,'x':1,'y':2x}")), "not JSON");
}

static char *nested(size_t depth) {
    char *text = allocate(2 * depth + 1, 1);
    memset(text, '[', depth);
    memset(text + depth, ']', depth);
    return text;
}

Test(json, nesting_is_limited) {
    char *deepest = nested(LIMIT_NESTING);
    char *too_deep = nested(LIMIT_NESTING + 1);
    assert_is(row(deepest), deepest);
    assert_is(row(too_deep), "bad: the value is nested more than 1000 deep");
    free(deepest);
    free(too_deep);
}

/* In quadratic time this would take minutes. */
Test(json, many_names_take_linear_time, .timeout = 60) {
    enum { DISTINCT = 300000 };
    struct buffer text = {};
    for (int i = 0; i < 2 * DISTINCT; i++)
        buffer_printf(&text, "%c\"%d\":%d", i ? ',' : '{', i % DISTINCT, i / DISTINCT);
    buffer_printf(&text, "}");
    cr_assert_str_eq(row(text.data) + 1, strstr(text.data, "\"0\":1"));
    buffer_free(&text);
}

static const char *on_the_wire(const char *text) {
    static char printed[256];
    struct buffer wire = {};
    msgpack_unpacked unpacked;
    row(text);
    cr_assert(stored_row_to_wire(job.change.row.value, &wire));
    msgpack_unpacked_init(&unpacked);
    cr_assert_eq(msgpack_unpack_next(&unpacked, wire.data, wire.size, nullptr),
                 MSGPACK_UNPACK_SUCCESS);
    msgpack_object_print_buffer(printed, sizeof printed, unpacked.data);
    msgpack_unpacked_destroy(&unpacked);
    buffer_free(&wire);
    return printed;
}

Test(json, reaches_the_wire_as_plain_messagepack) {
    assert_is(on_the_wire("{\"a\":[-1,\"x\",null]}"), "{\"a\"=>[-1, \"x\", nil]}");
    assert_is(on_the_wire("[2.5,-1e2,18446744073709551615,18446744073709551616]"),
              "[2.500000, -100, 18446744073709551615, 18446744073709551616.000000]");
    assert_is(on_the_wire("0.25"), "0.250000");
}

/* Files hold these bytes, so this can only be added to. */
Test(json, the_stored_form_is_fixed) {
    row(json("{'a':[1,'x']}"));
    cr_assert(slice_equal(job.change.row.value, SLICE("\x81\xa1"
                                                      "a\x92\x01\xa1x")));
    row("[1.5]");
    cr_assert(slice_equal(job.change.row.value, SLICE("\xc1\x91\xc7\x03\x01"
                                                      "1.5")));
}

Test(json, a_damaged_row_is_refused) {
    struct buffer out = {};
    cr_assert_not(stored_row_to_json(SLICE("\xdd\xff\xff\xff\xff"), &out));
    cr_assert_not(stored_row_to_json(SLICE("\x81\x01\x01"), &out));
    cr_assert_not(stored_row_to_wire(SLICE("\xc1\x92\x01\xa5x"), &out));
    cr_assert_eq(out.size, 0);
    buffer_free(&out);
}

Test(json, connects_wrapper_is_opened) {
    assert_is(row(json("{'schema':{'type':'struct','fields':[{}]},'payload':{'a':[1]}}")),
              json("{'a':[1]}"));
    assert_is(row(json(" { 'payload':7,'schema':null}")), "7");
    assert_is(row(json("{'schema':null,'payload':null}")), "deleted");
    assert_is(row(json("\xef\xbb\xbf{'schema':null,'payload':7}")), "7");
    assert_is(row(json("{'schema':1,'payload':[1],'payload':[2],'schema':null}")), "[2]");
    assert_is(row(json("{'schema':null,'payload':1,'schema':{}}")),
              json("{'payload':1,'schema':{}}"));
    const char *others[] = {"{'schema':'v1','payload':1}",
                            "{'schema':{'type':1},'payload':1,'c':2}", "{'payload':{'a':1}}",
                            "{'schema':{'a':{'type':1}},'payload':1}"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_is(row(json(others[i])), json(others[i]));
}

Test(json, a_wrapper_is_checked_whole) {
    assert_holds(row(json("{'schema':{'type':'\xff'},'payload':7}")), "not valid UTF-8");
    assert_holds(row(json("{'schema':{'type':01},'payload':7}")), "is not JSON");
    assert_holds(row(json("{'schema':null,'payload':7} 8")), "trailing bytes");
}

Test(json, wanted_members_are_found_however_they_are_written) {
    stream("select = a, b");
    const char *texts[] = {
        "{'a':1.50,'x':[{'a':2}],'b':['\\n']}", " {\n'b' : [ '\\n' ] , 'a'\t:1.50 }\r\n",
        "{'a':{'b':0},'b':['\\n'],'a':1.50}", "{'b':['\\n'],'a':0,'\\u0061':1.50}"};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_is(run("k", json(texts[i])), json("{'a':1.50,'b':['\\n']}"));
    assert_is(run("k", json("{'x':1}")), json("{'a':null,'b':null}"));
    assert_holds(run("k", json("{'a':1,'b':2,}")), "is not JSON");
    assert_holds(run("k", json("{'a':1,\v'b':2}")), "control character");
}

Test(json, a_fault_in_a_payload_is_not_taken_for_missing_fields) {
    stream("drop_if = a is not null\nselect = b");
    assert_holds(run("k", json("{'schema':null,'payload':{'a':1,'b':'\\ud83d'}}")),
                 "lone surrogate");
    assert_holds(run("k", json("{'payload':{'a':1,'b':'\\ud83d'},'schema':null}")),
                 "lone surrogate");
    assert_is(run("k", json("{'payload':{'b':'\\ud83d'},'b':2}")), json("{'b':2}"));
}

Test(csv, reads_one_line) {
    table("value_format = csv(a, first-name)");
    assert_is(row("\xef\xbb\xbf 1,\"x,\"\"\n\"\r\n"),
              "{\"a\":\" 1\",\"first-name\":\"x,\\\"\\n\"}");
    assert_is(row(","), json("{'a':'','first-name':''}"));
    assert_holds(row("1;2"), "has 1 comma-separated field, but csv(...) names 2");
    assert_holds(row("1,2,3"), "has 3 comma");
    assert_holds(row("1\n2"), "2 lines");
    assert_holds(row("1,\"2"), "double quote");
    assert_holds(row("1,\xff"), "UTF-8");
    assert_is(row("1,2"), json("{'a':'1','first-name':'2'}"));
}

Test(keys, have_parts_and_a_whole) {
    stream("key_format = csv(k)\nselect = kafka.key, kafka.key.k");
    assert_is(run("", "{}"), json("{'kafka.key':'','kafka.key.k':''}"));
    assert_is(run(nullptr, "{}"), json("{'kafka.key':null,'kafka.key.k':null}"));
    assert_holds(run("a,b", "{}"), "failed: the key has 2 comma");
    stream("key_format = json\nselect = kafka.key, kafka.key.id");
    assert_is(run("{\"id\": 1}", "{}"), "{\"kafka.key\":\"{\\\"id\\\": 1}\",\"kafka.key.id\":1}");
    assert_holds(run("1", "{}"), "the key is a number, not an object");
}

Test(keys, integers_are_as_java_writes_them) {
    stream("key_format = int32\nvalue_format = int64\nselect = kafka.key, value");
    assert_is(run_bytes(SLICE("\xff\xff\xff\xfe"), SLICE("\0\0\0\1\0\0\0\0")),
              json("{'kafka.key':-2,'value':4294967296}"));
    assert_holds(run("abcd", "12"), "the value has 2 bytes, but an int64 has 8");
    table("key_format = int64");
    decode(SLICE("\0\0\0\0\0\0\3\xe9"), SLICE("1"));
    assert_is(job_say(job.change.key), "1001");
}

Test(rows, follow_the_record) {
    table("");
    assert_is(row_format_signature(job.format), "key_format = text; value_format = json");
    cr_assert(row_format_is_plain(job.format));
    assert_is(decode(NONE, SLICE("1")), "skipped");
    assert_is(decode(SLICE(""), NONE), "deleted");
    assert_is(decode(SLICE("\0\xff"), SLICE("null")), "deleted");
    cr_assert(slice_equal(job.change.key, SLICE("\0\xff")));
    cr_assert(job.change.row.partition == 1 && job.change.row.offset == 7);
    table("key_format = int32\nvalue_format = text");
    assert_holds(decode(SLICE("abc"), SLICE("x")), "unreadable: the key has 3 bytes");
    assert_is(decode(SLICE("abc"), NONE), "deleted");
    cr_assert(job.change.unreadable_key && slice_equal(job.change.key, SLICE("abc")));
    assert_is(decode(SLICE("abcd"), SLICE("null")), "\"null\"");
    assert_is(decode(SLICE("abcd"), SLICE("\xff")), "bad: the value is not valid UTF-8");
}

Test(rows, are_projected) {
    struct slice key = SLICE("{\"id\":1001}");
    table("key_format = json\nkey = kafka.key.id\nvalue = after");
    assert_holds(row_format_signature(job.format), "; key = kafka.key.id; value = after");
    cr_assert(row_format_is_projected(job.format));
    assert_is(decode(key, slice_of(json("{'after':{'a':1},'ts':1.5}"))), json("{'a':1}"));
    assert_is(job_say(job.change.key), "1001");
    assert_is(decode(key, slice_of(json("{'after':null}"))), "deleted");
    assert_is(decode(key, NONE), "deleted");
    assert_holds(decode(key, slice_of(json("{'a':1}"))), "bad: after is missing");
    assert_holds(decode(SLICE("{}"), SLICE("{}")), "unreadable: kafka.key.id is missing");

    table("value = if(gone, null, after.a)");
    assert_is(row(json("{'gone':null,'after':{'a':1}}")), "1");
    assert_is(row(json("{'gone':false,'after':null}")), "deleted");
    assert_holds(row(json("{'after':{'a':1}}")), "bad: gone is missing");
    assert_holds(try_table("key = id"), "line 1: a table's key can only be made from kafka.key");
}

Test(rows, a_truncate_event_is_not_passed_over) {
    table("key_format = json\nkey = kafka.key.id\nvalue = after");
    assert_holds(decode(NONE, slice_of(json("{'after':null,'op':'t'}"))),
                 "unreadable: it is a Debezium truncate");
    cr_assert(job.change.key.data && !job.change.key.size);
    assert_is(decode(NONE, slice_of(json("{'after':{},'op':'c'}"))), "skipped");
}

Test(text, a_stray_byte_is_found_wherever_it_lies) {
    char text[150];
    memset(text, 'a', sizeof text);
    for (size_t at = 0; at < sizeof text; at++) {
        text[at] = '\x80';
        cr_assert(utf8_is_valid((struct slice){text, at}));
        for (size_t size = at + 1; size <= sizeof text; size++)
            cr_assert_not(utf8_is_valid((struct slice){text, size}));
        text[at] = 'a';
    }
}
