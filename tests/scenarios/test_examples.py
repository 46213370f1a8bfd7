"""The examples that use record metadata and several tables, live and through `ktabled try`."""

import json
import time

import pytest

from harness import run
from harness.example import EXAMPLES, Example

ENRICHED = [
    b'o1|{"customer_id":17,"total":25.00,"placed_at":"2024-05-01 12:30:15",'
    b'"tier":"gold","region":"Germany","vat":0.190}',
    b'o2|{"customer_id":18,"total":9.90,"placed_at":"2024-05-01T14:30:16+02:00",'
    b'"tier":"basic","region":null,"vat":null}',
    b'o3|{"customer_id":99,"total":1,"placed_at":"2024-05-01T12:30:17.5Z",'
    b'"tier":null,"region":null,"vat":null}',
]
ORDERS = (EXAMPLES / "orders.txt").read_bytes()


def kcat(kafka, topic, *arguments, stdin=b""):
    return run("/usr/bin/kcat", "-b", kafka.address, "-t", topic, *arguments, stdin=stdin).stdout


def send_file(kafka, topic, name):
    kcat(kafka, topic, "-P", "-K", "|", stdin=(EXAMPLES / f"{name}.txt").read_bytes())


def try_enrichment(stdin=ORDERS, *options, customers=EXAMPLES / "customers.txt", **how):
    tables = [f"--table=customers={customers}", f"--table=regions={EXAMPLES}/regions.txt"]
    config = EXAMPLES / "enrichment.ini"
    return run("ktabled", "try", "-c", config, *tables, *options, stdin=stdin, **how)


@pytest.fixture
def try_settings(tmp_path):
    def attempt(settings, stdin, **how):
        (tmp_path / "job.ini").write_text(f"[stream job]\nfrom = in\nto = out\n{settings}\n")
        return run("ktabled", "try", "-c", tmp_path / "job.ini", stdin=stdin, **how)

    return attempt


def test_keytest_puts_key_and_timestamp_into_the_value(kafka, new_server):
    example = Example(kafka, "keytest")
    send_file(kafka, example.topics["keytest"], "keytest")
    new_server(example.config).start()

    inputs = kafka.consume(example.topics["keytest"], 20)
    assert abs(inputs[0].timestamp - time.time() * 1000) < 600_000
    assert [output.value for output in kafka.consume(example.topics["keytest-flat"], 20)] == [
        b'{"kafka.key":"key%d","kafka.timestamp":%d,"val":%d}' % (number, record.timestamp, number)
        for number, record in enumerate(inputs, 1)
    ]


def test_orders_are_enriched_from_two_tables(kafka, new_server):
    example = Example(kafka, "enrichment")
    for name in ("customers", "regions", "orders"):
        send_file(kafka, example.topics[name], name)
    new_server(example.config, env={"TZ": "Asia/Tokyo"}).start()

    outputs = kafka.consume(example.topics["orders-enriched"], 3)
    assert [output.key + b"|" + output.value for output in outputs] == ENRICHED
    assert [output.timestamp - 1714566615000 for output in outputs] == [0, 1000, 2500]
    assert [letter.key for letter in kafka.consume(example.topics["orders-dead"], 1)] == [b"o4"]


def test_try_gives_what_the_live_stream_does():
    done = try_enrichment()
    assert done.stdout.splitlines() == ENRICHED
    assert done.stderr == (
        "stdin:4: failed: join line 17: customer_id is missing, so there is no key to look up\n"
    )
    steps = try_enrichment(ORDERS, "orders", "--steps").stderr
    assert "stdin:2: passed\n  join line 17: customers on customer_id as customer -> row" in steps


def test_try_reads_files_as_people_save_them(tmp_path):
    def untidy(text):
        return b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n \r\n").rstrip()

    customers = tmp_path / "customers.txt"
    customers.write_bytes(
        untidy(b"17|{}\n99|{}\n99|null\n" + (EXAMPLES / customers.name).read_bytes())
    )
    assert try_enrichment(untidy(ORDERS), customers=customers).stdout.splitlines() == ENRICHED


@pytest.mark.parametrize(
    ("rows", "status", "message"),
    [
        (b"17\t{}\n", 1, "rows:1: there is no `|`"),
        ("17|{}\n".encode("utf-16"), 1, "rows:1: the file is UTF-16"),
        (b"17|{}\r18|{}\r", 1, "rows:1: the lines end in CR alone"),
        (b'{"topic":"t","offset":0,"key":"a|b', 1, "begins as kcat -J's do, but is cut off"),
        (b"", 0, "table customers is empty"),
        (b"17 |{}\n", 0, "rows:1: note: the spaces around the key are part of it"),
        (b"\n17|{\n", 0, "rows:2: bad row: the value is cut off"),
    ],
)
def test_try_names_what_is_wrong_with_a_table_file(tmp_path, rows, status, message):
    (tmp_path / "rows").write_bytes(rows)
    assert message in try_enrichment(customers=tmp_path / "rows", status=status).stderr


@pytest.mark.parametrize("order", [1, -1])
def test_try_settles_a_key_in_two_partitions_as_the_table_does(tmp_path, order):
    def dumped(partition, timestamp, hashes):
        place = {"topic": "t", "partition": partition, "offset": 0, "ts": timestamp}
        record = place | {"key": "k", "payload": json.dumps({"hashes": hashes})}
        return json.dumps(record, separators=(",", ":")) + "\n"

    (tmp_path / "rows").write_text("".join([dumped(0, 2000, "h"), dumped(1, 1000, "x")][::order]))
    command = ["try", "-c", EXAMPLES / "blacklist.ini", f"--table=blacklist={tmp_path}/rows"]
    assert "dropped by" in run("ktabled", *command, stdin='k|{"hash":"h","amount":1}\n').stderr


def test_try_fails_for_an_unreadable_key_unless_it_is_deleted(tmp_path):
    job = "[stream s]\nfrom = in\nto = out\njoin = t on id\nselect = t"
    (tmp_path / "job.ini").write_text(f"[table t]\ntopic = t\nkey_format = int32\n{job}")
    rows = tmp_path / "rows"
    command = ["ktabled", "try", "-c", tmp_path / "job.ini", f"--table=t={rows}"]
    rows.write_text("short|1\n")
    said = run(*command, stdin='k|{"id":1}\n', status=1).stderr
    assert "rows:1: bad key" in said
    assert "would fail the table" in said
    rows.write_text(
        'short|1\n{"topic":"t","partition":0,"offset":1,"key":"short","payload":null}\n'
    )
    assert '{"t":null}' in run(*command, stdin='k|{"id":1}\n').stdout


def test_try_says_which_tables_are_empty_or_unknown():
    command = ["ktabled", "try", "-c", EXAMPLES / "blacklist.ini"]
    done = run(*command, stdin='k|{"amount":0}\n')
    assert "table blacklist is empty" in done.stderr
    assert "stdin:1: filtered by keep_if line 17: amount > 0" in done.stderr
    assert "did you mean blacklist?" in run(*command, "--table=blaklist=x", status=2).stderr


def test_try_says_where_a_stream_would_stop(try_settings):
    done = try_settings("", "a|1\nb|{\nc|3\n", status=1)
    assert done.stdout == "a|1\nc|3\n"
    assert "would stop at stdin:2" in done.stderr


def test_try_reads_what_kcat_prints_as_json(kafka, try_settings):
    topic = kafka.topic(partitions=2)
    headers = [("trace-id", b"old"), ("trace-id", b"new")]
    kafka.produce(topic, [(b"\xff\xff\xff\n", '{"a":\n"é|"}', 1, 1234, headers), (None, None, 1)])

    done = try_settings(
        "key_format = int32\nkey = kafka.key\nselect = a, kafka.topic as t, kafka.partition as p, "
        'kafka.timestamp as at, kafka.header."trace-id" as trace',
        kcat(kafka, topic, "-C", "-J", "-e"),
    )
    key, value = done.stdout.split(b"|", 1)
    assert key == b"-246"
    assert json.loads(value) == {"a": "é|", "t": topic, "p": 1, "at": 1234, "trace": "new"}
    assert done.stderr == "stdin:2: filtered: the value is null\n"


def test_headers_and_a_keyed_digest_reach_the_sink(kafka, new_server):
    source, sink = kafka.topic(), kafka.topic()
    headers = [("trace-id", b"\xff"), ("private", b"p"), ("origin", b"web")]
    kafka.produce(source, [("what do ya want for nothing?", "7,x", 0, 0, headers)])
    server = new_server(
        f"""
        [secrets]
        pii = ${{PII}}
        [stream job]
        from = {source}
        to = {sink}
        value_format = csv(count, name)
        key = hmac_sha256(secret.pii, kafka.key)
        select = long(count) as count, kafka.header.origin
        headers = trace-id
        """,
        env={"PII": "Jefe"},
    ).start()

    [output] = kafka.consume(sink, 1)
    assert output.key == b"5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843"
    assert output.json == {"count": 7, "kafka.header.origin": "web"}
    assert output.headers == headers[:1]
    assert "Jefe" not in server.log
