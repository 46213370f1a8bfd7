"""Every message is accounted for, whatever happens to instances, brokers and sinks."""

import random
import re
import shutil
import time
from contextlib import closing
from pathlib import Path

import pytest
from confluent_kafka import TopicPartition

from harness import Record, wait_until
from harness.daemon import away
from harness.relay import Relay, wait_for_progress
from harness.server import section

pytestmark = pytest.mark.rdkafka

EITHER_GUARANTEE = pytest.mark.parametrize("guarantee", ["at_least_once", "exactly_once"])
TOO_OLD = Record("old", {"n": 0}, timestamp=1000)
QUICK_SESSIONS = {"session.timeout.ms": 6000}


@EITHER_GUARANTEE
def test_kills_lose_nothing_and_a_restart_does_not_wait_for_the_group(kafka, new_server, guarantee):
    relay = Relay(kafka, new_server, guarantee=guarantee)
    # Were a restart to wait for this, the test would run out of patience.
    server = relay.server(kafka={"session.timeout.ms": 280_000})
    chance = random.Random(1)
    with relay.under_load():
        for _ in range(5):
            wait_for_progress(server.start())
            time.sleep(chance.random() / 5)
            server.kill()
    server.start()
    relay.assert_arrived(once=guarantee == "exactly_once")


@EITHER_GUARANTEE
@pytest.mark.threads
def test_instances_join_and_leave_under_load(kafka, new_server, guarantee):
    relay = Relay(kafka, new_server, partitions=6, guarantee=guarantee)
    first, second, third = relay.server(), relay.server({"threads": 2}), relay.server()
    with relay.under_load():
        for server in [first, second, third]:
            wait_for_progress(server.start())
        first.stop()
        wait_for_progress(third)
        second.stop()
        third.wait_stream("relay", partitions=6)
        wait_for_progress(first.start())
    relay.assert_arrived()
    relay.assert_in_order()


@pytest.mark.slow
@EITHER_GUARANTEE
def test_a_frozen_instance_wakes_up_to_find_its_work_done(kafka, new_server, guarantee):
    relay = Relay(kafka, new_server, guarantee=guarantee, commit_interval="1s")
    sleeper, other = (relay.server(kafka=QUICK_SESSIONS).start() for _ in range(2))
    with relay.under_load():
        sleeper.wait_stream("relay", partitions=2)
        wait_for_progress(sleeper)
        time.sleep(0.3)  # into its next transaction
        sleeper.freeze()
        other.wait_stream("relay", partitions=4)
        wait_for_progress(other)
        sleeper.thaw()
        other.wait_stream("relay", partitions=2)
        wait_for_progress(sleeper)
    relay.assert_arrived(once=guarantee == "exactly_once")


def test_a_copied_state_folder_makes_a_second_member(kafka, new_server):
    relay = Relay(kafka, new_server, guarantee="exactly_once")
    original, copy = relay.server(), relay.server()
    original.start().wait_stream("relay", state="running")
    shutil.copytree(original.state_dir / "streams", copy.state_dir / "streams")
    with relay.under_load():
        copy.start()
        for server in [original, copy]:
            server.wait_stream("relay", partitions=2)
    relay.assert_arrived()


@pytest.mark.slow
def test_a_table_away_for_long_costs_neither_the_group_nor_a_message(kafka, new_server):
    relay = Relay(kafka, new_server)
    server = relay.server(kafka=QUICK_SESSIONS | {"max.poll.interval.ms": 6000}).start()
    relay.send(100)
    relay.wait_committed()
    kafka.delete_topic(relay.topic)
    relay.send(40_000)
    assert "does not exist" in server.wait_stream("relay", state="waiting")["reason"]
    wait_until(lambda: server.table("list")["confirmed_age_ms"] > 9000, "the poll interval to pass")
    assert server.stream("relay")["in"] == 100

    kafka.create_topic(relay.topic)
    kafka.produce(relay.topic, [("key0", {})])
    relay.assert_arrived()
    assert server.log.count("partitions in group") == 1


@pytest.mark.slow
@EITHER_GUARANTEE
def test_leaders_are_killed_and_restarted_under_load(new_cluster, new_server, guarantee):
    cluster = new_cluster(brokers=3)
    relay = Relay(cluster, new_server, partitions=6, guarantee=guarantee)
    only_the_first = {"bootstrap.servers": cluster.address.split(",")[0]}
    server = relay.server(kafka=only_the_first).start()

    def all_in_sync():
        topics = cluster.admin.list_topics(timeout=30).topics.values()
        return all(len(part.isrs) == 3 for topic in topics for part in topic.partitions.values())

    with relay.under_load():
        for node in [1, 2, 3]:
            wait_for_progress(server)
            cluster.kill(node)
            wait_for_progress(server, 3000)
            cluster.start(node)
            wait_until(all_in_sync, "the replicas")
    relay.assert_arrived(once=guarantee == "exactly_once")
    assert server.table("list")["rebuilds"] == 0


@pytest.mark.slow
def test_the_only_broker_is_down_for_a_minute(new_cluster, new_server):
    cluster = new_cluster()
    guarantees = ["at_least_once", "exactly_once"]
    relays = [Relay(cluster, new_server, guarantee=guarantee) for guarantee in guarantees]
    for relay in relays:
        relay.send(60_000)
    servers = [relay.server().start() for relay in relays]
    wait_until(lambda: servers[1].stream("relay")["state"] == "running")
    # A lone Kafka 4.4 broker that is killed inside a commit can leave it hanging for good.
    with away(servers[1], "frozen"):
        cluster.wait_for_commits_under_way()
        cluster.kill()
    for server in servers:
        assert "cannot reach topic" in server.wait_table("list", state="stale")["reason"]
        server.wait_stream("relay", state="waiting")
    wait_until(lambda: servers[0].table("list")["confirmed_age_ms"] > 60_000, "a minute", 90)
    cluster.start()
    for relay, server, guarantee in zip(relays, servers, guarantees, strict=True):
        relay.send(100)
        relay.assert_arrived(once=guarantee == "exactly_once")
        assert server.table("list")["rebuilds"] == 0


@pytest.mark.slow
def test_streams_go_on_when_a_replaced_cluster_gets_their_topics(new_cluster, new_server):
    """Some rejoin their groups before the topic is back, and are given no partitions. librdkafka
    2.0.2 often never finishes closing such a consumer."""
    cluster = new_cluster()
    streams = [f"copy{number}" for number in range(16)]
    config = "".join(section(f"stream {name}", {"from": "in", "to": "out"}) for name in streams)
    server = new_server(config, cluster).start()
    places = set()
    for replaced in [False, True]:
        if replaced:
            cluster.replace()
        server.wait_reason(streams[0], "topic in does not exist")
        cluster.create_topic("in")
        cluster.create_topic("out")
        cluster.produce("in", [("key", {})])
        for name in streams:
            cluster.wait_committed(server.group(name), "in")
        [group] = cluster.admin.describe_consumer_groups([server.group(streams[0])]).values()
        places |= {member.group_instance_id for member in group.result().members}
    assert len(places) == 2  # under its old name, a member would be given its old partitions


def test_offsets_held_by_an_unfinished_transaction_are_waited_for_by_name(kafka, new_server):
    relay = Relay(kafka, new_server, partitions=1, guarantee="exactly_once")
    relay.send(30)
    holder = kafka.producer({"transactional.id": relay.group})
    holder.begin_transaction()
    with closing(kafka.consumer({"group.id": relay.group})) as outsider:
        offsets = [TopicPartition(relay.source, 0, 20)]
        holder.send_offsets_to_transaction(offsets, outsider.consumer_group_metadata())
    relay.server().start().wait_reason("relay", "an unfinished transaction")
    holder.commit_transaction()
    relay.assert_arrived(range(20, 30))


@EITHER_GUARANTEE
def test_a_missing_sink_is_waited_for_by_name(kafka, new_server, guarantee):
    relay = Relay(kafka, new_server, guarantee=guarantee)
    server = relay.server()
    for when in ["at the start", "while running"]:
        kafka.delete_topic(relay.sink)
        numbers = relay.send(10 if when == "at the start" else 1000)
        if when == "at the start":
            server.start()
        wait_until(lambda: f"{relay.sink} does not exist" in server.stream("relay")["reason"])
        assert kafka.partitions(relay.sink) == []
        kafka.create_topic(relay.sink)
        relay.wait_committed()
        passing = {n for n in numbers if n % 10 > 1}
        assert {out.json["n"] for out in kafka.consume(relay.sink, len(passing))} == passing


def test_a_recreated_source_is_read_from_its_beginning(kafka, new_server):
    relay = Relay(kafka, new_server, partitions=1)
    server = relay.server().start()
    if server.has_librdkafka_before(2, 3):
        pytest.skip("only topic ids, from librdkafka 2.3, show this")
    relay.send(100)
    relay.wait_committed()
    server.freeze()
    kafka.delete_topic(relay.source)
    kafka.create_topic(relay.source)
    relay.send(300)
    server.thaw()
    relay.assert_arrived(once=False)


def test_a_source_recreated_in_an_instant_repeats_nothing_under_exactly_once(kafka, new_server):
    relay = Relay(kafka, new_server, partitions=1, guarantee="exactly_once")
    server = relay.server().start()
    if server.has_librdkafka_before(2, 3):
        pytest.skip("only topic ids, from librdkafka 2.3, show this")
    # Each try is a race with the watcher, which looks once a second.
    for count in range(100, 600, 100):
        relay.send(count)
        relay.assert_arrived()
        kafka.delete_topic(relay.source)
        kafka.create_topic(relay.source)


def with_refusals(kafka, new_server, refused, before=60, after=60, **settings):
    """A source with one message that the sink refuses, among others."""
    sink = {"max.message.bytes": 5000, "message.timestamp.before.max.ms": 3_600_000}
    relay = Relay(kafka, new_server, partitions=1, sink=sink, **settings)
    relay.send(before)
    kafka.produce(relay.source, [refused])
    relay.send(after)
    return relay


@EITHER_GUARANTEE
@pytest.mark.parametrize(
    ("refused", "cause"),
    [
        (Record("big", {"n": 0, "pad": "x" * 6000}), "too large"),
        (TOO_OLD, "Invalid timestamp"),
    ],
    ids=["too large", "too old"],
)
def test_a_refused_output_is_an_error_of_its_message(kafka, new_server, guarantee, refused, cause):
    relay = with_refusals(kafka, new_server, refused, guarantee=guarantee)
    server = relay.server().start()
    # Size is foreseen. Any other refusal takes a batch with it, and a rewind to find the culprit.
    relay.assert_arrived(once=guarantee == "exactly_once" or cause == "too large")
    [letter] = [
        letter for letter in kafka.consume(relay.dead) if letter.key == refused.key.encode()
    ]
    assert letter.json == refused.value
    assert cause in dict(letter.headers)["__streams.errors.message"].decode()
    server.wait_stream("relay", state="running", in_=121, dead_lettered=13)


@pytest.mark.slow
def test_a_refusal_deep_in_a_backlog_does_not_stall_transactions(kafka, new_server):
    relay = with_refusals(kafka, new_server, TOO_OLD, 10_000, 100_000, guarantee="exactly_once")
    server = relay.server({"commit_interval": "2s"}).start()
    server.wait_stream("relay", in_=110_001, dead_lettered=11_001)
    relay.assert_arrived(once=True)


def test_a_refusal_is_found_among_messages_that_send_nothing(kafka, new_server):
    relay = with_refusals(kafka, new_server, TOO_OLD, 0, 0, guarantee="exactly_once")
    kafka.produce(relay.source, [("k", {"n": -1})] * 1000)
    server = relay.server({"commit_interval": "3s"}).start()
    server.wait_stream("relay", in_=1001, dead_lettered=1)


def test_a_refusal_does_not_repeat_what_an_earlier_one_repeated(kafka, new_server):
    relay = with_refusals(kafka, new_server, TOO_OLD, commit_interval="1h")
    server = relay.server().start()
    server.wait_stream("relay", in_=121)
    before = relay.arrivals()
    kafka.produce(relay.source, [TOO_OLD])
    wait_until(lambda: [letter.key for letter in kafka.consume(relay.dead)].count(b"old") >= 2)
    assert relay.arrivals() == before


def test_a_refused_dead_letter_stops_the_stream(kafka, new_server):
    relay = with_refusals(kafka, new_server, Record("big", {"n": 0, "pad": "x" * 6000}))
    small = kafka.topic("dead", config={"max.message.bytes": 5000})
    server = relay.server({"dead_letter": small}).start()
    reason = server.wait_stream("relay", state="failed", in_=60)["reason"]
    assert f"topic {relay.source}, partition 0, offset 60" in reason
    assert "cannot be dead-lettered" in reason
    assert relay.committed() == [60]


def test_a_message_above_a_megabyte_passes_where_the_topics_allow_it(kafka, new_server):
    roomy = {"max.message.bytes": 8_000_000}
    relay = Relay(kafka, new_server, sink=roomy)
    relay.source = kafka.topic("in", config=roomy)
    relay.send(10, pad=5_000_000, producer=kafka.producer({"message.max.bytes": 8_000_000}))
    relay.server().start()
    relay.assert_arrived()


def heap_megabytes(server):
    status = Path(f"/proc/{server.pid}/status").read_text()
    return int(re.search(r"RssAnon:\s+(\d+)", status)[1]) / 1024


@pytest.mark.slow
def test_memory_stays_bounded_while_the_sink_is_slow(new_cluster, new_server):
    cluster = new_cluster()
    relay = Relay(cluster, new_server)
    relay.send(100_000, pad=4000)
    cluster.set_quota("throttled", "producer_byte_rate=2000000")
    server = relay.server(
        kafka={"client.id": "throttled"}, env={"ASAN_OPTIONS": "quarantine_size_mb=1"}
    )
    server.start()
    peak = 0

    def has_written_for_a_while():
        nonlocal peak
        peak = max(peak, heap_megabytes(server))
        return sum(cluster.end_offsets(relay.sink)) > 9000

    wait_until(has_written_for_a_while)
    assert sum(cluster.end_offsets(relay.sink)) < 40_000, "the quota held nothing back"
    assert peak < 200, "400 MB are waiting"
    cluster.set_quota("throttled", "producer_byte_rate=2000000000")
    relay.assert_arrived(once=False)


@pytest.mark.slow
def test_a_sink_too_slow_to_take_a_full_queue_in_time_still_gets_its_output(
    new_cluster, new_server
):
    cluster = new_cluster()
    relay = Relay(cluster, new_server, guarantee="exactly_once")
    relay.send(5000, pad=4000)
    cluster.set_quota("throttled", "producer_byte_rate=300000")
    server = relay.server(kafka={"client.id": "throttled"}).start()
    wait_until(
        lambda: server.stream("relay")["in"] > 1000, lambda: server.stream("relay")["reason"], 80
    )
    cluster.set_quota("throttled", "producer_byte_rate=2000000000")
    relay.assert_arrived()
