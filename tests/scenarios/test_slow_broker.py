"""A consumer that brings nothing for a long time is not always stuck."""

import time

import pytest

from harness.kafka import unique
from harness.server import section

pytestmark = pytest.mark.rdkafka

LONGEST_PATIENCE = 60  # a stream's; a table and sync have half of it


@pytest.mark.slow
def test_a_large_aborted_transaction_is_read_past_at_the_first_try(new_cluster, new_server):
    cluster = new_cluster()
    topic, sink = cluster.topic("list"), cluster.topic("out")
    loader = cluster.producer({"transactional.id": unique("loader")})
    loader.begin_transaction()
    cluster.produce(topic, [("aborted", "x" * 10_000)] * 2000, producer=loader)
    loader.abort_transaction()
    cluster.produce(topic, [("ann", {"n": "1"})])

    def throttled(config):
        client = unique("throttled")
        cluster.set_quota(client, "consumer_byte_rate=300000")
        return new_server(config, cluster, kafka={"client.id": client})

    table, syncer = (throttled(section("table list", {"topic": topic})) for _ in range(2))
    stream = throttled(section("stream copy", {"from": topic, "to": sink}))
    began = time.monotonic()
    table.start()
    stream.start()
    synced = syncer.ktabled("sync", "list", "-", stdin="key,n\nann,1\n", timeout=200)
    assert "1 unchanged" in synced.stdout
    table.wait_table("list", state="ready", rows=1)
    assert [record.key for record in cluster.consume(sink, at_least=1)] == [b"ann"]
    assert time.monotonic() - began > LONGEST_PATIENCE, "the quota held nothing back"
    assert "not arriving" not in table.log + stream.log
