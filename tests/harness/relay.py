"""Numbered messages through a stream, for counting what arrives and how often."""

import itertools
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from harness.kafka import Kafka, unique
from harness.server import Server, section
from harness.waiting import wait_until


class Relay:
    """The table `list` and the stream `relay`.

    Of every ten messages one is dropped, one is not JSON, and eight pass.
    """

    def __init__(
        self,
        kafka: Kafka,
        new_server: Callable[..., Server],
        partitions: int = 4,
        sink: Mapping[str, object] | None = None,
        **settings: object,
    ) -> None:
        self.kafka = kafka
        self._new_server = new_server
        self.topic = kafka.topic("list", compact=True)
        self.source = kafka.topic("in", partitions)
        self.sink = kafka.topic("out", 2, config=sink)
        self.dead = kafka.topic("dead")
        self.group = unique("relay")
        self.settings = settings
        self.sent = 0
        kafka.produce(self.topic, [("key0", {})])

    def config(self, **settings: object) -> str:
        stream = (
            {
                "from": self.source,
                "group": self.group,
                "join": "list on kafka.key",
                "drop_if": "list is not null",
                "keep_if": "n >= 0",
                "to": self.sink,
                "dead_letter": self.dead,
            }
            | self.settings
            | settings
        )
        given = {name: value for name, value in stream.items() if value is not None}
        return section("table list", {"topic": self.topic}) + section("stream relay", given)

    def server(self, settings: Mapping[str, object] | None = None, **options: Any) -> Server:
        return self._new_server(self.config(**(settings or {})), self.kafka, **options)

    def send(self, count: int, pad: int = 0, **how: Any) -> range:
        numbers = range(self.sent, self.sent + count)
        self.sent += count

        def message(number: int) -> tuple[str, Any]:
            key = "key0" if number % 10 == 0 else f"key{1 + number % 97}"
            return key, f"#{number}" if number % 10 == 1 else {"n": number, "pad": "x" * pad}

        self.kafka.produce(self.source, map(message, numbers), **how)
        return numbers

    def under_load(self) -> AbstractContextManager[None]:
        return steady_load(self.kafka, self.send)

    def committed(self) -> list[int]:
        return self.kafka.committed(self.group, self.source)

    def wait_committed(self, timeout: float = 120) -> None:
        self.kafka.wait_committed(self.group, self.source, timeout)

    def arrivals(self) -> Counter[int]:
        """How often each number is in the sink or among the dead letters."""
        passed = (out.json["n"] for out in self.kafka.consume(self.sink))
        letters = (letter.value for letter in self.kafka.consume(self.dead))
        dead = (int(value[1:]) for value in letters if value.startswith(b"#"))
        return Counter(itertools.chain(passed, dead))

    def assert_arrived(self, numbers: range | None = None, once: bool = True) -> None:
        """All of these that are not dropped, and no others; by default of all that were sent."""
        __tracebackhide__ = True
        self.wait_committed()
        expected = {n for n in (range(self.sent) if numbers is None else numbers) if n % 10}
        # A transaction's offsets can show a moment before its records do.
        [arrivals] = wait_until(
            lambda: [found] if expected <= (found := self.arrivals()).keys() else None,
            lambda: f"messages such as {sorted(expected - self.arrivals().keys())[:5]}",
        )
        assert sorted(arrivals.keys() - expected)[:5] == []
        if once:
            assert [number for number, count in arrivals.items() if count > 1][:5] == []

    def assert_in_order(self) -> None:
        last: dict[bytes, int] = {}
        for out in self.kafka.consume(self.sink):
            assert out.json["n"] > last.get(out.key, -1)
            last[out.key] = out.json["n"]


@contextmanager
def steady_load(kafka: Kafka, send: Callable[..., object]) -> Iterator[None]:
    """Meanwhile `send(count, producer=)` a few thousand messages a second, up to half a million."""
    done = threading.Event()
    producer = kafka.producer()

    def send_steadily() -> None:
        for _ in range(5000):
            if done.wait(0.02):
                break
            send(100, producer=producer)

    sender = threading.Thread(target=send_steadily)
    sender.start()
    try:
        yield
    finally:
        done.set()
        sender.join()


def wait_for_progress(server: Server, count: int = 300) -> None:
    """Until this instance has dealt with so many more messages."""
    goal = server.stream("relay")["in"] + count
    wait_until(lambda: server.stream("relay")["in"] >= goal, lambda: f"{server.call('status')}")
