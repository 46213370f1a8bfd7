"""The seven consumer patterns of docs/consuming.md, in its order."""

import signal
import time
from contextlib import closing
from datetime import UTC, datetime

import pytest
from confluent_kafka import TopicPartition

from harness import Record, wait_until
from harness.kafka import unique
from harness.relay import Relay, wait_for_progress

pytestmark = pytest.mark.rdkafka


def numbered(relay, partition, numbers, timestamp=0):
    relay.kafka.produce(
        relay.source, [Record("k", {"n": n}, partition, timestamp) for n in numbers]
    )


def arrived(relay):
    return sorted(relay.arrivals().elements())


def wait_arrived(relay, expected):
    wait_until(lambda: arrived(relay) == sorted(expected), lambda: f"{expected}: {arrived(relay)}")


def wait_for_dead_letters(relay, count):
    """Committed or not."""
    with closing(relay.kafka.consumer({"isolation.level": "read_uncommitted"})) as consumer:
        wait_until(
            lambda: consumer.get_watermark_offsets(TopicPartition(relay.dead, 0))[1] == count
        )


def test_timed_commits_wait_for_their_time_and_for_delivery(kafka, new_server):
    relay = Relay(kafka, new_server, commit_interval="1h")
    server = relay.server().start()
    relay.send(1000)
    server.wait_stream("relay", in_=1000)
    assert len(relay.arrivals()) == 900
    assert sum(relay.committed()) == 0
    server.stop()
    assert sum(relay.committed()) == 1000

    server = relay.server({"commit_interval": "50ms"}).start()
    with relay.under_load():
        for _ in range(5):
            wait_for_progress(server)
            committed = relay.committed()
            done = [r for r in kafka.consume(relay.source) if r.offset < committed[r.partition]]
            assert len(relay.arrivals()) >= sum(record.key != b"key0" for record in done)


def test_each_partition_is_committed_as_far_as_it_was_processed(kafka, new_server):
    relay = Relay(kafka, new_server, partitions=2, dead_letter=None)
    server = relay.server().start()
    numbered(relay, 1, [1, 2, 3])
    relay.wait_committed()
    kafka.produce(relay.source, [Record("k", value, 0) for value in [{"n": 4}, "bad", {"n": 5}]])
    server.wait_stream("relay", state="failed")
    assert relay.committed() == [1, 3]


@pytest.mark.threads
def test_hand_assigned_partitions_are_read_with_no_group_balancing(kafka, new_server):
    relay = Relay(kafka, new_server, partitions=3)
    for partition in range(3):
        numbered(relay, partition, [partition])
    chosen = {"partitions": f"{relay.source}:0, {relay.source}:2", "threads": 2}
    server = relay.server(chosen).start()
    server.wait_stream("relay", state="running", in_=2, partitions=2)
    server.restart()
    numbered(relay, 2, [3])
    wait_until(lambda: relay.committed() == [1, 0, 2])
    assert arrived(relay) == [0, 2, 3]
    assert kafka.admin.describe_consumer_groups([relay.group])[relay.group].result().members == []
    for partition in (0, 2):
        server.ktable("pause", "relay", f"{relay.source}:{partition}")
    server.wait_stream("relay", state="paused")


@pytest.mark.slow
def test_the_offset_of_a_quiet_hand_assigned_partition_is_renewed(kafka, new_server):
    relay = Relay(kafka, new_server, partitions=1)
    numbered(relay, 0, [1])
    relay.server({"partitions": f"{relay.source}:0"}).start()
    wait_until(lambda: relay.committed() == [1])
    kafka.admin.delete_consumer_groups([relay.group])[relay.group].result()  # as expiry does
    wait_until(lambda: relay.committed() == [1])


def test_exactly_once_shows_output_and_offsets_together(kafka, new_server):
    relay = Relay(kafka, new_server, guarantee="exactly_once")
    server = relay.server({"commit_interval": "5m"}).start()
    relay.send(100)
    wait_for_dead_letters(relay, 10)
    assert not relay.arrivals()
    server.kill()
    server.configure(relay.config())
    server.start()
    relay.assert_arrived()


def iso(milliseconds):
    return datetime.fromtimestamp(milliseconds / 1000, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


@pytest.mark.parametrize(
    ("start", "old"), [("earliest", [1, 2]), ("latest", []), (iso(1_500_000_000_000), [2])]
)
def test_start_applies_once_and_a_new_partition_is_read_whole(kafka, new_server, start, old):
    relay = Relay(kafka, new_server, partitions=2, start=start)
    numbered(relay, 0, [1], timestamp=1_400_000_000_000)
    numbered(relay, 0, [2], timestamp=1_600_000_000_000)
    server = relay.server().start()
    server.wait_stream("relay", state="running", in_=len(old))
    server.stop()
    numbered(relay, 1, [3], timestamp=1_400_000_000_000)
    kafka.grow_topic(relay.source, 3)
    numbered(relay, 2, [4], timestamp=1_400_000_000_000)
    server.start()
    wait_arrived(relay, [*old, 3, 4])
    kafka.grow_topic(relay.source, 4)
    numbered(relay, 3, [5])
    wait_arrived(relay, [*old, 3, 4, 5])


def test_a_new_partition_is_read_though_librdkafka_asks_for_no_rebalance(kafka, new_server):
    """It asks for none if it took an old place in the group just after the topic grew."""
    relay = Relay(kafka, new_server, partitions=1)
    numbered(relay, 0, [1])
    relay.server(kafka={"topic.metadata.refresh.interval.ms": 600_000}).start()
    relay.wait_committed()
    kafka.grow_topic(relay.source, 2)
    numbered(relay, 1, [2])
    wait_arrived(relay, [1, 2])


def test_start_none_fails_until_the_group_has_an_offset(kafka, new_server):
    relay = Relay(kafka, new_server, start="none")
    relay.send(20)
    server = relay.server().start()
    assert "start is none" in server.wait_stream("relay", state="failed")["reason"]
    server.ktable("seek", "relay", "beginning")
    relay.assert_arrived()


def test_a_groups_first_offsets_must_be_for_every_partition(kafka, new_server):
    """Else the others would count as new, and be read from their beginning."""
    relay = Relay(kafka, new_server, partitions=2, start="none")
    numbered(relay, 0, [1, 2])
    numbered(relay, 1, [3, 4])
    server = relay.server().start()
    server.wait_stream("relay", state="failed")
    first, second = f"{relay.source}:0=1", f"{relay.source}:1=2"
    assert "partition 1" in server.ktable("seek", "relay", first, status=2).stderr
    server.ktable("seek", "relay", first, second)
    wait_arrived(relay, [2])
    server.ktable("seek", "relay", first)
    wait_arrived(relay, [2, 2])


def test_an_earlier_topics_offset_does_not_count_as_a_groups_first(kafka, new_server):
    relay = Relay(kafka, new_server, partitions=2, start="none")
    server = relay.server()
    if server.has_librdkafka_before(2, 3):
        pytest.skip("only topic ids, from librdkafka 2.3, show this")
    stamp = f"ktabled {kafka.admin.list_topics().cluster_id}/earlier"
    with closing(kafka.consumer({"group.id": relay.group})) as outsider:
        outsider.commit(offsets=[TopicPartition(relay.source, 1, 0, stamp)], asynchronous=False)
    server.start().wait_stream("relay", state="failed")
    assert "partition 1" in server.ktable("seek", "relay", f"{relay.source}:0=0", status=2).stderr


def expire(relay, starts):
    """As retention would."""
    partitions = [TopicPartition(relay.source, *start) for start in enumerate(starts)]
    for done in relay.kafka.admin.delete_records(partitions).values():
        done.result()


@pytest.mark.parametrize("guarantee", ["at_least_once", "exactly_once"])
def test_commits_pass_markers_so_that_their_expiry_loses_no_offset(kafka, new_server, guarantee):
    relay = Relay(kafka, new_server, partitions=1, guarantee=guarantee)
    server = relay.server().start()
    writer = kafka.producer({"transactional.id": unique("writer")})
    for number, ending in [(1, writer.commit_transaction), (2, writer.abort_transaction)]:
        writer.begin_transaction()
        kafka.produce(relay.source, [("k", {"n": number})], producer=writer)
        ending()
        wait_until(lambda end=2 * number: relay.committed() == [end])
    server.wait_stream("relay", in_=1, lag=0)
    expire(relay, [4])
    server.restart()
    numbered(relay, 0, [3])
    wait_arrived(relay, [1, 3])


def test_offsets_that_left_many_partitions_stop_the_stream_as_soon(kafka, new_server):
    relay = Relay(kafka, new_server, partitions=24, start="latest")
    server = relay.server().start()
    server.wait_stream("relay", state="running")
    server.stop()
    kafka.produce(relay.source, [Record("k", {"n": n}, n) for n in range(24)])
    expire(relay, [1] * 24)
    assert "is no longer in" in server.start().wait_stream("relay", state="failed")["reason"]
    assert server.log.count("partitions in group") <= 3


def test_an_offset_that_left_the_log_stops_the_stream(kafka, new_server):
    relay = Relay(kafka, new_server, partitions=1)
    server = relay.server().start()
    numbered(relay, 0, [1])
    relay.wait_committed()
    server.stop()
    numbered(relay, 0, [2, 3, 4])
    expire(relay, [3])
    reason = server.start().wait_stream("relay", state="failed")["reason"]
    assert f"offset 1 is no longer in partition 0 of topic {relay.source}" in reason
    server.ktable("seek", "relay", "beginning")
    wait_arrived(relay, [1, 4])


@pytest.mark.threads
@pytest.mark.parametrize("guarantee", ["at_least_once", "exactly_once"])
def test_seek_moves_a_group_that_has_no_other_members(kafka, new_server, guarantee):
    relay = Relay(kafka, new_server, partitions=2, guarantee=guarantee, threads=2)
    numbered(relay, 0, [1, 2], timestamp=1_400_000_000_000)
    numbered(relay, 1, [3], timestamp=1_600_000_000_000)
    server = relay.server().start()
    expected = [1, 2, 3]
    wait_arrived(relay, expected)
    targets = [
        ("beginning", [1, 2, 3]),
        (iso(1_500_000_000_000), [3]),
        (f"{relay.source}:0=1", [2]),
    ]
    for target, again in targets:
        server.ktable("seek", "relay", target)
        expected += again
        wait_arrived(relay, expected)
    assert "0 to 2" in server.ktable("seek", "relay", f"{relay.source}:0=3", status=2).stderr

    tomorrow = iso(int(time.time() + 86_400) * 1000)
    assert "still to come" in server.ktable("seek", "relay", tomorrow, status=2).stderr

    server.ktable("pause", "relay")
    numbered(relay, 0, [4])
    server.ktable("seek", "relay", "end")
    server.ktable("resume", "relay")
    other = relay.server({"threads": 1}).start()
    other.wait_stream("relay", state="running")
    assert "other live members" in server.ktable("seek", "relay", "beginning", status=2).stderr
    numbered(relay, 0, [5])
    wait_arrived(relay, [*expected, 5])


def test_skip_passes_the_message_that_stopped_the_stream(kafka, new_server):
    relay = Relay(kafka, new_server, partitions=1, dead_letter=None)
    kafka.produce(relay.source, [("k", value) for value in [{"n": 1}, "bad", "{", {"n": 2}]])
    server = relay.server().start()
    for offset in [1, 2]:
        wait_until(lambda at=offset: f"offset {at}" in server.stream("relay")["reason"])
        server.ktable("skip", "relay")
    server.wait_stream("relay", state="running", in_=4, out=2, skipped=2)
    assert "has not stopped" in server.ktable("skip", "relay", status=2).stderr
    assert arrived(relay) == [1, 2]

    server.ktable("seek", "relay", f"{relay.source}:0=2")
    assert "offset 2" in server.wait_stream("relay", state="failed", skipped=2)["reason"]


def test_each_skip_holds_when_several_partitions_stop_the_stream(kafka, new_server):
    relay = Relay(kafka, new_server, partitions=8, dead_letter=None, threads=4)
    kafka.produce(relay.source, [Record("k", "{", partition) for partition in range(8)])
    server = relay.server().start()
    skipped = set()
    for _ in range(8):
        server.wait_stream("relay", state="failed")
        skipped.add(server.ktable("skip", "relay").stdout)
    assert len(skipped) == 8
    server.wait_stream("relay", state="running", skipped=8)


@pytest.mark.threads
def test_a_pause_keeps_its_place_in_the_group_and_survives_a_restart(kafka, new_server):
    relay = Relay(kafka, new_server, partitions=2)
    second = kafka.topic("in")
    server = relay.server({"from": f"{relay.source}, {second}"}).start()
    server.wait_stream("relay", state="running", partitions=3)
    server.ktable("pause", "relay")
    numbered(relay, 0, [1])
    numbered(relay, 1, [2])
    kafka.produce(second, [("k", {"n": 3})])
    server.wait_stream("relay", state="paused", lag=3, in_=0, partitions=3)
    assert server.log.count("partitions in group") == 1

    server.kill()
    server.start().wait_stream("relay", state="paused", lag=3, in_=0)
    server.ktable("resume", "relay", f"{relay.source}:1")
    server.wait_stream("relay", state="running", lag=2, in_=1)
    server.ktable("resume", "relay", second)
    server.wait_stream("relay", lag=1, in_=2)
    assert arrived(relay) == [2, 3]
    server.ktable("resume", "relay")
    wait_arrived(relay, [1, 2, 3])
    assert "no partition 9" in server.ktable("pause", "relay", f"{second}:9", status=2).stderr


@pytest.mark.threads
def test_pausing_under_load_neither_repeats_nor_loses(kafka, new_server):
    relay = Relay(kafka, new_server, threads=3)
    server = relay.server().start()
    with relay.under_load():
        for scope in [[], [relay.source], [f"{relay.source}:1"]] * 2:
            wait_for_progress(server)
            server.ktable("pause", "relay", *scope)
            stopped_at = relay.committed()[1]
            wait_until(lambda at=stopped_at: kafka.end_offsets(relay.source)[1] > at + 50)
            assert relay.committed()[1] == stopped_at
            server.ktable("resume", "relay", *scope)
    relay.assert_arrived()
    relay.assert_in_order()


@pytest.mark.threads
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_threads_keep_order_and_a_signal_finishes_and_commits(kafka, new_server, number):
    relay = Relay(kafka, new_server, partitions=8, threads=4)
    server = relay.server().start()
    with relay.under_load():
        server.wait_stream("relay", state="running", partitions=8)
        wait_for_progress(server, 2000)
        server.stop(number)
        server.start()
    relay.assert_arrived()
    relay.assert_in_order()


@pytest.mark.slow
def test_a_stop_signal_is_obeyed_with_the_broker_gone(new_cluster, new_server):
    cluster = new_cluster()
    relays = [Relay(cluster, new_server, guarantee=g) for g in ["at_least_once", "exactly_once"]]
    servers = [relay.server({"commit_interval": "5m"}).start() for relay in relays]
    for relay in relays:
        relay.send(100)
        wait_for_dead_letters(relay, 10)
    cluster.kill()
    for server in servers:
        began = time.monotonic()
        server.stop()
        assert time.monotonic() - began < 10


def test_a_freshness_of_some_seconds_needs_no_round_for_each_batch(kafka, new_server):
    relay = Relay(kafka, new_server, freshness="20s")
    server = relay.server().start().wait_ready()
    relay.send(1000)
    relay.assert_arrived()
    assert server.stream("relay")["barrier_wait_us"] == 0
