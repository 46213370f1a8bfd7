"""The promises hold whatever happens to a table's topic."""

import itertools
import time

import pytest

from harness import Record, RpcError, wait_until
from harness.daemon import away
from harness.gate import Gate, names
from harness.kafka import unique
from harness.tables import QUICK_CLEANER, QUICK_COMPACTION

pytestmark = pytest.mark.rdkafka

EVERY_WAY = pytest.mark.parametrize("meanwhile", ["stopped", "frozen", "running"])


def started(kafka, new_server, keys, **options):
    gate = Gate(kafka, new_server, **options)
    gate.block(keys)
    gate.server.start()
    assert gate.lets_through([keys[0], "free"]) == {"free"}
    return gate


def assert_rebuilt_because(server, reason):
    table = server.wait_table("list", state="ready")
    assert table["rebuilds"] >= 1
    assert reason in table["reason"]
    assert reason in server.log


@EVERY_WAY
@pytest.mark.parametrize("new_size", [5, 20, 200], ids=["shorter", "as long", "longer"])
def test_a_recreated_topic_is_loaded_afresh(kafka, new_server, meanwhile, new_size):
    gate = started(kafka, new_server, names("old", 20), partitions=1)
    with away(gate.server, meanwhile):
        gate.recreate_topic(partitions=1)
        gate.block(names("new", new_size))
        tag = gate.send(["old0", "new0", f"new{new_size - 1}"])
    assert gate.passed(tag) == {"old0"}
    gate.assert_table_is_topic()
    assert_rebuilt_because(gate.server, "recreated")


@pytest.mark.slow
@EVERY_WAY
def test_a_replaced_cluster_is_loaded_afresh(new_cluster, new_server, meanwhile):
    cluster = new_cluster()
    gate = started(cluster, new_server, names("old", 20))
    with away(gate.server, meanwhile):
        cluster.replace()
        gate.create_topics()
        gate.block(names("new", 50))
        tag = gate.send(["old0", "new0", "old1", "new49", "old2"])
    assert gate.passed(tag) == {"old0", "old1", "old2"}
    gate.assert_table_is_topic()
    assert_rebuilt_because(gate.server, "the cluster is not the one")


@EVERY_WAY
@pytest.mark.threads
def test_added_partitions_are_read(kafka, new_server, meanwhile):
    gate = started(kafka, new_server, names("key", 20))
    with away(gate.server, meanwhile):
        kafka.grow_topic(gate.topic, 5)
        kafka.produce(gate.topic, [Record("late", {}, 4)])
        gate.unblock(names("key", 20))  # most of these now go to another partition than their rows
        tag = gate.send(["late", *names("key", 20)])
    assert gate.passed(tag) == set(names("key", 20))
    gate.assert_table_is_topic()
    assert gate.server.table("list")["rebuilds"] == 0


@pytest.mark.slow
@pytest.mark.parametrize("meanwhile", ["stopped", "frozen"])
def test_deletes_purged_by_compaction_are_not_missed(new_cluster, new_server, meanwhile):
    cluster = new_cluster(properties=QUICK_CLEANER)
    gate = started(cluster, new_server, ["gone", "kept"], partitions=1, topic=QUICK_COMPACTION)
    fillers = itertools.count()

    def purged():
        gate.block([f"filler{next(fillers)}"])  # segments close only when written to
        return b"gone" not in {record.key for record in cluster.consume(gate.topic)}

    with away(gate.server, meanwhile):
        # A frozen server's last fetch may still be answered, so the delete comes after that.
        gate.block(["last fetch"])
        gate.unblock(["gone"])
        wait_until(purged, "compaction to remove the delete")
    assert gate.lets_through(["gone", "kept"]) == {"gone"}
    gate.assert_table_is_topic()
    assert_rebuilt_because(gate.server, "delete.retention.ms")


@pytest.mark.parametrize(
    "change", [("delete.retention.ms", "3600000"), ("cleanup.policy", "delete")]
)
def test_keeping_deletes_longer_counts_only_once_the_table_has_seen_it(kafka, new_server, change):
    gate = started(kafka, new_server, ["first"])

    def fall_behind_for_over_a_second():
        gate.server.stop()
        stopped_at = time.monotonic()
        gate.block([unique("key")])
        wait_until(lambda: time.monotonic() - stopped_at > 1.1)

    def change_while_it_runs(name, value):
        kafka.change_setting(gate.topic, name, value)
        gate.server.restart()  # so that it reads the settings at once
        gate.block([key := unique("key")])
        assert gate.lets_through([key]) == set()

    change_while_it_runs("delete.retention.ms", "1000")
    fall_behind_for_over_a_second()
    kafka.change_setting(gate.topic, *change)
    gate.server.start().wait_table("list", state="ready", rebuilds=1)

    change_while_it_runs("cleanup.policy", "compact")
    change_while_it_runs("delete.retention.ms", "1000")
    change_while_it_runs(*change)
    fall_behind_for_over_a_second()
    gate.server.start().wait_table("list", state="ready", rebuilds=0)


@pytest.mark.parametrize("meanwhile", ["stopped", "frozen"])
def test_retention_passing_its_offset_fails_it_until_a_rebuild(kafka, new_server, meanwhile):
    gate = started(kafka, new_server, ["early"], partitions=1, topic={})
    with away(gate.server, meanwhile):
        gate.block(["last fetch"])
        gate.block(["lost"])
        kafka.empty_partition(gate.topic, 0)
        gate.block(["waiting"])
    tag = gate.assert_holds_back("failed", "retention removed")
    kafka.change_setting(gate.topic, "cleanup.policy", "compact")  # which brings nothing back
    gate.server.restart()
    assert gate.server.wait_table("list", state="failed")["rows"] >= 1

    gate.server.ktable("rebuild", "list")
    assert gate.passed(tag) == set()
    gate.assert_table_is_topic()
    assert_rebuilt_because(gate.server, "an operator asked")


def test_an_emptied_partition_holds_nothing_up(kafka, new_server):
    gate = started(kafka, new_server, names("key", 20), topic={})
    kafka.empty_partition(gate.topic, 0)
    gate.server.restart()
    assert gate.lets_through(["free", *names("key", 20)]) == {"free"}

    kafka.empty_partition(gate.topic, 1)
    gate.server.ktable("rebuild", "list")
    gate.server.wait_table("list", state="ready", rows=0)
    assert gate.lets_through(["key0"]) == {"key0"}


def test_only_committed_transactions_count(kafka, new_server):
    gate = Gate(kafka, new_server)
    loader = kafka.producer({"transactional.id": unique("loader")})

    def load(keys, ending):
        ends = kafka.end_offsets(gate.topic)
        loader.begin_transaction()
        gate.block(keys, producer=loader)
        if ending:
            ending()
            wait_until(lambda: sum(kafka.end_offsets(gate.topic)) >= sum(ends) + len(keys) + 2)

    load(names("aborted", 10), loader.abort_transaction)
    gate.server.start()
    tag = gate.assert_holds_back("loading", "has never held a record")
    load(names("committed", 10), loader.commit_transaction)
    assert gate.passed(tag) == {"waiting"}
    load(names("aborted", 10), loader.abort_transaction)
    load(names("open", 10), None)
    asked = ["aborted0", "committed0", "open0"]
    assert gate.lets_through(asked) == {"aborted0", "open0"}
    gate.server.restart()
    assert gate.lets_through(asked) == {"aborted0", "open0"}

    loader.commit_transaction()
    wait_until(lambda: len(kafka.consume(gate.topic)) == 20, "the commit to show")
    assert gate.lets_through(asked) == {"aborted0"}
    gate.server.wait_table("list", state="ready", rows=20, lag=0, rebuilds=0)


def test_changed_formats_rebuild_it(kafka, new_server):
    gate = Gate(kafka, new_server)
    kafka.produce(gate.topic, [("key", '{"a": 1}')])
    assert gate.server.start().wait_ready().get("list", "key") == {"a": 1}
    with away(gate.server, "stopped"):
        gate.server.configure(gate.config({"value_format": "text"}))
    assert_rebuilt_because(gate.server, "format settings changed")
    assert gate.server.get("list", "key") == '{"a": 1}'


@pytest.mark.slow
def test_it_goes_stale_without_a_broker_and_starts_unconfirmed(new_cluster, new_server):
    cluster = new_cluster()
    gate = started(cluster, new_server, ["key"], table={"max_staleness": "1s"})
    cluster.kill()
    for _ in ["running", "restarted"]:
        gate.server.wait_table("list", state="stale")
        with pytest.raises(RpcError, match=r"^stale: "):
            gate.server.get("list", "key")
        assert gate.server.get("list", "key", stale=True) == {"why": "key"}
        gate.server.restart()
    cluster.start()
    gate.block(["later"])
    assert gate.lets_through(["key", "later", "free"]) == {"free"}
    assert gate.server.table("list")["rebuilds"] == 0


@pytest.mark.slow
@pytest.mark.parametrize("refill", [5, 100], ids=["left shorter", "refilled beyond"])
def test_a_truncated_log_is_loaded_afresh(new_cluster, new_server, refill):
    """A broker that loses its unsynced pages comes back with the same topic and a shorter log."""
    cluster = new_cluster()
    gate = started(cluster, new_server, names("kept", 10), partitions=1)
    if refill > 10 and gate.server.has_librdkafka_before(2, 1):
        pytest.skip("only leader epochs, from librdkafka 2.1, show this")
    [segment] = cluster.folder.glob(f"node-1/{gate.topic}-0/*.log")
    kept_bytes = segment.stat().st_size
    gate.block(names("lost", 10))
    gate.assert_table_is_topic()
    with away(gate.server, "stopped"):
        cluster.kill()
        with segment.open("r+b") as log:
            log.truncate(kept_bytes)
        cluster.start()
        gate.block(names("new", refill))
    assert gate.lets_through(["kept0", "lost0", "new0"]) == {"lost0"}
    gate.assert_table_is_topic()
    assert_rebuilt_because(gate.server, "truncated")
