#include "config/config.h"

#include "base/duration.h"
#include "base/files.h"
#include "base/memory.h"
#include "pipeline/trace.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Lines 1 to 4, and 1 to 7. */
#define TABLE "[kafka]\nbootstrap.servers = b:9092\n[table t]\ntopic = rows\n"
#define STREAM TABLE "[stream s]\nfrom = in\nto = out\n"

static struct config *loaded;

static void unload() {
    config_free(loaded);
    loaded = nullptr;
}

TestSuite(config, .fini = unload);

static const struct config *load(const char *text) {
    struct error error;
    unload();
    loaded = config_parse("f", slice_of(text), CONFIG_WHOLE, &error);
    cr_assert_not_null(loaded, "%s\n%s", text, error.text);
    return loaded;
}

static const char *mistake(const char *text) {
    static struct error error;
    cr_assert_null(config_parse("f", slice_of(text), CONFIG_WHOLE, &error), "accepted:\n%s", text);
    return error.text;
}

static void assert_mistake(const char *text, const char *place, const char *cause) {
    const char *said = mistake(text);
    cr_expect(slice_starts_with(slice_of(said), slice_of(place)) && strstr(said, cause),
              "%s\ngave: %s\nnot: %s ... %s", text, said, place, cause);
}

static const char *property(struct settings settings, const char *name) {
    return settings_find(settings, name)->text;
}

Test(config, gives_the_defaults) {
    const struct config *config = load(STREAM);
    cr_assert_str_eq(config->server.state_dir, "/var/lib/ktabled");
    cr_assert_str_eq(config->server.rpc.socket, "/run/ktabled/ktabled.sock");
    cr_assert_null(config->server.http.host);
    cr_assert_eq(config->server.log_level, LEVEL_INFO);
    cr_assert_eq(config->tables->max_staleness_ms, 30000);
    cr_assert_eq(config->tables->min_rows, TABLE_UNSET);
    cr_assert_eq(config->tables->tombstone_retention_ms, TABLE_UNSET);
    const struct stream_options *stream = config->streams;
    cr_assert_str_eq(stream->group, "ktabled-s");
    cr_assert(stream->threads == 1 && stream->start.kind == START_EARLIEST);
    cr_assert(!stream->exactly_once && !stream->freshness_ms && !stream->commit_interval_ms);
}

Test(config, fills_every_option) {
    const struct config *config =
        load("[stream s]\nfrom = a,\n  b,\nto = c\ndead_letter = d\ndropped_to = e\ngroup = g\n"
             "start = 2024-05-01 12:30+02:00\nthreads = 3\nguarantee = exactly_once\n"
             "commit_interval = 2s\nfreshness = 5s\njoin = t on x\ndrop_if = t.y\n"
             "kafka.client.rack = own\n" TABLE
             "max_staleness = 1m\nmin_rows = 0\ntombstone_retention = 7d\n"
             "[server]\nstate_dir = /a b\nsocket = /s\nsocket_group = web\nhttp = [::1]:80\n"
             "log_level = debug\nlog_format = json\n");
    const struct server_options *server = &config->server;
    cr_assert_str_eq(server->state_dir, "/a b");
    cr_assert_str_eq(server->rpc.socket_group, "web");
    cr_assert_str_eq(server->http.host, "::1");
    cr_assert(server->http.port == 80 && server->log_level == LEVEL_DEBUG &&
              server->log_format == LOG_AS_JSON);
    const struct table_options *table = config->tables;
    cr_assert(table->max_staleness_ms == 60000 && table->min_rows == 0 &&
              table->tombstone_retention_ms == 604800000);
    cr_assert_null(settings_find(table->kafka, "client.rack"));
    const struct stream_options *stream = config->streams;
    cr_assert(stream->from_count == 2 && *stream->from[1] == 'b' && *stream->to == 'c' &&
              *stream->dead_letter == 'd' && *stream->dropped_to == 'e' && *stream->group == 'g');
    cr_assert(stream->start.kind == START_TIME && stream->start.time_ms == 1714559400000);
    cr_assert(stream->threads == 3 && stream->exactly_once && stream->commit_interval_ms == 2000 &&
              stream->freshness_ms == 5000);
    cr_assert_str_eq(property(stream->kafka, "bootstrap.servers"), "b:9092");
    cr_assert_str_eq(property(stream->kafka, "client.rack"), "own");
}

Test(config, partitions_imply_the_sources) {
    const struct stream_options *stream =
        load(TABLE "[stream s]\npartitions = a:0, b:2,a:1\nto = out")->streams;
    cr_assert(stream->from_count == 2 && stream->partition_count == 3);
    cr_assert(*stream->partitions[1].topic == 'b' && stream->partitions[1].partition == 2);
}

Test(config, reads_a_file_however_it_was_typed_or_saved) {
    static const char *const forms[] = {
        "\xEF\xBB\xBF[kafka]\r\nbootstrap.servers=b\r\n[table t]\r\ntopic=rows\r\nmin_rows=7\r\n",
        "[kafka]\rbootstrap.servers=b\r[table t]\rtopic=rows\rmin_rows=7",
        "  [kafka]\n\tbootstrap.servers = b\n  [table t]\n  topic = rows\n      min_rows = 7\n",
        "[Kafka]\nBootstrap.Servers = b\n[ TABLE  t ]\nTopic = rows\nMIN_ROWS = 7\n",
        "# a\n[server]\n[secrets]\n[kafka] ; b\nbootstrap.servers = b # c\n\n[table t]\n"
        "  ; d\ntopic = rows\t; it's e\nmin_rows = 7 #\n",
        "[kafka]\nbootstrap.servers: \"b\"\n[table \"t\"]\ntopic: 'rows'\n  min_rows: 7\n",
        "[kafka]\nbootstrap.servers\xC2\xA0=\xC2\xA0"
        "b\xC2\xA0\n[table\xC2\xA0t]\n\xC2\xA0topic = rows\nmin_rows = 7\n",
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        const struct table_options *table = load(forms[i])->tables;
        cr_assert_str_eq(table->name, "t");
        cr_assert_str_eq(table->topic, "rows");
        cr_assert_eq(table->min_rows, 7);
        cr_assert_str_eq(property(table->kafka, "bootstrap.servers"), "b");
    }
}

/* The output's value, or the verdict in words. */
static const char *output(const char *text, const char *value) {
    static struct buffer said;
    struct pipeline_runner *runner = pipeline_runner_new(load(text)->streams->pipeline);
    struct record record = {.topic = "in", .key = SLICE("k"), .value = slice_of(value)};
    struct trace trace = pipeline_trace(runner, &record, &(struct row_source){});
    said.size = 0;
    if (trace.verdict->outcome == OUTCOME_PASS)
        buffer_append_slice(&said, trace.verdict->output.value);
    else
        trace_describe_verdict(&trace, &said);
    buffer_append_byte(&said, '\0');
    pipeline_runner_free(runner);
    return said.data;
}

Test(config, continues_an_expression_on_indented_lines) {
    cr_assert_str_eq(output(STREAM
                            "select =\n  a, # first\n\n  # none\n  b \\\n  as c\n  threads = 2",
                            "{\"a\":1,\"b\":2}"),
                     "{\"a\":1,\"c\":2}");
    cr_assert_eq(loaded->streams->threads, 2);

    cr_assert_str_eq(output(STREAM "keep_if = (a = 1)or\n  b = 2", "{\"b\":2}"), "{\"b\":2}");

    const char *condition = STREAM "keep_if = a = 1 AND\n  threads = 2\n  or a = 3\n";
    cr_assert_str_eq(output(condition, "{\"a\":1,\"threads\":2}"), "{\"a\":1,\"threads\":2}");
    cr_assert_str_eq(output(condition, "{\"a\":3}"), "{\"a\":3}");
    cr_assert_str_eq(output(condition, "{\"a\":1,\"threads\":1}"),
                     "filtered by keep_if line 8: a = 1 AND threads = 2 or a = 3");
    cr_assert_eq(loaded->streams->threads, 1);
}

Test(config, keeps_what_is_within_quotes) {
    cr_assert_str_eq(output(STREAM "select = 'a ; b''s #\xC2\xA0' as \"x #\" ; a comment", "{}"),
                     "{\"x #\":\"a ; b's #\xC2\xA0\"}");
}

Test(config, takes_a_dollar_in_a_field_or_a_property) {
    cr_assert_str_eq(output(STREAM
                            "select = \"$id\" as id\nkafka.sasl.username = $ConnectionString",
                            "{\"$id\":1}"),
                     "{\"id\":1}");
}

Test(config, takes_a_secret_whole) {
    const struct config *config = load(TABLE "kafka.sasl.password = \"a\" ;b #c,\n  min_rows = 1");
    cr_assert_str_eq(property(config->tables->kafka, "sasl.password"), "\"a\" ;b #c,");
    cr_assert_eq(config->tables->min_rows, 1);
}

Test(config, takes_long_lines_and_names) {
    char *text = text_of(STREAM "select = %*s a\n[table %0*d]\ntopic = x\n[table %0*d]\ntopic = y",
                         500000, "", LIMIT_NAME_BYTES, 1, LIMIT_NAME_BYTES, 2);
    cr_assert_str_eq(output(text, "{\"a\":1,\"b\":2}"), "{\"a\":1}");
    cr_assert_eq(loaded->table_count, 3);
    cr_assert_eq(strlen(loaded->tables[2].name), LIMIT_NAME_BYTES);
    free(text);
}

Test(config, reads_durations) {
    static const struct {
        const char *text;
        int64_t ms;
    } good[] = {{"0", 0},           {"250ms", 250},     {"1.5s", 1500},     {"30 S", 30000},
                {"2 mins", 120000}, {"1h30m", 5400000}, {"1h 1s", 3601000}, {"7 days", 604800000}};
    static const char *const bad[] = {"",   "30",   "-1s",    "s",    "1e3s",  "0x1s",
                                      "1x", "1,5s", "1.2.3s", "infs", "1h 30", "99999d"};
    struct error error;
    int64_t ms;
    for (size_t i = 0; i < COUNT_OF(good); i++)
        cr_expect(duration_parse(good[i].text, &ms, &error) && ms == good[i].ms, "%s",
                  good[i].text);
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        cr_expect_not(duration_parse(bad[i], &ms, &error), "%s", bad[i]);
}

Test(config, names_the_place_and_the_cause_of_a_mistake) {
    static const char *const cases[][3] = {
        {"", "f has no [table NAME]", ""},
        {"topic = a", "f:1: ", "after a heading"},
        {TABLE "words", "f:5: ", "expected NAME = VALUE"},
        {TABLE "[table u", "f:5: ", "heading"},
        {TABLE "[table u] topic = a", "f:5: ", "heading"},
        {TABLE "[tabel u]", "f:5: ", "did you mean [table NAME]?"},
        {TABLE "[stream:u]", "f:5: ", "did you mean [stream NAME]?"},
        {TABLE "[table]", "f:5: ", "needs a name"},
        {TABLE "[server x]", "f:5: ", "takes no name"},
        {TABLE "[table ..]", "f:5: ", "a table's name"},
        {TABLE "[stream a/b]", "f:5: ", "a stream's name"},
        {TABLE "[table T]", "f:5: [table T]: ", "already on line 3"},
        {TABLE "[kafka]", "f:5: [kafka]: ", "already on line 1"},
        {TABLE "[table u]\n", "f:5: [table u]: ", "`topic` is missing"},
        {TABLE "[stream s]\nto = a", "f:5: [stream s]: ", "`from` is missing"},
        {"[table t]\ntopic = a", "f:1: [table t]: ", "bootstrap.servers"},
        {TABLE "Topic = b", "f:5: topic: ", "already set on line 4"},
        {TABLE "min_rows =", "f:5: min_rows: ", "needs a value"},
        {TABLE "min_rows = 1,000", "f:5: min_rows: ", "whole number"},
        {TABLE "min_rows = 99999999999999999999", "f:5: min_rows: ", "whole number"},
        {TABLE "max_staleness = 30", "f:5: max_staleness: ", "with its unit"},
        {TABLE "max_staleness = 0", "f:5: max_staleness: ", "longer than 0"},
        {TABLE "max-stalness = 1s", "f:5: max-stalness: ", "did you mean max_staleness?"},
        {TABLE "drop_if = a", "f:5: drop_if: ", "belongs in [stream NAME]"},
        {TABLE "client.rack = a", "f:5: client.rack: ", "kafka.client.rack"},
        {TABLE "kafka.client.rak = a", "f:5: kafka.client.rak: ", "did you mean client.rack?"},
        {TABLE "kafka.enable.auto.commit = true", "f:5: kafka.enable.auto.commit: ", "can"},
        {TABLE "value_format = yaml", "f:5: value_format: ", "json"},
        {TABLE "[server]\nhttp = 9464", "f:6: http: ", "HOST:PORT"},
        {TABLE "[server]\nhttp = a:65536", "f:6: http: ", "HOST:PORT"},
        {TABLE "[server]\nlog_level = warn", "f:6: log_level: ", "did you mean warning?"},
        {TABLE "[secrets]\na = 1\xC2\xA0", "f:6: ", "no-break space"},
        {TABLE "[secrets]\na = 1\na = 2", "f:7: a: ", "already set on line 6"},
        {TABLE "[secrets]\na = Zm9v\n  YmFyYg==", "f:7: a secret", "one line"},
        {TABLE "[secrets]\na = Zm9v\nYm+/Yg==", "f:7: a secret", "one line"},
        {TABLE "[secrets]\na = $PII_KEY", "f:6: a: ", "${NAME}"},
        {TABLE "[server]\nstate_dir = ~/state", "f:6: state_dir: ", "${HOME}"},
        {TABLE "[server]\nsocket = /run/user/$UID/k", "f:6: socket: ", "${NAME}"},
        {TABLE "[secrets]\na = \"$PII_KEY\"", "f:6: a: ", "${NAME}"},
        {TABLE "[secrets]\na = $PII_KEY # from the unit", "f:6: a: ", "${NAME}"},
        {TABLE "[secrets]\na = $(cat key)", "f:6: a: ", "${file:PATH}"},
        {TABLE "[secrets]\na = ; to do", "f:6: a: ", "needs a value"},
        {TABLE "[secrets]\na = # to do", "f:6: a: ", "needs a value"},
        {TABLE "[secrets]\na = abcd\n  efgh:ijk", "f:7: a secret", "one line"},
        {STREAM "start = 2999-01-01", "f:8: start: ", "still to come"},
        {STREAM "group = $GROUP", "f:8: group: ", "${NAME}"},
        {STREAM "keep_if = \"not blocked\"", "f:8: keep_if: ", "without the quotes"},
        {STREAM "select = \"hash as h\"", "f:8: select: ", "without the quotes"},
        {STREAM "key = 'kafka.key'", "f:8: key: ", "without the quotes"},
        {STREAM "key = \"kafka.key\"", "f:8: key: ", "without the quotes"},
        {STREAM "start = 202405011230", "f:8: start: ", "13 digits"},
        {STREAM "start = 20240501123000", "f:8: start: ", "13 digits"},
        {TABLE "[stream s]\nfrom = a b", "f:6: from: ", "commas"},
        {TABLE "[stream s]\nfrom = a, a", "f:6: from: ", "twice"},
        {STREAM "dorp_if = a", "f:8: dorp_if: ", "did you mean drop_if?"},
        {STREAM "key = a\nkey = b", "f:9: key: ", "line 8"},
        {STREAM "keep_if = a\nkeep_if = a >\n  (", "f:9: keep_if: ", ""},
        {STREAM "keep_if = \"a > 0\"", "f:8: keep_if: ", "without the quotes"},
        {STREAM "drop_if = city = 'Z\xFCrich'", "f:8: drop_if: ", "save the file as UTF-8"},
        {STREAM "keep_if = gr\xF6\xDF"
                "e > 1",
         "f:8: keep_if: ", "save the file as UTF-8"},
        {STREAM "group = a\n  threads 2", "f:9: ", "expected NAME = VALUE"},
        {STREAM "threads = 0", "f:8: threads: ", "1 to 64"},
        {STREAM "guarantee = exactly-once", "f:8: guarantee: ", "did you mean exactly_once?"},
        {STREAM "start = 1714559400", "f:8: start: ", "milliseconds"},
        {STREAM "start = 01/02/2024", "f:8: start: ", "2026-03-01"},
        {STREAM "partitions = in", "f:8: partitions: ", "orders:0"},
        {STREAM "partitions = in:0, in:0", "f:8: partitions: ", "twice"},
        {STREAM "group = ${CONFIG_TEST_UNSET}", "f:8: group: ", "CONFIG_TEST_UNSET is not set"},
        {STREAM "group = ${file:/nonexistent}", "f:8: group: ", "/nonexistent"},
        {STREAM "group = ${A", "f:8: group: ", "not closed"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_mistake(cases[i][0], cases[i][1], cases[i][2]);
}

Test(config, lets_a_stream_fill_a_table_that_it_does_not_join) {
    cr_assert_str_eq(load(TABLE "[stream s]\nfrom = a\nto = rows")->streams[0].to, "rows");
}

Test(config, refuses_what_would_loop_leak_or_lose) {
    static const char *const cases[][3] = {
        {TABLE "[stream s]\nfrom = a, b\nto = b", "f:7: to: ", "for ever"},
        {TABLE "[stream s]\nfrom = a\nto = rows\njoin = t on id\ndrop_if = t.x",
         "f:7: to: ", "table t"},
        {STREAM "dead_letter = in", "f:8: dead_letter: ", "for ever"},
        {STREAM "dead_letter = out", "f:8: dead_letter: ", "also the sink"},
        {STREAM "dropped_to = out", "f:8: dropped_to: ", "also the sink"},
        {STREAM "dead_letter = b\n[stream u]\nfrom = a\nto = b",
         "f:8: dead_letter: ", "sink of stream u"},
        {STREAM "[stream u]\nfrom = a\nto = b\ndropped_to = out",
         "f:11: dropped_to: ", "sink of stream s"},
        {STREAM "dead_letter = a\n[stream u]\npartitions = a:0\nto = in",
         "f:8: dead_letter: ", "stream u brings"},
        {STREAM "dead_letter = a\n[stream u]\nfrom = a\nto = b\ndead_letter = in",
         "f:8: dead_letter: ", "stream u brings"},
        {STREAM "dropped_to = rows", "f:8: dropped_to: ", "table t"},
        {STREAM "[stream u]\nfrom = out\nto = x\n[stream v]\nfrom = x\nto = in",
         "f:7: to: ", "stream v brings"},
        {STREAM "[stream u]\nfrom = a\nto = b\ngroup = ktabled-s", "f:11: group: ", "stream s"},
        {STREAM "group = ktabled-u\n[stream u]\nfrom = a\nto = b", "f:9: [stream u]: ", "stream s"},
        {STREAM "partitions = in:0\nguarantee = exactly_once", "f:8: partitions: ", "exactly_once"},
        {STREAM "partitions = other:0", "f:8: partitions: ", "not among"},
        {TABLE "[stream s]\nfrom = a, b\nto = c\npartitions = a:0",
         "f:8: partitions: ", "none of b"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_mistake(cases[i][0], cases[i][1], cases[i][2]);
    cr_assert_eq(load(STREAM "[stream u]\nfrom = out, in\nto = x")->stream_count, 2);
    cr_assert_eq(load(STREAM "dead_letter = a\n[stream replay]\nfrom = a\nto = out")->stream_count,
                 2);
}

Test(config, refuses_what_is_past_a_limit_or_not_text) {
    struct error error;
    cr_assert_null(config_parse("f", SLICE("\xFF\xFE[\0k\0"), CONFIG_WHOLE, &error));
    cr_assert(strstr(error.text, "UTF-16"));
    cr_assert_null(config_load("/dev/zero", CONFIG_WHOLE, &error));
    cr_assert_eq(error.code, ERROR_TOO_LARGE);

    struct buffer text = {};
    for (int i = 0; i <= LIMIT_CONFIG_ITEMS; i++)
        buffer_printf(&text, "[table t%d]\n", i);
    assert_mistake(text.data, "f:1025: ", "at most 1024 sections");
    buffer_free(&text);
}

Test(config, fills_in_variables_and_files_once) {
    char path[] = "/tmp/config_test.XXXXXX";
    struct error error;
    close(mkstemp(path));
    cr_assert(file_replace(path, SLICE("from # file\r\n"), &error));
    setenv("PART", "${PART}", 1);
    char *text = text_of(STREAM "group = $a-${PART}-$${b}-${file:%s}", path);
    cr_expect_str_eq(load(text)->streams->group, "$a-${PART}-${b}-from # file");
    unlink(path);
    free(text);
}

Test(config, prints_no_secret_and_nothing_filled_in) {
    static const char *const cases[] = {
        STREAM "threads = ${HIDDEN}",
        STREAM "keep_if = a ${HIDDEN}",
        STREAM "keep_if = ${HIDDEN}(a)",
        STREAM "join = ${HIDDEN} on a",
        STREAM "partitions = ${HIDDEN}:0",
        STREAM "kafka.security.protocol = ${HIDDEN}",
        STREAM "kafka.debug = all,${HIDDEN}",
        STREAM "kafka.security.protocol = sasl_plaintext\nkafka.sasl.mechanism = ${HIDDEN}",
        STREAM "kafka.security.protocol = ssl\nkafka.ssl.ca.location = /${HIDDEN}",
        STREAM "kafka.sasl.pasword = hunter2",
        STREAM "kafka.sasl.password hunter2",
        STREAM "kafka.sasl.password hunter2==",
        STREAM "kafka.sasl.password = a${hunter2!}",
        TABLE "[stream s]\nfrom = ${HIDDEN}\nto = hunter${TWO}",
        STREAM "[secrets]\npii = a\n  hunter2",
        STREAM "[secrets]\npii = a\nhunter2=",
        STREAM "kafka.sasl.password =\n  hunter2==",
        STREAM "kafka.sasl.password = a\n  hunter2=x",
    };
    setenv("HIDDEN", "hunter2", 1);
    setenv("TWO", "2", 1);
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        cr_expect_null(strstr(mistake(cases[i]), "hunter2"), "%s", mistake(cases[i]));
}

Test(config, quotes_an_expression_as_the_file_has_it) {
    setenv("HIDDEN", "hunter2", 1);
    setenv("SIGNS", "@!", 1);
    setenv("NOTHING", "", 1);
    const char *job = STREAM "drop_if = a = '$${${HIDDEN}' or ${NOTHING}long(b || '${HIDDEN}') > 0";
    cr_assert_str_eq(output(job, "{\"a\":\"${hunter2\"}"),
                     "dropped by drop_if line 8: "
                     "a = '$${${HIDDEN}' or ${NOTHING}long(b || '${HIDDEN}') > 0");
    cr_assert_str_eq(output(job, "{\"a\":1,\"b\":2}"),
                     "failed: drop_if line 8: "
                     "long(b || '${HIDDEN}') was given text that is not a number");
    cr_assert_str_eq(output(STREAM "key = sha1(${HIDDEN})", "{}"),
                     "failed: key line 8: ${HIDDEN} is missing, so it has no digest");
    assert_mistake(STREAM "key = '${SIGNS}", "f:8: key: ", "the quote at '${SIGNS} is not closed");
}

Test(config, signs_a_table_with_what_was_filled_in_but_does_not_show_it) {
    const char *text = TABLE "key = kafka.key || '${HIDDEN}'";
    setenv("HIDDEN", "hunter2", 1);
    char *first = text_of("%s", row_format_signature(load(text)->tables->format));
    cr_expect_null(strstr(first, "hunter2"), "%s", first);
    cr_expect_str_eq(row_format_signature(load(text)->tables->format), first);
    setenv("HIDDEN", "hunter3", 1);
    cr_expect_str_neq(row_format_signature(load(text)->tables->format), first);
    free(first);
}

Test(config, loads_jobs_without_a_broker_or_its_secrets) {
    struct error error;
    loaded =
        config_parse("f",
                     SLICE("[server]\nstate_dir = ${CONFIG_TEST_UNSET}\n[stream orders]\nfrom = "
                           "a\nto = b\nkafka.sasl.password = ${file:/nonexistent}"),
                     CONFIG_JOBS, &error);
    cr_assert_not_null(loaded, "%s", error.text);
    cr_assert_eq(config_stream(loaded, nullptr, &error), loaded->streams);
    cr_assert_null(config_stream(loaded, "order", &error));
    cr_assert(strstr(error.text, "did you mean orders?"));
}
