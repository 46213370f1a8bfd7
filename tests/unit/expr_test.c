#include "job.h"

#include "base/utf8.h"

#include <time.h>

struct example {
    const char *expression;
    const char *result; /* JSON, or "!" and a part of the error */
};

static const char *const message =
    "{'n':7,'f':2.50,'big':12345678901234567890123,'s':'h\\u00e9llo','yes':true,'nil':null,"
    "'a':[1,'two',null,[3]],'plain':[1,2],'o':{'p':{'q':[5,6]}},'two words':1,'kafka':'mine'}";

static const char *evaluate(const char *expression) {
    char *lines = text_of("select = %s as v", expression);
    const char *result = try_stream(lines);
    free(lines);
    if (*result)
        return result;
    result = run("key", json(message));
    if (job.trace.verdict->outcome != OUTCOME_PASS)
        return result;
    job.result.data[job.result.size - 1] = '\0';
    return result + strlen("{\"v\":");
}

static void check_examples(const struct example *examples, size_t count) {
    for (const struct example *example = examples; example < examples + count; example++) {
        const char *result = evaluate(example->expression);
        bool failed = !job.pipeline || job.trace.verdict->outcome == OUTCOME_FAILED;
        bool right = example->result[0] == '!' ? failed && strstr(result, example->result + 1)
                                               : strcmp(result, json(example->result)) == 0;
        cr_expect(right, "%s gave %s, not %s", example->expression, result, example->result);
    }
}

#define EXAMPLES(name, ...)                                     \
    Test(expr, name) {                                          \
        static const struct example examples[] = {__VA_ARGS__}; \
        check_examples(examples, COUNT_OF(examples));           \
    }

/* clang-format off */
EXAMPLES(literals_and_paths,
    {"007", "7"}, {".5", "0.5"}, {"5.", "5.0"}, {"-1.50e+3", "-1.50e+3"}, {"TRUE", "true"},
    {"-9223372036854775808", "-9223372036854775808"},
    {"f", "2.50"}, {"big", "12345678901234567890123"}, {"o.p.q[1]", "6"}, {"a[3][0]", "3"},
    {"a[4]", "null"}, {"n.x", "null"}, {"o[0]", "null"}, {"gone.x", "null"}, {"o.p", "{'q':[5,6]}"},
    {"\"two words\"", "1"}, {"value.kafka", "'mine'"}, {"value.n", "7"}, {"value", "null"},
    {"kafka.key", "'key'"}, {"kafka.topic", "'in'"}, {"kafka.partition", "3"},
    {"kafka.offset", "42"}, {"kafka.timestamp", "1700000000123"}, {"kafka.header.x", "null"})

EXAMPLES(precedence,
    {"1 + 2 * 3", "7"}, {"(1 + 2) * 3", "9"}, {"10 - 3 - 2", "5"}, {"n-1", "6"}, {"- n * 2", "-14"},
    {"2 - -1", "3"}, {"'a' || 1 + 2", "'a3'"}, {"not n = 7", "false"},
    {"true or true and false", "true"}, {"not false and false", "false"},
    {"n + 1 is null", "false"}, {"'a' || 'b' IN ('ab')", "true"})

EXAMPLES(three_valued_logic,
    {"nil and false", "false"}, {"nil and true", "null"}, {"nil or true", "true"},
    {"false or gone", "null"}, {"not nil", "null"}, {"nil = 1", "null"}, {"gone is null", "true"},
    {"nil is not null", "false"}, {"nil || 'a'", "null"}, {"coalesce(gone, nil, n)", "7"},
    {"if(nil, 1, 2)", "2"}, {"if(yes, 1, 1 / 0)", "1"}, {"false and 1 / 0 = 1", "false"},
    {"n and yes", "!n is a number, where true or false is needed"})

EXAMPLES(numbers_compare_exactly,
    {"9007199254740993 = 9007199254740992", "false"}, {"big > 12345678901234567890122", "true"},
    {"big = 1.2345678901234567890123e22", "true"}, {"f = 2.5", "true"}, {"n = 7.0", "true"},
    {"0.1 < 0.10000000000000000001", "true"}, {"-0.0 = 0", "true"}, {"-2.5 < -2.25", "true"},
    {"1e999 > 1e998", "true"}, {"0.05 = 5e-2", "true"}, {"100 = 1e2", "true"}, {"0 < 1e-999", "true"},
    {"f * 2 = 5", "true"}, {"n <> 7", "false"}, {"n != 8", "true"}, {"n <= 7", "true"}, {"n >= 8", "false"})

EXAMPLES(other_comparisons,
    {"n = '7'", "true"}, {"f = '2.5'", "false"}, {"f = '2.50'", "true"}, {"yes = 'true'", "true"},
    {"'B' < 'a'", "true"}, {"false < true", "true"}, {"yes = 1", "!compares a boolean with a number"},
    {"a = 'x'", "!a is an array"}, {"o = nil", "!o is an object"})

EXAMPLES(arithmetic,
    {"7 / 2", "3"}, {"-7 / 2", "-3"}, {"-7 % 2", "-1"}, {"7 / 2.0", "3.5"}, {"f * 2", "5.0"},
    {"0.1 + 0.2", "0.30000000000000004"}, {"7.5 % 2", "1.5"},
    {"-0.0125 * 1", "-0.0125"}, {"1e-5 * 1", "1e-05"}, {"1e20 * 1", "1e+20"}, {"0.0 * 1", "0.0"}, {"-9223372036854775808 % -1", "0"},
    {"n / 0", "!divides by zero"}, {"f % 0.0", "!divides by zero"}, {"big + 1", "!64 bits"},
    {"9223372036854775807 + 1", "!64 bits"}, {"-9223372036854775808 / -1", "!64 bits"},
    {"1e308 * 10", "!does not fit in a double"}, {"s + 1", "!s is text, where a number is needed"})

EXAMPLES(membership,
    {"n in (1, 7)", "true"}, {"n not in (1, 2)", "true"}, {"n in (1, nil)", "null"},
    {"n in (nil, 7)", "true"}, {"nil in (1)", "null"}, {"'two' in a", "true"}, {"3 in plain", "false"},
    {"'2' in plain", "true"}, {"2.0 in plain", "true"}, {"1 in gone", "null"},
    {"9 in a", "!compares a number with an array"}, {"1 in s", "!s is text, where a list is needed"},
    {"o in plain", "!o is an object"})

EXAMPLES(split_as_java_does,
    {"split('a,b', ',')", "['a','b']"}, {"split('', ',')", "['']"}, {"split(',,', ',')", "[]"},
    {"split(',a,,b,,', ',')", "['','a','','b']"}, {"split(' a, B', ',')", "[' a',' B']"},
    {"split('a::b:', '::')", "['a','b:']"}, {"split(nil, ',')", "null"}, {"split(n, ',')", "['7']"},
    {"123 in split('123,456', ',')", "true"}, {"12 in split('123,456', ',')", "false"},
    {"'a,b' in split('a,b', ',')", "false"}, {"'b' in split('a, b', ',')", "false"},
    {"'' in split('', ',')", "true"}, {"'' in split('a,', ',')", "false"},
    {"'' in split('a,,b', ',')", "true"}, {"'' in split(',', ',')", "false"},
    {"'b' in (split('a,b', ','))", "true"}, {"yes in split('true', ',')", "true"},
    {"nil in split('a', ',')", "null"}, {"nil in split(',', ',')", "false"},
    {"'a' in split(a, ',')", "!a is an array, where text is needed"},
    {"split('a', trim(' '))", "!empty separator"})

EXAMPLES(like,
    {"s like 'h_llo'", "true"}, {"s like 'H%'", "false"}, {"s like '%l%o'", "true"},
    {"s not like '%x%'", "true"}, {"'' like '%%'", "true"}, {"'' like '_'", "false"},
    {"'aab' like '%ab'", "true"}, {"'ab' like 'a'", "false"}, {"'5%' like '_\\%'", "true"},
    {"'55' like '_\\%'", "false"}, {"n like '7'", "true"}, {"nil like '%'", "null"})

EXAMPLES(text_functions,
    {"upper(s)", "'H\u00c9LLO'"}, {"lower('AZ@[\u00c9')", "'az@[\u00e9'"}, {"Upper('az`{')", "'AZ`{'"},
    {"upper('stra\u00dfe')", "'STRASSE'"}, {"trim(' \ta b\r ')", "'a b'"}, {"length(s)", "5"},
    {"length(a)", "4"}, {"length(f)", "4"}, {"length(o)", "!o is an object"},
    {"substr(s, 2, 2)", "'\u00e9l'"}, {"substr(s, 4)", "'lo'"}, {"substr(s, 0, 2)", "'h'"},
    {"substr(s, 9)", "''"}, {"substr(s, 2, 9223372036854775807)", "'\u00e9llo'"},
    {"substr(s, 1, -1)", "!negative length"}, {"substr(s, -1)", "!negative start"},
    {"substr(s, f)", "!f is not a whole number"})

EXAMPLES(casts,
    {"text(f)", "'2.50'"}, {"text(yes)", "'true'"}, {"text(plain)", "'[1,2]'"}, {"text(nil)", "null"},
    {"long(' +12 ')", "12"}, {"long('007')", "7"}, {"long(f)", "2"}, {"long(-2.9)", "-2"},
    {"long(9007199254740993.5)", "9007199254740993"}, {"long(f * 2)", "5"}, {"long(nil)", "null"},
    {"long('1.5')", "!not a whole number"}, {"long('')", "!not a number"}, {"long('1x')", "!not a number"},
    {"long(big)", "!64 bits"}, {"long(yes)", "!a boolean"}, {"double('1e3')", "1000.0"},
    {"double(n)", "7.0"}, {"double('nan')", "!not a number"}, {"double('1,5')", "!not a number"},
    {"double('1e999')", "!does not fit"})

EXAMPLES(digests,
    {"sha1('abc')", "'a9993e364706816aba3e25717850c26c9cd0d89d'"},
    {"sha1(123) = sha1('123')", "true"},
    {"sha256('')", "'e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855'"},
    {"hmac_sha256(secret.pii, 'x') <> hmac_sha256(secret.second, 'x')", "true"},
    {"substr(hmac_sha256(secret.second, 'x'), 99) || hmac_sha256(secret.second, 'what do ya want for nothing?')",
     "'5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843'"},
    {"sha1(gone)", "!gone is missing, so it has no digest"}, {"sha256(o)", "!o is an object"},
    {"hmac_sha256(secret.pii, nil)", "!nil is null"}, {"secret.pii", "!only be the first argument"},
    {"hmac_sha256('k', s)", "!must be secret.NAME"}, {"hmac_sha256(secret.pii || 'a', s)", "!expected `,`"},
    {"hmac_sha256(secret.pii, secret.pii)", "!only be the first"}, {"hmac_sha256(secret.pi, s)", "!did you mean `pii`"},
    {"hmac_sha256(secret.empty, s)", "!is empty"})

EXAMPLES(mistakes_are_named,
    {"sha(s)", "!did you mean `sha1`"}, {"lower(s, s)", "!takes 1 argument, not 2"},
    {"substr(s)", "!at least 2"}, {"kafka.timestmap", "!did you mean `timestamp`"},
    {"kafka", "!value.kafka"}, {"kafka.offset.x", "!has no parts"}, {"kafka.key.id", "!key_format is text"},
    {"kafka.header.trace-id", "!needs quotes"}, {"(n == 1)", "!write ="}, {"n = null", "!is null"},
    {"'abc", "!not closed"}, {"(n", "!expected `)`"}, {"1 +", "!expected a value"}, {"1.2.3", "!expected a number"},
    {"a[-1]", "!an index"}, {"n not 3", "!`in` or `like`"}, {"s = \u2018x\u2019", "!straight quotes"},
    {"split(s, \",\")", "!single quotes"}, {"split(s, '')", "!not empty"}, {"'a' + 1", "!where a number is needed"},
    {"split(s, '\\|')", "!no patterns or escapes"}, {"split(s, ',\\s*')", "!no patterns or escapes"},
    {"split('a\\b', '\\')", "['a','b']"}, {"split('a\\nb', '\\' || 'n')", "['a','b']"},
    {"1 in 'a,b'", "!where a list is needed"}, {"n < 9 + yes", "!yes is a boolean"}, {"null <> n", "!is null"})

EXAMPLES(comparisons_do_not_chain,
    {"1 < n < 9", "!line 1: `<` cannot follow `<`"}, {"yes and 'a' <= s <= 'm'", "!`<=` cannot follow"},
    {"n is null = s is null", "!`is` cannot follow `=`"}, {"(1 < n) = yes", "true"},
    {"1 < n and n < 9", "true"}, {"n is null = false", "true"}, {"n in (nil) is null", "true"})

static const struct example times[] = {
    {"millis('2024-05-01T12:30:15Z')", "1714566615000"}, {"millis('2024-05-01 12:30:15')", "1714566615000"},
    {"millis('2024-05-01t12:30:15.1239z')", "1714566615123"}, {"millis('2024-05-01T12:30:15,5')", "1714566615500"},
    {"millis('2024-05-01T14:30:15+02:00')", "1714566615000"}, {"millis('2024-05-01 07:00:15 -0530')", "1714566615000"},
    {"millis('2024-05-01 13:30:15+01')", "1714566615000"}, {"millis('2024-05-01 12:30:15 UTC')", "1714566615000"},
    {"millis('2024-05-01T14:30:15+02:00[Europe/Paris]')", "1714566615000"}, {"millis('20240501T123015Z')", "1714566615000"},
    {"millis('2024-05-01T12:30:15Z[UTC]')", "1714566615000"}, {"millis('2024-05-01T12:30+02[')", "!ISO 8601"},
    {"millis('2024-05-01T12:30[Europe/Paris]')", "!ISO 8601"},
    {"millis('2024-05-01T12:30')", "1714566600000"}, {"millis('2024-02-29')", "1709164800000"},
    {"millis('1969-12-31T23:59:59.999Z')", "-1"}, {"millis('2023-02-29')", "!ISO 8601"},
    {"millis('2024-00-10')", "!ISO 8601"}, {"millis('2024-05-00')", "!ISO 8601"}, {"millis('05/01/2024')", "!ISO 8601"},
    {"millis('2024-05-01T24:30')", "!ISO 8601"}, {"millis('2024-05-01T12:30:15 CET')", "!ISO 8601"},
    {"millis('2024-05-01T12:30.5')", "!ISO 8601"}, {"millis(20240501)", "!a number"},
    {"iso8601(1714566615123)", "'2024-05-01T12:30:15.123Z'"}, {"iso8601(-1)", "'1969-12-31T23:59:59.999Z'"},
    {"iso8601(1714566615123456)", "!milliseconds"},
};
/* clang-format on */

Test(expr, times_ignore_the_zone_of_the_machine) {
    setenv("TZ", "NPT-5:45", true);
    tzset();
    check_examples(times, COUNT_OF(times));
}

Test(expr, a_doubled_quote_is_one) {
    assert_is(evaluate("'it''s \"so\"'"), "\"it's \\\"so\\\"\"");
}

static const char *evaluate_repeated(const char *before, const char *middle, const char *after) {
    struct buffer text = {};
    for (int i = 0; i <= 2 * 20000; i++)
        buffer_printf(&text, "%s", i < 20000 ? before : i == 20000 ? middle : after);
    const char *result = evaluate(text.data);
    buffer_free(&text);
    return result;
}

Test(expr, depth_is_limited_but_not_length) {
    assert_holds(evaluate_repeated("(", "1", ")"), "nested more than 200 deep");
    assert_holds(evaluate_repeated("not ", "yes", ""), "nested more than 200 deep");
    assert_holds(evaluate_repeated("", "1", "+1"), "nested more than 200 deep");
    assert_is(evaluate_repeated("n = 1 or ", "n = 7", ""), "true");
}

Test(expr, a_quote_that_is_cut_short_is_still_text) {
    char *expression = text_of("long('%193s\u00e9')", "");
    const char *result = evaluate(expression);
    assert_holds(result, "not a number");
    cr_assert(utf8_is_valid(slice_of(result)));
    free(expression);
}

Test(expr, a_long_number_is_compared_but_not_sought) {
    assert_is(evaluate_repeated("1", " > 2", ""), "true");
    assert_holds(evaluate_repeated("1", " in plain", ""), "more than 1024 digits");
    assert_holds(evaluate_repeated("1", " in (1, 2)", ""), "more than 1024 digits");
}
