"""ktabled sync makes a topic equal to an export, in one transaction."""

import json
import signal
from contextlib import closing, contextmanager

import pytest
from confluent_kafka import TopicPartition

from harness import Record, wait_until
from harness.listing import hours_ago, numbered_rows
from harness.registry import StandInRegistry, frame

STREAM = """
[stream screen]
from = in
to = out
join = list on kafka.key
drop_if = hash in split(list.hashes, ',')
"""
# One record a request, so that a transaction is open for long enough to be caught.
SLOWLY = "kafka.batch.num.messages = 1"


def csv(rows, header="key,hashes"):
    return header + "\n" + "".join(f'{key},"{row["hashes"]}"\n' for key, row in rows.items())


def json_lines(rows):
    return "".join(json.dumps({"key": key, **row}) + "\n" for key, row in rows.items())


def sync(listing, export, *options, status=0):
    """What it printed: the counts, or else the error."""
    done = listing.server.ktabled("sync", "list", "-", *options, stdin=export, status=status)
    return done.stderr if status else done.stdout


@contextmanager
def writing(listing):
    """A sync of many rows to a topic with one partition, once it has sent the first."""
    export = listing.server.folder / "export.jsonl"
    export.write_text(json_lines(numbered_rows(100_000, night=1)))
    end = TopicPartition(listing.topic, 0, *listing.kafka.end_offsets(listing.topic))
    with (
        closing(listing.kafka.consumer({"isolation.level": "read_uncommitted"})) as watcher,
        listing.spawn("sync", export) as process,
    ):
        watcher.assign([end])
        wait_until(lambda: watcher.poll(0.01), "the first record")
        yield process


@pytest.mark.rdkafka
def test_only_what_differs_is_written_where_java_would(new_listing, tmp_path):
    listing = new_listing()
    listing.load(numbered_rows(20))
    listing.server.start().wait_ready()
    before = listing.records()
    wanted = numbered_rows(22) | {"k3": {"hashes": "007"}}
    del wanted["k5"]
    counts = "list: 2 added, 1 changed, 1 deleted, 18 unchanged"

    assert sync(listing, csv(wanted), "--dry-run").startswith(counts + " (dry run")
    assert listing.records() == before
    assert sync(listing, csv(wanted)) == counts + "\n"

    written = {r.key: r.partition for r in listing.records() if r not in before}
    assert sorted(written) == [b"k20", b"k21", b"k3", b"k5"]
    reference = new_listing()
    reference.load(dict.fromkeys(written, 1))
    assert written == {record.key: record.partition for record in reference.records()}
    listing.assert_serves(wanted)
    assert "0 added, 0 changed, 0 deleted, 21 unchanged" in sync(listing, csv(wanted))
    assert len(listing.records()) == 24
    assert not list(tmp_path.glob("ktabled-*"))


@pytest.mark.parametrize("collect", [["hash", "as", "hashes"], ["hash as hashes"]])
def test_a_first_load_needs_no_server(new_listing, collect):
    listing = new_listing()
    export = (
        "\ufeffNightly list\r\n\r\nUser ; Hash\r\nann; 007\r\nbo;2\r\n;\r\nann;1\r\nann;007\r\n"
    )
    sync(listing, export, "--key", "user", "--collect", *collect)
    assert listing.replay() == {"ann": {"hashes": "007,1"}, "bo": {"hashes": "2"}}
    assert not listing.server.state_dir.exists()


def test_the_case_and_order_of_columns_change_no_row(new_listing):
    listing = new_listing()
    listing.load({"ann": {"landCode": "fi", "hashes": "1"}})
    assert "1 unchanged" in sync(listing, "HASHES\tKEY\tLANDCODE\n1\tann\tfi\n")


@pytest.mark.parametrize("stamps", ["CreateTime", "LogAppendTime"])
def test_keys_in_several_partitions_and_in_the_future_end_up_right(new_listing, stamps):
    listing = new_listing(config={"message.timestamp.type": stamps})
    soon, row = hours_ago(-0.5), {"hashes": "old"}
    for partition in range(3):
        listing.produce(
            [
                Record("gone", row, partition, soon),
                Record("changed", row, partition, soon),
                Record("back", None, partition, soon),
                Record("hidden", None if partition == 2 else row, partition, soon),
            ]
        )
    wanted = {"changed": {"hashes": "new"}, "back": {"hashes": "new"}}
    sync(listing, csv(wanted), "--force")

    assert listing.replay() == wanted
    last = {(record.key, record.partition): record.value for record in listing.records()}
    assert {key for (key, _), value in last.items() if value} == {b"changed", b"back"}
    listing.server.start()
    listing.assert_serves(wanted)
    listing.load({"changed": None})
    listing.assert_serves({"back": wanted["back"]})


@pytest.mark.parametrize(
    ("export", "objection"),
    [
        ("", "would remove 10 of the 10 rows"),
        ("key,hashes\n", "would remove 10 of the 10 rows"),
        (csv(numbered_rows(7)), "would remove 3 of the 10 rows"),
        (csv(numbered_rows(8)), "would leave 8 rows, and min_rows is 9"),
        (csv(numbered_rows(10), "key,digests"), "remove the field hashes, which a stream reads"),
        *(
            (csv({key: {"hashes": null} for key in numbered_rows(10)}), "empty the field hashes")
            for null in ("", " ", "\\N", "NULL", "[]", ",")
        ),
        (json_lines({key: {"hashes": []} for key in numbered_rows(10)}), "empty the field hashes"),
    ],
    ids=[
        "empty",
        "header",
        "half",
        "min_rows",
        "renamed",
        "blank",
        "space",
        "hive",
        "null",
        "brackets",
        "comma",
        "list",
    ],
)
def test_a_harmful_export_needs_force(new_listing, export, objection):
    listing = new_listing("min_rows = 9" + STREAM)
    listing.load(numbered_rows(10))
    assert objection in sync(listing, export, status=1)
    assert objection in sync(listing, export, "--dry-run")
    assert len(listing.records()) == 10
    sync(listing, export, "--force")
    assert listing.replay() != numbered_rows(10)


@pytest.mark.parametrize(
    ("before", "after", "objection"),
    [
        (
            {"flags": {"blocked": True}},
            {"flags": {"is_blocked": True}},
            "remove the field flags.blocked",
        ),
        (
            {"flags": {"blocked": True}},
            {"flags": {"blocked": None}},
            "empty the field flags.blocked",
        ),
        ({"hashes": "", "n": 1}, {"n": 1}, "remove the field hashes"),
        ({"l": [{"a": 1}]}, {"l": [{"b": 1}]}, "remove the field l[0].a"),
        ({"hashes": 900}, {"hashes": "900"}, "change the type of the field hashes"),
        (
            {"flags": {"of": [1] * 12, "tags": [1] * 99}},
            {"flags": {"of": [1], "tags": [1] * 99}},
            "1 of the 12 values in the field flags.of",
        ),
    ],
    ids=["renamed within", "null within", "left out", "in a list", "retyped", "cut off within"],
)
def test_the_guard_sees_all_that_a_stream_reads(new_listing, before, after, objection):
    reads = "drop_if = coalesce(list.flags.blocked, list.l[0].a in list.flags.of)"
    listing = new_listing(STREAM + reads)
    listing.load({"ann": before})
    assert objection in sync(listing, json_lines({"ann": after}), status=1)


def test_rows_behind_an_open_transaction_are_waited_for(new_listing, kafka):
    listing = new_listing("", partitions=1)
    listing.load(numbered_rows(10))
    other = kafka.producer({"transactional.id": listing.topic})
    other.begin_transaction()
    other.produce(listing.topic, b"{}", b"other")
    other.flush()
    listing.load({"k9": None})
    export = listing.server.folder / "export.csv"
    export.write_text(csv(numbered_rows(10)))
    with listing.spawn("sync", export) as process:
        assert b"waiting, since another producer's open transaction" in process.stderr.readline()
        other.abort_transaction()
        assert process.wait(30) == 0
    assert listing.replay() == numbered_rows(10)


def test_a_fifth_may_go_without_force(new_listing):
    listing = new_listing(STREAM)
    listing.load(numbered_rows(10))
    assert "2 deleted" in sync(listing, csv(numbered_rows(8)))


@pytest.mark.parametrize("reader", [STREAM, ""], ids=["stream", "lookups"])
def test_an_export_that_keeps_the_keys_but_not_their_values_needs_force(new_listing, reader):
    listing = new_listing(reader)
    collect = ("--collect", "hash as hashes")

    def pairs(count, night=0):
        return "key,hash\n" + "".join(f"k{n % 10},{night}-{n}\n" for n in range(count))

    sync(listing, pairs(100), *collect)
    before = listing.records()
    said = sync(listing, pairs(79), *collect, status=1)
    name = "hashes" if reader else '"hashes"'  # one that comes from the topic is quoted
    assert f"would leave 79 of the 100 values in the field {name}," in said
    assert "10 of the 100 values" in sync(listing, pairs(10, night=1), *collect, status=1)
    emptied = csv({key: {"hashes": ""} for key in numbered_rows(10)})
    assert "--force" in sync(listing, emptied, status=1)
    assert listing.records() == before
    assert "10 changed" in sync(listing, pairs(80, night=1), *collect)
    assert "10 changed" in sync(listing, pairs(10), *collect, "--force")


def test_values_are_counted_in_nested_lists_too(new_listing):
    listing = new_listing()
    listing.load({"ann": {"blocked": {"hashes": list(range(20))}}})
    shorter = json_lines({"ann": {"blocked": {"hashes": [1]}}})
    assert '1 of the 20 values in the field "blocked"' in sync(listing, shorter, status=1)


def test_small_edits_and_remarks_need_no_force(new_listing):
    small = new_listing(STREAM)
    small.load({"ann": {"hashes": "1,2,3"}})
    assert "1 changed" in sync(small, "key,hashes\nann,1\n")

    def remarked(count):
        return {f"k{n}": {"hashes": "1", "remark": "x" * (n < count)} for n in range(100)}

    large = new_listing(STREAM)
    large.load(remarked(20))
    assert "20 changed" in sync(large, json_lines(remarked(0)))
    assert "100 changed" in sync(large, csv(remarked(0)))


@pytest.mark.parametrize(
    ("last_line", "cause"),
    [
        ("k1,secret", "line 3 and line 12 have the same key"),
        ("secret", "line 12: it has 1 of the header's 2 cells"),
        ("z," + "secret" * 1000, "line 12: the row takes 6014 bytes"),
    ],
    ids=["repeated", "cut", "large"],
)
def test_a_fault_in_the_last_line_writes_nothing(new_listing, last_line, cause):
    listing = new_listing("kafka.compression.type = None", config={"max.message.bytes": 5000})
    said = sync(listing, csv(numbered_rows(10)) + last_line, status=1)
    assert cause in said
    assert "secret" not in said
    assert listing.kafka.end_offsets(listing.topic) == [0, 0, 0]


def test_a_failed_table_is_repaired(new_listing):
    listing = new_listing()
    listing.load(dict.fromkeys(numbered_rows(5), "not JSON"))
    listing.server.start().wait_table("list", state="failed")
    assert "5 changed" in sync(listing, csv(numbered_rows(5)))
    listing.assert_serves(numbered_rows(5))


def test_syncing_to_a_snapshot_rolls_back_digit_for_digit(new_listing):
    listing = new_listing()
    yesterday = {
        b"numbers": b'{"price":1.50,"big":123456789012345678901,"e":1E+3,"list":[-0,{"a":null}]}',
        b"": b'"the empty key"',
        b"\xff\x00" + b"long" * 200: b"12.0",
        b"wrapper": b'{"schema":null,"payload":{"schema":null,"payload":1}}',
    }
    listing.load(yesterday | {b"bad": b"{"})
    listing.server.start().wait_ready()
    snapshot = listing.snapshot()
    listing.load(dict.fromkeys(yesterday, b"{}") | {b"numbers": None, b"bad": b"1", b"new": b"2"})

    said = listing.server.ktabled("sync", "list", snapshot).stdout
    assert "1 added, 3 changed, 1 deleted, 0 unchanged, 1 left alone" in said
    last = {record.key: record.value for record in listing.records()}
    assert last == yesterday | {b"bad": b"1", b"new": None}

    other = new_listing()
    other.load(yesterday)
    assert "its rows are from topic" in sync(other, snapshot.read_bytes(), status=1)
    assert "cut off" in sync(other, snapshot.read_bytes()[:-1], "--force", status=1)


def test_a_snapshot_made_with_other_formats_needs_force(new_listing):
    as_text = new_listing("value_format = text")
    as_text.load(numbered_rows(3))
    as_text.server.start().wait_ready()
    as_json = new_listing(topic=as_text.topic)
    assert "format settings" in sync(as_json, as_text.snapshot().read_bytes(), status=1)
    assert as_json.replay() == numbered_rows(3)


def test_keys_with_the_registry_prefix_are_refused_by_name(new_listing, cleanup):
    registry = cleanup.enter_context(closing(StandInRegistry()))
    listing = new_listing(f"[registry]\nurl = {registry.url}", partitions=1)
    assert "5 added" in sync(listing, csv(numbered_rows(5)))
    listing.load({frame(1, b'"secret"'): {"hashes": "1"}})
    before = listing.records()

    for option in ("--dry-run", "--force"):
        said = sync(listing, csv(numbered_rows(5)), option, status=1)
        assert "partition 0, offset 6 has the Schema Registry's prefix" in said
        assert "secret" not in said
    assert listing.records() == before


def test_force_does_not_delete_keys_that_only_a_registry_can_read(new_listing):
    """A server with a registry would take the delete for one of the plain key's row."""
    listing = new_listing(partitions=1)
    listing.load({frame(1, b'"k1"'): {"hashes": "1,0"}} | numbered_rows(5))
    before = listing.records()
    said = sync(listing, csv(numbered_rows(5)), "--force", status=1)
    assert listing.records() == before
    assert "partition 0, offset 0 is: the key begins with the Schema Registry's" in said

    listing.load({frame(1, b'"k1"'): None})
    assert "1 added" in sync(listing, csv(numbered_rows(6)))


def test_a_newer_sync_ends_one_that_is_under_way(new_listing):
    listing = new_listing(SLOWLY, partitions=1)
    with writing(listing) as older:
        sync(listing, csv(numbered_rows(3)))
        assert older.wait() == 1
        assert b"nothing was changed" in older.stderr.read()
    assert listing.replay() == numbered_rows(3)


def test_other_formats_and_missing_topics_are_refused_by_name(new_listing):
    assert "key_format = int32" in sync(new_listing("key_format = int32"), "key\n1\n", status=1)
    assert "value = after" in sync(new_listing("value = after"), "key\n1\n", status=1)
    assert "topic absent does not exist" in sync(new_listing(topic="absent"), "key\n", status=1)


@pytest.mark.rdkafka
@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_a_sync_that_is_ended_half_way_changes_nothing(new_listing, ending):
    listing = new_listing(SLOWLY, partitions=1)
    listing.load(numbered_rows(5))
    with writing(listing) as process:
        process.send_signal(ending)
        assert process.wait() != 0
        if ending == signal.SIGTERM:
            assert b"nothing was changed: interrupted" in process.stderr.read()
            wait_until(lambda: listing.kafka.end_offsets(listing.topic) > [5], "the abort")

    assert listing.replay() == numbered_rows(5)
    assert "1 added, 0 changed" in sync(listing, csv(numbered_rows(6)))
    assert listing.replay() == numbered_rows(6)
