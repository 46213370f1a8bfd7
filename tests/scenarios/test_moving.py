"""ktabled takes over from a Kafka Streams application, as docs/from-kafka-streams.md describes."""

import pytest

from harness import wait_until
from harness.blacklist import BlacklistJob, message, row
from harness.relay import steady_load

pytestmark = pytest.mark.slow


class Move:
    """Numbered messages, of which every tenth is blocked, and both programs in one group."""

    def __init__(self, kafka, new_peer, new_server, properties, **stream):
        self.kafka = kafka
        self.job = BlacklistJob(kafka, partitions=3)
        self.sent = 0
        kafka.produce(self.job.table, [row("key0", "h")])
        self.peer = new_peer(**self.job.peer_options(), properties=properties).start()
        self.server = new_server(self.job.config(group=self.peer.group, **stream))

    def send(self, count, producer):
        numbers = range(self.sent, self.sent + count)
        self.sent += count
        self.kafka.produce(self.job.source, (message(f"key{n % 10}", n) for n in numbers), producer)

    def wait_for_output(self):
        goal = sum(self.kafka.end_offsets(self.job.sink)) + 1000
        wait_until(lambda: sum(self.kafka.end_offsets(self.job.sink)) >= goal, "more output")

    def assert_no_gap_and_no_repeat(self):
        ends = self.kafka.end_offsets(self.job.source)
        wait_until(lambda: self.kafka.committed(self.peer.group, self.job.source) == ends)
        expected = [number for number in range(self.sent) if number % 10]
        assert self.job.passed(len(expected)) == expected
        assert 0 < self.server.stream("messages")["in"] < self.sent


@pytest.mark.parametrize(
    ("theirs", "ours"), [("at_least_once", "at_least_once"), ("exactly_once_v2", "exactly_once")]
)
def test_it_goes_on_where_the_application_stopped(kafka, new_peer, new_server, theirs, ours):
    move = Move(kafka, new_peer, new_server, {"processing.guarantee": theirs}, guarantee=ours)
    with steady_load(kafka, move.send):
        move.wait_for_output()
        move.peer.stop()
        move.server.start()
        move.wait_for_output()
    move.assert_no_gap_and_no_repeat()


@pytest.mark.rdkafka
@pytest.mark.parametrize("protocol", ["classic", "streams"])
def test_it_says_why_it_waits_while_the_application_runs(kafka, new_peer, new_server, protocol):
    move = Move(kafka, new_peer, new_server, {"group.protocol": protocol})
    server = move.server

    def explains():
        stream = server.stream("messages")
        return stream["state"] == "waiting" and "Kafka Streams" in stream["reason"]

    with steady_load(kafka, move.send):
        server.start()
        wait_until(explains, lambda: f"an explanation; it has {server.stream('messages')}")
        server.wait_log("Kafka Streams")
        move.wait_for_output()
        assert server.stream("messages")["in"] == 0

        move.peer.stop()
        server.wait_stream("messages", state="running", partitions=3, reason="all is well")
        move.wait_for_output()
    move.assert_no_gap_and_no_repeat()
