"""What each kind of record does to a table."""

import pytest

from harness import Record, RpcError, wait_until
from harness.gate import Gate, names
from harness.listing import hours_ago
from harness.tables import assert_table_holds

pytestmark = [pytest.mark.rdkafka, pytest.mark.midway]


@pytest.fixture(params=["in the first load", "while running"])
def arrive(request):
    """Write records, and have them reach the table by one of its two paths."""

    def write(gate, records):
        gate.block(["seed1", "seed2", "seed3"])
        if request.param == "while running":
            gate.server.start().wait_ready()
        gate.kafka.produce(gate.topic, records)
        if request.param == "in the first load":
            gate.server.start()

    return write


def test_any_key_is_a_key_and_null_deletes(kafka, new_server, arrive):
    gate = Gate(kafka, new_server, topic={})
    odd_keys = [b"", b"\x00\xff\xfe", b"k" * 511, b"k" * 100_000, b"k" * 100_000 + b"2"]
    arrive(
        gate,
        [(key, {"size": len(key)}) for key in odd_keys]
        + [("a", {"v": 1}), ("a", {"v": 2}), ("b", {}), ("b", None), ("c", {}), ("c", " null ")]
        + [(None, {"v": 3})],
    )
    rows = {key: {"size": len(key)} for key in odd_keys}
    rows |= {key.encode(): {"why": key} for key in ["seed1", "seed2", "seed3"]}
    assert_table_holds(gate.server, "list", rows | {b"a": {"v": 2}, b"b": None, b"c": None})
    assert gate.server.table("list")["null_keys"] == 1


@pytest.mark.parametrize("first", [0, 1])
def test_the_newest_record_of_any_partition_wins(kafka, new_server, arrive, first):
    gate = Gate(kafka, new_server)
    records = [
        Record("row over row", {"v": "old"}, 1, 1000),
        Record("row over row", {"v": "new"}, 0, 2000),
        Record("delete over row", {"v": "old"}, 1, 1000),
        Record("delete over row", None, 0, 2000),
        Record("row over delete", None, 1, 1000),
        Record("row over delete", {"v": "new"}, 0, 2000),
        Record("tie", {"v": "partition 0"}, 0, 1000),
        Record("tie", {"v": "partition 1"}, 1, 1000),
    ]
    arrive(gate, [record for record in records if record.partition == first])
    gate.assert_table_is_topic()
    kafka.produce(gate.topic, [record for record in records if record.partition != first])

    keys = ["row over row", "delete over row", "row over delete", "tie"]
    expected = [{"v": "new"}, None, {"v": "new"}, {"v": "partition 1"}]
    assert gate.server.call("mget", "list", keys, {"fresh": True}) == expected
    assert gate.server.table("list")["split_keys"] == 4
    gate.server.ktable("rebuild", "list")
    gate.assert_table_is_topic()


def test_a_bad_row_is_an_error_for_its_key_alone(kafka, new_server, arrive):
    gate = Gate(kafka, new_server)
    arrive(gate, [("hidden-key", {"v": 1}), ("hidden-key", '{"hidden-value": ')])
    gate.server.wait_table("list", state="ready", rows=4, bad_rows=1)
    with pytest.raises(RpcError, match=r"^bad_row"):
        gate.server.get("list", "hidden-key")
    assert gate.lets_through(["seed1", "other"]) == {"other"}

    tag = gate.send(["hidden-key"])
    assert "offset 2" in gate.server.wait_stream("gate", state="failed")["reason"]
    gate.block(["hidden-key"])
    gate.server.ktable("resume", "gate")
    assert gate.passed(tag) == set()
    assert gate.server.table("list")["bad_rows"] == 0
    assert "hidden" not in gate.server.log


def test_mostly_bad_rows_fail_the_table_until_they_are_mended(kafka, new_server, arrive):
    gate = Gate(kafka, new_server)
    arrive(gate, [(key, "not json") for key in names("bad", 4)])
    tag = gate.assert_holds_back("failed", "4 of its 7 rows are bad")
    gate.block(["bad0"])
    assert gate.passed(tag) == {"waiting"}


def test_an_unreadable_key_fails_the_table_until_it_is_deleted(kafka, new_server):
    gate = Gate(kafka, new_server, partitions=1, table={"key_format": "int32"})
    kafka.produce(gate.topic, [((7).to_bytes(4, "big"), {"v": 1}), (b"odd", {"v": 2})])
    gate.server.start()
    tag = gate.assert_holds_back("failed", "partition 0, offset 1")
    gate.server.restart()
    gate.server.wait_table("list", state="failed", unreadable_keys=1)
    kafka.produce(gate.topic, [(b"odd", None)])
    assert gate.passed(tag) == {"waiting"}
    assert gate.server.get("list", "7") == {"v": 1}


def test_a_delete_with_an_unreadable_key_is_logged_and_removes_no_row(kafka, new_server):
    gate = Gate(kafka, new_server, partitions=1, table={"key_format": "int32"})
    kafka.produce(gate.topic, [((7).to_bytes(4, "big"), {"v": 1}), (b"7", None)])
    gate.server.start().wait_table("list", state="ready", rows=1)
    assert "the delete at partition 0, offset 1 has a key that cannot be read" in gate.server.log


def test_a_missing_topic_is_waited_for_and_not_created(kafka, new_server):
    gate = Gate(kafka, new_server)
    kafka.delete_topic(gate.topic)
    gate.server.start()
    tag = gate.assert_holds_back("loading", f"topic {gate.topic} does not exist")
    assert kafka.partitions(gate.topic) == []
    kafka.create_topic(gate.topic)
    gate.block(["waiting"])
    assert gate.passed(tag) == set()


def test_a_topic_that_never_held_a_record_is_not_loaded_yet(kafka, new_server):
    gate = Gate(kafka, new_server)
    gate.server.start()
    tag = gate.assert_holds_back("loading", "has never held a record")
    gate.server.stop()
    gate.server.configure(gate.config({"min_rows": 0}))
    gate.server.start()
    assert gate.passed(tag) == {"waiting"}


def test_min_rows_holds_whenever_the_table_is_short(kafka, new_server):
    gate = Gate(kafka, new_server, table={"min_rows": 3})
    gate.block(["a", "b"])
    gate.server.start()
    tag = gate.assert_holds_back("loading", "it has 2 rows, and min_rows is 3")
    gate.block(["waiting"])
    assert gate.passed(tag) == set()
    gate.unblock(["a"])
    gate.assert_holds_back("loading", "it has 2 rows")


@pytest.mark.threads
def test_a_large_backlog_is_merged_and_leaves_the_file_packed(kafka, new_server):
    gate = Gate(kafka, new_server)
    keys = names("key", 30_000)
    gate.block(keys)
    fresh_bytes = gate.server.start().wait_table("list", state="ready")["file_bytes"]
    gate.server.freeze()
    gate.block(keys[::2] + names("new", 1000))
    gate.unblock(keys[::3])
    gate.server.thaw()
    assert gate.lets_through(["key2", "key3", "new9"]) == {"key3"}
    for part in range(5):
        gate.block(keys[part::15] + names(f"key{part}+", 100))
        gate.server.get("list", "key0", fresh=True)
    gate.assert_table_is_topic()
    wait_until(lambda: gate.server.table("list")["file_bytes"] < 1.6 * fresh_bytes, "a packed file")
    assert gate.server.table("list")["rebuilds"] == 0


def test_a_record_dated_ahead_ages_from_its_arrival(kafka, new_server, arrive):
    gate = Gate(kafka, new_server)
    arrive(gate, [Record("early", {}, timestamp=hours_ago(-0.5))])
    gate.server.wait_table("list", state="ready", rows=4)
    wait_until(lambda: gate.server.table("list")["newest_row_age_ms"] > 0, "the table to age")
