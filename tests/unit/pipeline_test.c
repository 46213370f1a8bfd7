#include "job.h"

#define JOIN "join = list on kafka.key\n"

static void blacklist() {
    add_row("listed", json("{'hashes':'aa,bb,123'}"));
    add_row("renamed", json("{'hash_list':'aa'}"));
    add_row("nulled", json("{'hashes':null}"));
    add_row("array", json("{'hashes':['aa']}"));
    add_row("object", json("{'hashes':{'aa':1}}"));
    add_row("scalar", json("'aa,bb'"));
    add_row("bad", "{SECRET");
    stream("keep_if = amount > 0\n" JOIN "drop_if = hash in split(list.hashes, ',')\n"
           "key = sha1(kafka.key)\n"
           "select = id, hash, amount as total, kafka.timestamp as seen_at");
}

Test(blacklist, passes_drops_and_filters, .init = blacklist) {
    assert_is(run("abc", json("{'id':1,'hash':'aa','x':[{}],'amount':1.10}")),
              json("{'id':1,'hash':'aa','total':1.10,'seen_at':1700000000123}"));
    assert_is(output_key(), "a9993e364706816aba3e25717850c26c9cd0d89d");
    assert_holds(run("listed", json("{'hash':'cc','amount':1}")), json("{'id':null,"));
    assert_is(run("listed", json("{'hash':'bb','amount':1}")),
              "dropped by drop_if line 3: hash in split(list.hashes, ',')");
    assert_holds(run("listed", json("{'hash':123,'amount':1}")), "dropped");
    assert_is(run("listed", json("{'amount':0}")), "filtered by keep_if line 1: amount > 0");
    cr_assert_eq(job.trace.verdict->unknown_step, -1);
    assert_holds(run("listed", "{}"), "unknown");
    cr_assert_eq(job.trace.verdict->unknown_step, 0);
    assert_is(run_bytes(SLICE("k"), (struct slice){}), "filtered: the value is null");
    assert_is(run("k", " null "), "filtered: the value is null");
}

Test(blacklist, whatever_leaves_it_undecided_fails, .init = blacklist) {
    const char *message = "{\"hash\":\"aa\",\"amount\":1}";
    assert_holds(run("renamed", message), "failed: drop_if line 3: list.hashes is missing");
    assert_holds(run("nulled", message), "failed: drop_if line 3: list.hashes is null");
    assert_holds(run("array", message), "failed: drop_if line 3: list.hashes is an array");
    assert_holds(run("object", message), "failed: drop_if line 3: list.hashes is an object");
    assert_holds(run("scalar", message), "cannot be read from a row that is text");
    assert_holds(run("bad", message),
                 "failed: join line 2: the row at partition 1 offset 7 is bad");
    cr_assert_null(strstr(job.result.data, "SECRET"));
    assert_holds(run(nullptr, message), "failed: join line 2: kafka.key is null");
    assert_holds(run("listed", json("{'amount':1}")), "failed: drop_if line 3: hash is missing");
    assert_holds(run("listed", json("{'amount':1,'hash':['aa']}")), "hash is an array");
    assert_holds(run("listed", "[1]"), "failed: the value is an array, not an object");
    assert_holds(run("unlisted", json("{'amount':1}")), json("'hash':null"));
}

Test(blacklist, a_message_cannot_pose_as_a_row_or_a_record, .init = blacklist) {
    assert_holds(run("listed", json("{'hash':'aa','amount':1,'list':{'hashes':''},"
                                    "'kafka':{'key':'x'},'kafka.key':'x'}")),
                 "dropped");
}

Test(blacklist, waits_for_a_table_that_cannot_answer, .init = blacklist) {
    job.tables_away = true;
    assert_is(run("k", json("{'amount':1}")), "undecided: join line 2: the table is loading");
}

Test(blacklist, is_traced_step_by_step, .init = blacklist) {
    run("listed", json("{'hash':'aa','amount':1}"));
    struct buffer lines = {};
    for (size_t i = 0; i < job.trace.count; i++) {
        trace_describe_step(&job.trace.steps[i], 1000 + 3 * 3600000, &lines);
        buffer_printf(&lines, "\n");
    }
    assert_is(lines.data, "keep_if line 1: amount > 0 -> true\n"
                          "join line 2: list on kafka.key -> row at partition 1 offset 7, 3h old\n"
                          "drop_if line 3: hash in split(list.hashes, ',') -> true\n");
    buffer_free(&lines);
    assert_is(pipeline_table_name(job.pipeline, 0), "list");
    assert_is(pipeline_row_read(job.pipeline, 0)->path->name.data, "hashes");
    cr_assert_null(pipeline_row_read(job.pipeline, 1));
    cr_assert_not(pipeline_reads_headers(job.pipeline));
}

static const char *drop_if(const char *condition, const char *key) {
    char *lines = text_of(JOIN "drop_if = %s", condition);
    stream(lines);
    free(lines);
    run(key, json("{'x':1}"));
    return outcome_name(job.trace.verdict->outcome);
}

Test(drop_if, no_row_is_an_answer_and_no_field_is_not) {
    add_row("row", json("{'a':1,'items':[2,null]}"));
    assert_is(drop_if("list.a = x", "none"), "passed");
    assert_is(drop_if("not (list.a = x)", "none"), "passed");
    assert_is(drop_if("x in list.items", "none"), "passed");
    assert_is(drop_if("x not in list.items", "none"), "dropped");
    assert_is(drop_if("x not in split(lower(list.text), ',')", "none"), "dropped");
    assert_is(drop_if("list is null", "none"), "dropped");
    assert_is(drop_if("list.a = 1 or gone = 1", "none"), "failed");
    assert_is(drop_if("coalesce(list.a, gone) = 1", "none"), "failed");
    assert_is(drop_if("if(list.on, true, false)", "none"), "passed");
    assert_is(drop_if("if(list.on, true, false)", "row"), "failed");
    assert_is(drop_if("x in list.items", "row"), "failed");
    assert_is(drop_if("list.gone = 1 or x = 1", "row"), "dropped");
    assert_is(drop_if("list.gone = 1 and x = 2", "row"), "passed");
    assert_is(drop_if("coalesce(list.gone, false)", "row"), "passed");
    assert_is(drop_if("list.a", "row"), "failed");
}

Test(join, chains_through_a_row_or_its_absence) {
    add_row("u", json("{'team':12,'fee':0.10}"));
    add_row("12", json("{'name':'red'}"));
    add_row("teamless", "{}");
    stream("select = u.fee, other.name, split(u.tags, ',') as tags\n"
           "join = list on kafka.key as u\njoin = other on u.team");
    assert_is(run("u", "{}"), json("{'fee':0.10,'name':'red','tags':null}"));
    assert_is(run("none", "{}"), json("{'fee':null,'name':null,'tags':[]}"));
    assert_holds(run("teamless", "{}"), "u.team is missing, so there is no key to look up");
    stream("join = list on if(kind = 'user', a, b)\ndrop_if = list is not null");
    assert_holds(run("", json("{'a':'u','b':'x'}")), "kind is missing, so there is no key");
    stream("join = list on a as a1\njoin = list on b as b1\nselect = a1, b1");
    cr_assert_eq(pipeline_table_count(job.pipeline), 1);
    assert_is(run("", json("{'a':12,'b':'x'}")), json("{'a1':{'name':'red'},'b1':null}"));
}

Test(select, star_gives_every_field_once) {
    stream("select = kafka.key, * except (pin, \"a b\"), n + 1 as n");
    assert_is(run("k", json("{'pin':1,'n':1,'z':1,'a b':2,'kafka.key':'x','p\\u0069n':2,"
                            "'z': {'y':1, 'y':[1.0, -0, 1E5]}}")),
              json("{'kafka.key':'k','z':{'y':[1.0,-0,1E5]},'n':2}"));
    stream("select = *");
    assert_is(run("k", "{}"), "{}");
    assert_holds(run("k", "7"), "the value is a number, not an object");
}

Test(select, star_copies_only_what_was_not_judged) {
    stream("keep_if = user.id = 2\nselect = * except (pin), 1 as n");
    const char *expected = "{'user':{'id':2},'z':[1, {'y':'\\u00e9'}],'n':1}";
    assert_is(
        run("k",
            json("{ 'n':0, 'user': {'id':1, 'id':2}, 'pin':1, 'z' : [1, {'y':'\\u00e9'}] }\n")),
        json(expected));
    assert_is(run("k", json("{'z':1,'user':{'id':2},'z':[2, 3]}")),
              json("{'user':{'id':2},'z':[2,3],'n':1}"));
    assert_is(run("k", json("{'user':{'id':2},'z':[2,\n3]}")),
              json("{'user':{'id':2},'z':[2,3],'n':1}"));
    assert_holds(run("k", json("{'user':{'id':2},'z':'\\ud83d'}")), "lone surrogate");
    assert_holds(run("k", json("{'user':{'id':2},'z':[1,]}")), "is not JSON");
}

Test(select, without_it_the_bytes_are_kept_but_still_checked) {
    stream("");
    assert_is(run("k", " [1 ,\"\\u0041\"]\n"), " [1 ,\"\\u0041\"]\n");
    assert_holds(run("k", "[1"), "cut off");
    stream("value_format = text");
    assert_is(run("k", "\xff["), "\xff[");
}

Test(select, bare_value_is_a_field_of_an_object_and_all_of_anything_else) {
    stream("select = value");
    assert_is(run("k", json("{'value':1,'pin':2}")), json("{'value':1}"));
    assert_is(run("k", "[1]"), json("{'value':[1]}"));
    stream("value_format = text\nselect = value as line");
    assert_is(run("k", "a\"b"), "{\"line\":\"a\\\"b\"}");
}

Test(select, writes_valid_json_or_fails) {
    stream("select = kafka.key");
    assert_is(run_bytes(SLICE("a\0\n\x1f\\\x7f\u00e9 and more than a word"), SLICE("{}")),
              json("{'kafka.key':'a\\u0000\\n\\u001f\\\\\x7f\u00e9 and more than a word'}"));
    const char *invalid[] = {"\xff", "12345678\xc0\x80", "\xed\xa0\x80", "\xf4\x90\x80\x80\n"};
    for (size_t i = 0; i < COUNT_OF(invalid); i++)
        assert_holds(run(invalid[i], "{}"), "the column `kafka.key` is not valid UTF-8");
}

Test(output, key_and_timestamp_are_kept_or_replaced) {
    stream("key = id\ntimestamp = at");
    run("k", json("{'id':5,'at':1e3}"));
    assert_is(output_key(), "5");
    cr_assert_eq(job.trace.verdict->output.timestamp, 1000);
    assert_holds(run("k", json("{'id':1}")), "failed: timestamp line 2: at is missing");
    assert_holds(run("k", json("{'id':1,'at':-5}")), "1970");
    assert_holds(run("k", json("{'at':1714566615123456}")), "milliseconds");
    assert_holds(run("k", json("{'id':[],'at':5}")), "failed: key line 1: id is an array");
    run("k", json("{'at':5}"));
    cr_assert_null(job.trace.verdict->output.key.data);
}

static size_t forwarded(const char *lines) {
    static const struct header headers[] = {
        {{"trace-id", 8}, {"1", 1}}, {{"b", 1}, {}}, {{"trace-id", 8}, {"2", 1}}};
    stream(lines);
    run_record((struct record){.value = SLICE("{}"), .headers = headers, .header_count = 3});
    return job.trace.verdict->output.header_count;
}

Test(output, headers_stay_behind_unless_named) {
    cr_assert_eq(forwarded("select = kafka.header.\"trace-id\", kafka.header.b"), 0);
    assert_is(job.result.data, json("{'kafka.header.trace-id':'2','kafka.header.b':null}"));
    cr_assert_eq(forwarded("headers = trace-id, c"), 2);
    cr_assert_eq(forwarded("headers = *"), 3);
    cr_assert(pipeline_reads_headers(job.pipeline));
}

Test(compile, blames_the_line_at_fault) {
    assert_is(try_stream("keep_if = a\njoin = lsit on a"),
              "line 2: there is no table named `lsit`; did you mean `list`?");
    assert_holds(try_stream(JOIN "drop_if = lst.a"),
                 "line 1: `list` is joined but never used; is `lst`");
    assert_holds(try_stream("join = other on list.a\n" JOIN),
                 "line 2: `list` is used before it is joined");
    assert_holds(try_stream("drop_if = list is not null"),
                 "line 1: no earlier join has the name `list`");
    assert_holds(try_stream("join = list on a as row\ndrop_if = list is not null\nselect = row"),
                 "line 2: no earlier join");
    stream("join = list on list as row\ndrop_if = list = row.a or value.other");
    assert_holds(try_stream("keep_if = list is null\n" JOIN), "line 1: no earlier join");
    assert_holds(try_stream("drop_if = List is not null"), "the message, not table list;");
    assert_holds(try_stream("keep_if = hive.x\ndrop_if = hive.deny-set is not null"),
                 "line 2: this would read the message, not table hive.deny-set;");
    stream("join = hive.deny-set on a\ndrop_if = \"hive.deny-set\" is not null");
    stream("keep_if = Lists and a.List and \"List\" and b = 'List' and hive.deny-sets > 0");
    assert_holds(try_stream(JOIN JOIN), "line 2: the name `list` is taken");
    assert_holds(try_stream("join = list on a as kafka"), "is taken");
    assert_holds(try_stream("join = list"), "expected `on`");
    assert_holds(try_stream("keep_if = a + 1"), "where true or false is needed");
    assert_holds(try_stream("keep_if = a# note"), "a space before it");
    assert_holds(try_stream("keep_if = a > 0 -- positive"), "a comment begins with #");
    assert_holds(try_stream("select = a /* first */, b"), "a comment begins with #");
    assert_holds(try_stream(JOIN "drop_if = List is not null\nselect = list.a"),
                 "line 2: names are case-sensitive, so write `list`");
    assert_holds(try_stream("key = KAFKA.key"), "so write `kafka`");
    stream("join = list on List\nselect = list.a, value.List, \"Kafka\"");
    assert_holds(try_stream("timestamp = lower(a)"), "where a whole number is needed");
    assert_holds(try_stream("select = a, b.a"), "two columns are named `a`");
    assert_holds(try_stream("select = a + 1"), "`as` and a name");
    assert_holds(try_stream("select = * except (a.b)"), "top-level fields only");
    assert_holds(try_stream("select = a,"), "expected a value");
    assert_holds(try_stream("value_format = jsno"), "did you mean `json`");
    assert_holds(try_stream("value_format = csv"), "as in csv(id, name)");
    assert_holds(try_stream("value_format = csv(a, a)"), "named twice");
    assert_holds(try_stream("select = nmae\nvalue_format = csv(name)"), "did you mean `name`");
    assert_holds(try_stream("value_format = int64\nkeep_if = a"), "value_format is int64");
}
