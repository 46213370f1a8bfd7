"""ops/kafka: above all, the faults that other scenarios inject through it really happen."""

import pytest
from confluent_kafka import KafkaException

from harness import ROOT, Record, run, wait_until

pytestmark = pytest.mark.slow


def test_data_outlives_a_kill_but_not_a_replacement(new_cluster):
    cluster = new_cluster()
    topic = cluster.topic(partitions=2)
    cluster.produce(topic, [Record("k", {"n": 1}, partition=1, timestamp=7, headers=[("h", b"v")])])
    first_id = cluster.admin.list_topics().cluster_id

    cluster.kill()
    with pytest.raises(KafkaException):
        cluster.admin.list_topics(timeout=0.5)
    cluster.start()
    assert cluster.consume(topic, 1) == [Record(b"k", b'{"n": 1}', 1, 7, [("h", b"v")], 0)]
    assert cluster.end_offsets(topic) == [0, 1]

    cluster.replace()
    assert cluster.partitions(topic) == []
    assert cluster.admin.list_topics().cluster_id != first_id


@pytest.mark.parametrize("option", ["--property=name", "--listener=SECURE", "--brokers=0"])
def test_a_malformed_option_is_named_and_starts_nothing(tmp_path, option):
    done = run(ROOT / "ops/kafka", "start", tmp_path / "kafka", option, status=2)
    assert f"{option.partition('=')[0]}: " in done.stderr
    assert not (tmp_path / "kafka").exists()


def test_three_brokers_outlive_one(new_cluster):
    cluster = new_cluster(brokers=3)
    topic = cluster.topic(partitions=3)
    cluster.kill(node=2)
    wait_until(lambda: set(cluster.admin.list_topics().brokers) == {1, 3}, "node 2 to be fenced")
    cluster.produce(topic, [Record("k", "v", partition) for partition in range(3)])
    assert len(cluster.consume(topic, 3)) == 3
