"""The smallest job that can leak: a message is dropped if its key has a row."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import pytest

from harness.kafka import Kafka, unique
from harness.server import RpcError, Server, section
from harness.tables import assert_table_holds, replay
from harness.waiting import wait_until


class Gate:
    """The table `list` and the stream `gate`, on new topics, and a server not yet started."""

    def __init__(
        self,
        kafka: Kafka,
        new_server: Callable[..., Server],
        /,
        partitions: int = 2,
        topic: Mapping[str, object] | None = None,
        table: Mapping[str, object] | None = None,
        **server_options: Any,
    ) -> None:
        self.kafka = kafka
        self.topic, self.source, self.sink = unique("list"), unique("in"), unique("out")
        self._topic_config = {"cleanup.policy": "compact"} if topic is None else topic
        self.create_topics(partitions)
        self.server = new_server(self.config(table), kafka, **server_options)

    def config(self, table: Mapping[str, object] | None = None) -> str:
        stream = {"from": self.source, "join": "list on kafka.key", "drop_if": "list is not null"}
        return section("table list", {"topic": self.topic, **(table or {})}) + section(
            "stream gate", {**stream, "to": self.sink}
        )

    def create_topics(self, partitions: int = 2) -> None:
        self.kafka.create_topic(self.topic, partitions, self._topic_config)
        self.kafka.create_topic(self.source)
        self.kafka.create_topic(self.sink)

    def recreate_topic(self, partitions: int = 2) -> None:
        self.kafka.delete_topic(self.topic)
        self.kafka.create_topic(self.topic, partitions, self._topic_config)

    def block(self, keys: Iterable[str], **how: Any) -> None:
        self.kafka.produce(self.topic, [(key, {"why": key}) for key in keys], **how)

    def unblock(self, keys: Iterable[str]) -> None:
        self.kafka.produce(self.topic, [(key, None) for key in keys])

    def send(self, keys: Iterable[str]) -> str:
        """Write a message for each key, all marked with the tag that is returned."""
        tag = unique("tag")
        self.kafka.produce(self.source, [(key, {"tag": tag}) for key in keys])
        return tag

    def passed(self, tag: str) -> set[str]:
        """The keys that got through with this tag, once all that was sent is committed."""
        self.kafka.wait_committed(self.server.group("gate"), self.source)
        return {out.key.decode() for out in self.kafka.consume(self.sink) if out.json["tag"] == tag}

    def lets_through(self, keys: Iterable[str]) -> set[str]:
        return self.passed(self.send(keys))

    def assert_table_is_topic(self) -> None:
        assert_table_holds(self.server, "list", replay(self.kafka.consume(self.topic)))

    def assert_holds_back(self, state: str, reason: str) -> str:
        """The table is in this state, lookups fail, and a message waits. Returns its tag."""
        tag = self.send(["waiting"])

        def in_that_state() -> bool:
            table = self.server.table("list")
            return bool(table["state"] == state and reason in table["reason"])

        wait_until(in_that_state, lambda: f"{state}: {reason}; it is {self.server.table('list')}")
        with pytest.raises(RpcError, match=r"^(not_ready|stale): "):
            self.server.get("list", "waiting")
        stream = self.server.wait_stream("gate", state="waiting", lag=1)
        assert reason in stream["reason"]
        return tag


def names(prefix: str, count: int) -> list[str]:
    return [f"{prefix}{number}" for number in range(count)]
