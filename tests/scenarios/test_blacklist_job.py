"""The job of examples/blacklist.ini, from its topics to its output."""

import signal

import pytest

from harness import Record, wait_until
from harness.blacklist import BlacklistJob, message, row, sha1

pytestmark = [pytest.mark.rdkafka, pytest.mark.midway, pytest.mark.threads]

BAD_VALUES = {
    "cut off": b'{"id":1,"hash":"h","amount":1',
    "trailing bytes": b'{"id":1,"hash":"h","amount":1} x',
    "two documents": b'{"id":1,"hash":"h","amount":1}{"id":2}',
    "too deep": b'{"id":1,"hash":"h","amount":1,"x":' + b"[" * 100_000 + b"]" * 100_000 + b"}",
    "not JSON": b"id=1;hash=h;amount=1",
    "not UTF-8": b'{"id":1,"hash":"\xff","amount":1}',
    "empty": b"",
}


@pytest.fixture
def job(kafka):
    job = BlacklistJob(kafka)
    kafka.produce(job.table, [row("ann", "a1", "a2"), row("bob", "b1")])
    return job


def test_each_message_gets_its_verdict(kafka, job, new_server):
    kafka.produce(job.table, [row("cat", "c1"), Record("cat", None)])
    inputs = [
        message("ann", 1, "a2"),
        message("ann", 2, "b1", amount=2.5)._replace(timestamp=1_700_000_000_002),
        message("bob", 3, "b2", amount=0),
        Record("bob", None),
        message("cat", 4, "c1")._replace(timestamp=1_700_000_000_004, headers=[("trace", b"t")]),
    ]
    kafka.produce(job.source, inputs)
    server = new_server(job.config()).start()

    server.wait_stream("messages", in_=5, out=2, filtered=2, dropped=1, dead_lettered=0, lag=0)
    outputs = sorted(kafka.consume(job.sink, 2), key=lambda record: record.timestamp)
    assert [(r.key, r.value, r.timestamp, r.headers) for r in outputs] == [
        (
            sha1("ann"),
            b'{"id":2,"hash":"b1","total":2.5,"seen_at":1700000000002}',
            1_700_000_000_002,
            [],
        ),
        (
            sha1("cat"),
            b'{"id":4,"hash":"c1","total":1,"seen_at":1700000000004}',
            1_700_000_000_004,
            [],
        ),
    ]
    assert server.call("mget", "blacklist", ["bob", "cat"]) == [{"hashes": "b1"}, None]
    kafka.wait_committed(server.group("messages"), job.source)


def test_a_row_written_just_before_its_message_blocks_it(kafka, job, new_server):
    server = new_server(job.config()).start().wait_ready()
    server.wait_stream("messages", state="running", partitions=2)
    producer = kafka.producer({"linger.ms": 0})
    for number in range(300):
        kafka.produce(job.table, [row(f"key{number}", "h")], producer)
        kafka.produce(job.source, [message(f"key{number}", number)], producer)
    kafka.produce(job.source, [message("ann", -1)], producer)

    server.wait_stream("messages", in_=301)
    assert job.passed(1) == [-1]


def test_a_load_during_a_pause_blocks_the_messages_after_it(kafka, job, new_server):
    server = new_server(job.config()).start().wait_ready()
    server.wait_stream("messages", state="running", partitions=2)
    server.freeze()
    kafka.produce(job.table, (row(f"key{number}", "h") for number in range(200_000)))
    kafka.produce(
        job.source, (message(f"key{number}", number) for number in range(199_000, 200_000))
    )
    kafka.produce(job.source, [message("ann", -1)])
    server.thaw()

    server.wait_stream("messages", in_=1001)
    assert job.passed(1) == [-1]
    assert server.table("blacklist")["rows"] == 200_002


def test_bad_messages_are_dead_lettered_unchanged(kafka, job, new_server):
    bad = [Record(name, value, 1, headers=[("trace", b"t")]) for name, value in BAD_VALUES.items()]
    kafka.produce(job.source, [*bad, message("ann", 9)._replace(partition=1)])
    server = new_server(job.config()).start()

    server.wait_stream("messages", in_=len(bad) + 1, out=1, dead_lettered=len(bad))
    assert job.passed(1) == [9]
    letters = kafka.consume(job.dead, len(bad))
    assert [(letter.key.decode(), letter.value) for letter in letters] == list(BAD_VALUES.items())
    for offset, letter in enumerate(letters):
        headers = {name.removeprefix("__streams.errors."): v.decode() for name, v in letter.headers}
        assert headers["message"]
        origin = [headers[name] for name in ("topic", "partition", "offset", "trace")]
        assert origin == [job.source, "1", str(offset), "t"]


@pytest.mark.parametrize(
    ("fault", "cause"), [("cut off", "JSON"), ("trailing bytes", "JSON"), ("too deep", "nest")]
)
def test_without_a_dead_letter_topic_a_bad_message_stops_the_stream(
    kafka, job, new_server, fault, cause
):
    inputs = [message("ann", 1), Record("private-key", BAD_VALUES[fault]), message("ann", 3)]
    kafka.produce(job.source, [record._replace(partition=1) for record in inputs])
    server = new_server(job.config(dead_letter=None))

    for _ in ("first start", "restart"):
        reason = server.start().wait_stream("messages", state="failed")["reason"]
        assert all(fact in reason for fact in (job.source, "partition 1", "offset 1", cause))
        assert server.get("blacklist", "bob") == {"hashes": "b1"}
        server.stop()
        assert job.passed(1) == [1]
        assert kafka.committed(server.group("messages"), job.source) == [0, 1]
    assert reason in server.log
    assert "private-key" not in server.log


@pytest.mark.parametrize("stop_signal", [signal.SIGTERM, signal.SIGINT])
def test_a_stop_under_load_neither_loses_nor_repeats(kafka, job, new_server, stop_signal):
    server = new_server(job.config()).start()
    producer, sent = kafka.producer(), 0

    def send_more():
        nonlocal sent
        kafka.produce(job.source, [message("ann", sent + n) for n in range(2000)], producer)
        sent += 2000

    wait_until(lambda: send_more() or server.stream("messages")["out"] > 0, "the first output")
    send_more()
    server.send(stop_signal)
    send_more()
    assert server.wait_exit() == 0
    assert not server.socket.exists()
    assert sum(kafka.committed(server.group("messages"), job.source)) == len(job.passed())

    server.start()
    kafka.consume(job.sink, sent)
    server.stop()
    assert job.passed() == list(range(sent))


def test_a_restart_reads_nothing_twice(kafka, job, new_server):
    kafka.produce(job.table, (row(f"key{number}", "h") for number in range(5000)))
    kafka.produce(job.source, [message("ann", 1), message("key7", 2)])
    server = new_server(job.config()).start()
    server.wait_stream("messages", in_=2)
    assert server.table("blacklist")["records_read"] == 5002
    server.stop()

    kafka.produce(job.table, [row("ann", "h"), Record("key7", None)])
    kafka.produce(job.source, [message("ann", 3), message("key7", 4), message("key8", 5)])
    server.start().wait_stream("messages", in_=3, out=1, dropped=2)
    server.wait_table("blacklist", records_read=2, rows=5001, rebuilds=0)
    assert job.passed(2) == [1, 4]
