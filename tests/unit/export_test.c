/* Exports as people save them give the rows of a clean one, or an error with its line. */
#include "job.h"
#include "memory_file.h"
#include "reload/export.h"

static struct export_options options;
static struct spellings spellings;
static struct buffer said;

static const struct collect hash_as_hashes = {{"hash", 4}, {"hashes", 6}};

static bool say_rows(struct export *export, struct error *error) {
    struct entry_source rows = export_entries(export, &spellings);
    for (struct entry entry; rows.next(rows.context, &entry, error);) {
        if (!entry.key.data)
            return true;
        struct slice key = entry_user_key(entry);
        struct slice value = entry_row(entry).value;
        buffer_printf(&said, "%s%.*s=%.*s", said.size ? " " : "", SLICE_ARGS(key),
                      SLICE_ARGS(value));
    }
    return false;
}

/* "KEY=JSON KEY=JSON", or the error. */
static const char *rows_of_bytes(struct slice text) {
    static struct error error;
    table("");
    int file = memory_file(text);
    struct export *export = export_read(file, &options, job.format, "/tmp", &error);
    said.size = 0;
    bool read = export && say_rows(export, &error);
    export_free(export);
    close(file);
    buffer_append_byte(&said, '\0');
    return read ? said.data : error.text;
}

/* Single quotes stand for double ones. */
static const char *rows_of(const char *text) {
    return rows_of_bytes(slice_of(json(text)));
}

static void know_fields(size_t read_count, const char *const *fields) {
    spellings.read_count = read_count;
    while (*fields)
        name_set_add(&spellings.fields, slice_of(*fields++));
}

Test(export, keeps_the_spaces_within_quotes_in_any_column) {
    static const char *const files[] = {
        "key,a\n'k ',' v'\nk,w\n",
        "a,key\n' v','k '\nw,k\n",
        "a,key,\n ' v' , 'k ' ,\n w\xc2\xa0, k ,\n",
    };
    for (size_t i = 0; i < COUNT_OF(files); i++)
        assert_is(rows_of(files[i]), json("k={'a':'w'} k ={'a':' v'}"));
    assert_is(rows_of("a,key,b\n'x\ny',k\xc2\xa0,z\n"), json("k={'a':'x\\ny','b':'z'}"));
}

Test(export, every_way_of_saving_gives_the_same_rows) {
    know_fields(0, (const char *[]){"hashes", nullptr});
    static const char *const files[] = {
        "key,hashes\n007,'a,b'\nzoë,c\n",
        "key,hashes\nzoë,c\n007,'a,b'",
        "\xef\xbb\xbfkey,hashes\r\n007,'a,b'\r\nzoë,c\r\n",
        "key,hashes\r007,'a,b'\rzoë,c\r",
        "key;hashes\n007;a,b\nzoë;c\n",
        "sep=;\nkey;hashes\n007;a,b\nzoë;c\n",
        "key\thashes\n007\ta,b\nzoë\tc\n",
        "key|hashes\n007|a,b\nzoë|c\n",
        "key\1hashes\n007\1a,b\nzoë\1c\n",
        "\n\nkey,hashes\n\n007,'a,b'\n,\n  \nzoë,c\n,,,\n",
        "The 'nightly list, by key\nkey,hashes\n007,'a,b'\nzoë,c\n",
        "Exported on,2026-01-31\nkey,hashes\n007,'a,b'\nzoë,c\n",
        "Blacklist,\nkey,hashes\n007,'a,b'\nzoë,c\n",
        "Exported,2026-01-31\n\nkey,hashes\n007,'a,b'\nzoë,c\n",
        " key , hashes \n 007 , 'a,b' \n\xc2\xa0zoë\xc2\xa0,\tc\n",
        "'HASHES','Key'\n'a,b','007'\n'c','zoë'\n",
        ",key,hashes,\n,007,'a,b',\n,zoë,c\n",
        "key,hashes\n007,'a,b'\nzoë,c\n007,'a,b'\n",
        "{'key':'007','hashes':'a,b'}\n{'hashes':'c','key':'zoë'}\n",
        "\xef\xbb\xbf\r\n {'KEY': '007', 'Hashes': 'a,b'}\r\n\r\n{'key':'zo\\u00eb','hashes':'c'}",
    };
    for (size_t i = 0; i < COUNT_OF(files); i++)
        assert_is(rows_of(files[i]), json("007={'hashes':'a,b'} zoë={'hashes':'c'}"));
}

Test(export, cells_stay_text_and_json_keeps_its_digits) {
    assert_is(rows_of("key,a,b,c\n1,007,,' x ''y'''\n"),
              json("1={'a':'007','b':'','c':' x \\'y\\''}"));
    assert_is(rows_of("key,a\r\n1,'x\r\n\r\ny'\r\n"), json("1={'a':'x\\n\\ny'}"));
    assert_is(rows_of("key\tb\tc\n1\t\tx\n"), json("1={'b':'','c':'x'}"));
    assert_is(rows_of("key\nkey\nb\n"), "b={} key={}");
    assert_is(rows_of("{'key':12,'n':1.50,'big':123456789012345678901,'o':{'a':[null]}}"),
              json("12={'n':1.50,'big':123456789012345678901,'o':{'a':[null]}}"));
    assert_is(rows_of("key,hashes\n"), "");
    assert_is(rows_of(""), "");
}

Test(export, what_is_ambiguous_is_refused_with_its_line) {
    static const char *const cases[][2] = {
        {"a,1\nb,2\n", "line 1: no header here or just below has a column named key"},
        {"a,1\nkey,n\nz,2\n", "line 1: it is above the header but looks like a row"},
        {"a,1,\nkey,n,note\nz,2,x\n", "line 1: it is above the header but looks like a row"},
        {"Ann Lee,1\nkey,n\nZoe Yu,2\n", "line 1: it is above the header but looks like a row"},
        {"key\1n\na\1'see\nb\1x\nc\1inch'\n", "line 2: a double quote in cell 2 takes in the rows"},
        {"key,n,N\n", "line 1: columns 2 and 3 have the same name"},
        {"key,a;key\n", "line 1: the header can be split by more than one separator"},
        {"key,n\na,1\nb\n", "line 3: it has 1 of the header's 2 cells"},
        {"key,n\na,1,2\n", "line 2: cell 3 has no name in the header"},
        {"key,n\r\n\r\n,1\r\n", "line 3: its key is empty"},
        {"key,n\na,1\nKey,N\n", "line 3: it repeats the header"},
        {"key,n\na,1\nn, key\n2,b\n", "line 3: it repeats the header"},
        {"key,n\na,'1\nb,2\n", "line 2: a quote is never closed"},
        {"key,n\na,'1\nb,'2'\n", "line 2: a double quote is misplaced"},
        {"key,n\nzo\xeb,1\n", "line 2: it is not UTF-8 text"},
        {"key,n\na,1\nb,'x\ny'\na,2\n", "line 2 and line 5 have the same key but different values"},
        {"{'key':'a'}\n{'key':'b',\n", "line 2: the value is"},
        {"{'key':'a'}\n[1]\n", "line 2: it is not a JSON object"},
        {"{'key':'a'}\nnull\n", "line 2: it is not a JSON object"},
        {"{'id':'a'}\n", "line 1: it has no column named key"},
        {"{'key':'a','KEY':'b'}\n", "line 1: it has more than one column named key"},
        {"{'key':null}\n", "line 1: its key is null"},
        {"{'key':[]}\n", "line 1: its key is an array"},
        {"Title\n{'key':'a'}\n", "line 1: text comes before the JSON"},
        {"[{'key':'a'}]\n", "it looks like a JSON array"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_holds(rows_of(cases[i][0]), cases[i][1]);
    assert_holds(rows_of_bytes(SLICE("k\0e\0y\0\n\0")), "line 1: it is not UTF-8 text");
}

Test(export, collect_joins_distinct_values_in_the_order_first_seen) {
    options = (struct export_options){"user", &hash_as_hashes, 1};
    assert_is(
        rows_of("User,Hash,land\nb,9,fi\na,3,se\nb,1,fi\nb,,fi\nb,\\N,fi\nb,9,fi\nc,,no\nb,5,fi\n"),
        json("a={'land':'se','hashes':'3'} b={'land':'fi','hashes':'9,1,5'} "
             "c={'land':'no','hashes':''}"));
    assert_is(rows_of("{'user':1,'hash':2.0}\n{'user':1,'hash':null}\n{'user':'1','hash':'x'}"),
              json("1={'hashes':'2.0,x'}"));
    assert_holds(rows_of("user,hash,land\nb,9,fi\nb,1,se\n"),
                 "line 2 and line 3 have the same key");
    assert_is(rows_of("user,digest\nb,9\n"), "line 2: it has no column named hash");
    assert_holds(rows_of("user,hash,hashes\nb,9,1\n"), "--collect makes another");
}

Test(export, a_stream_spells_a_field_before_the_rows_do) {
    know_fields(1, (const char *[]){"hashes", "Hashes", "Land", "LAND", nullptr});
    assert_is(rows_of("key,Hashes,Land,New\na,1,2,3\n"),
              json("a={'hashes':'1','Land':'2','New':'3'}"));
    assert_is(rows_of("{'key':'a','Hashes':1,'hashes':2}"), json("a={'Hashes':1,'hashes':2}"));
    assert_holds(rows_of("key,land\na,1\n"), "differ only in case");
}

/* The file is read in pieces, so a line's ending falls on their edge for one of these paddings. */
Test(export, lines_are_counted_across_reads) {
    struct buffer text = {};
    for (int padding = 0; padding < 5; padding++) {
        text.size = 0;
        buffer_printf(&text, "key,n%*s\r\n", padding, "");
        for (int i = 0; i < 60000; i++)
            buffer_printf(&text, "a,1\r\n");
        buffer_printf(&text, "b\r\n");
        assert_holds(rows_of_bytes(buffer_slice(&text)), "line 60002: ");
    }
    buffer_free(&text);
}

Test(export, any_jumble_gives_rows_or_names_a_line) {
    static const char *const pieces[] = {"key", "hash",     ",",    ";",           "\t", "'",
                                         " ",   "\n",       "\r",   "a",           "{",  "}",
                                         ":",   "\xc2\xa0", "\xc2", "\xef\xbb\xbf"};
    static const char *const starts[] = {"", "key,hash\n", "{'key':'a','hash':"};
    unsigned seed = 1;
    struct buffer text = {};
    for (size_t round = 0; round < 1500; round++) {
        options = (struct export_options){nullptr, &hash_as_hashes, round % 2};
        text.size = 0;
        buffer_printf(&text, "%s", starts[round % COUNT_OF(starts)]);
        for (int count = rand_r(&seed) % 12; count > 0; count--)
            buffer_printf(&text, "%s", pieces[(size_t)rand_r(&seed) % COUNT_OF(pieces)]);
        const char *result = rows_of(text.data);
        cr_assert(result == said.data || strncmp(result, "line ", 5) == 0, "%s", result);
    }
    buffer_free(&text);
}
