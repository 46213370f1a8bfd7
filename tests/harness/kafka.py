"""A test's view of a Kafka cluster: topics, records and committed offsets."""

import json
import secrets
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from functools import cached_property
from typing import Any, NamedTuple

from confluent_kafka import (
    OFFSET_BEGINNING,
    OFFSET_END,
    Consumer,
    KafkaError,
    KafkaException,
    Message,
    Producer,
    TopicPartition,
)
from confluent_kafka.admin import AdminClient
from confluent_kafka.admin._config import AlterConfigOpType, ConfigEntry, ConfigResource
from confluent_kafka.cimpl import NewPartitions, NewTopic

from harness.waiting import PATIENCE, wait_until


class Record(NamedTuple):
    """Keys and values are read as bytes, and written as `encode` says."""

    key: Any
    value: Any
    partition: int = -1  # chosen as Java would
    timestamp: int = 0  # now
    headers: Any = ()  # (name, value) pairs
    offset: int = -1

    @property
    def json(self) -> Any:
        return json.loads(self.value)


def encode(data: Any) -> bytes | None:
    """None and bytes as they are, text as UTF-8, and anything else as JSON."""
    if data is None or isinstance(data, bytes):
        return data
    return (data if isinstance(data, str) else json.dumps(data)).encode()


def unique(name: str) -> str:
    return f"{name}-{secrets.token_hex(4)}"


def to_record(message: Message) -> Record:
    return Record(
        message.key(),
        message.value(),
        message.partition() or 0,
        message.timestamp()[1],
        message.headers() or [],
        message.offset() or 0,
    )


class Reader:
    """Reads a topic from its beginning, a stretch at a time."""

    def __init__(self, consumer: Consumer, topic: str, partitions: list[int]) -> None:
        consumer.assign([TopicPartition(topic, number, OFFSET_BEGINNING) for number in partitions])
        self._consumer = consumer
        self._unfinished: set[int | None] = set(partitions)

    def to_the_end(self) -> Iterator[Message]:
        """What has been committed since the last call."""
        heard = time.monotonic()
        while (messages := self._consumer.consume(10_000, 0.01)) or self._unfinished:
            if messages:
                heard = time.monotonic()
            elif time.monotonic() - heard > PATIENCE:
                raise TimeoutError(f"partitions {self._unfinished} can't be read to their end")
            for message in messages:
                if (error := message.error()) is None:
                    self._unfinished.add(message.partition())
                    yield message
                elif error.code() == KafkaError._PARTITION_EOF:
                    self._unfinished.discard(message.partition())
                else:
                    raise KafkaException(error)

    def close(self) -> None:
        self._consumer.close()


class Kafka:
    def __init__(self, address: str) -> None:
        self.address = address

    def settings(self, extra: Mapping[str, Any] | None = None) -> dict[str, Any]:
        return {
            "bootstrap.servers": self.address,
            "allow.auto.create.topics": False,
            "socket.nagle.disable": True,
            "reconnect.backoff.max.ms": 200,
            "log_level": 2,
            **(extra or {}),
        }

    @cached_property
    def admin(self) -> AdminClient:
        return AdminClient(self.settings())

    def producer(self, settings: Mapping[str, Any] | None = None) -> Producer:
        """A new producer that partitions as Java does; ready to begin if it is transactional."""
        java = {"partitioner": "murmur2_random", "enable.idempotence": True, "linger.ms": 1}
        producer = Producer(self.settings({**java, **(settings or {})}))
        if settings and "transactional.id" in settings:
            producer.init_transactions(PATIENCE)
        return producer

    def consumer(self, settings: Mapping[str, Any] | None = None) -> Consumer:
        """A new read-committed consumer that commits nothing. The caller closes it."""
        reader = {
            "group.id": "harness",
            "enable.auto.commit": False,
            "fetch.wait.max.ms": 10,
            "fetch.queue.backoff.ms": 10,
        }
        return Consumer(self.settings({**reader, **(settings or {})}))

    def reader(self, topic: str) -> Reader:
        """The caller closes it."""
        if not (partitions := self.partitions(topic)):
            raise AssertionError(f"there is no topic {topic}")
        return Reader(self.consumer({"enable.partition.eof": True}), topic, partitions)

    def topic(
        self,
        name: str = "topic",
        partitions: int = 1,
        compact: bool = False,
        config: Mapping[str, object] | None = None,
    ) -> str:
        """Create a topic that no other test uses, and return its name."""
        policy = {"cleanup.policy": "compact"} if compact else {}
        return self.create_topic(unique(name), partitions, {**policy, **(config or {})})

    def create_topic(
        self, name: str, partitions: int = 1, config: Mapping[str, object] | None = None
    ) -> str:
        """Create a topic of exactly this name. Old timestamps don't expire in it by default."""
        text = {key: str(value) for key, value in {"retention.ms": -1, **(config or {})}.items()}
        self.admin.create_topics([NewTopic(name, partitions, config=text)])[name].result()
        self._wait_for_partitions(name, partitions)
        return name

    def delete_topic(self, topic: str) -> None:
        self.admin.delete_topics([topic])[topic].result()
        wait_until(lambda: not self.partitions(topic), f"{topic} to go")

    def grow_topic(self, topic: str, partitions: int) -> None:
        self.admin.create_partitions([NewPartitions(topic, partitions)])[topic].result()
        self._wait_for_partitions(topic, partitions)

    def change_setting(self, topic: str, name: str, value: str) -> None:
        entry = ConfigEntry(name, value, incremental_operation=AlterConfigOpType.SET)
        resource = ConfigResource("topic", topic, incremental_configs=[entry])
        self.admin.incremental_alter_configs([resource])[resource].result()
        wait_until(
            lambda: self.admin.describe_configs([resource])[resource].result()[name].value == value,
            f"{topic} to have {name}={value}",
        )

    def empty_partition(self, topic: str, partition: int) -> None:
        """As retention would: its start moves up to its end."""
        [done] = self.admin.delete_records([TopicPartition(topic, partition, OFFSET_END)]).values()
        done.result()

    def partitions(self, topic: str) -> list[int]:
        """Empty if there is no such topic."""
        return sorted(self.admin.list_topics(topic, PATIENCE).topics[topic].partitions)

    def end_offsets(self, topic: str) -> list[int]:
        """For each partition, the end that a read-committed consumer sees."""
        with closing(self.consumer()) as consumer:
            ends = [TopicPartition(topic, number, -1) for number in self.partitions(topic)]
            return offsets_of(consumer.offsets_for_times(ends, PATIENCE))

    def committed(self, group: str, topic: str) -> list[int]:
        """For each partition, the group's committed offset, or 0 if it has none."""
        with closing(self.consumer({"group.id": group})) as consumer:
            wanted = [TopicPartition(topic, number) for number in self.partitions(topic)]
            return [max(0, offset) for offset in offsets_of(consumer.committed(wanted, PATIENCE))]

    def wait_committed(self, group: str, topic: str, timeout: float = PATIENCE) -> None:
        """Until the group has committed all that the topic holds now."""
        ends = self.end_offsets(topic)
        wait_until(
            lambda: self.committed(group, topic) == ends,
            lambda: f"group {group} to reach {ends}; it is at {self.committed(group, topic)}",
            timeout,
        )

    def produce(
        self, topic: str, records: Iterable[tuple[Any, ...]], producer: Producer | None = None
    ) -> None:
        """Write Records or (key, value) pairs, and return once the broker has them all."""
        if producer is None:
            # A new one each time knows nothing stale about the topic or the cluster. It is not
            # idempotent, since waiting for a producer id takes half a second.
            producer = self.producer({"enable.idempotence": False, "max.in.flight": 1})
        failures: list[KafkaError | None] = []
        for fields in records:
            record = Record(*fields)
            while len(producer) > 50_000:
                producer.poll(0.01)
            producer.produce(
                topic,
                key=encode(record.key),
                value=encode(record.value),
                partition=record.partition,
                timestamp=record.timestamp,
                headers=list(record.headers),
                on_delivery=lambda error, _: failures.append(error) if error else None,
            )
        if producer.flush(PATIENCE) or failures:
            raise AssertionError(f"records for {topic} were not delivered: {failures[:1]}")

    def consume(self, topic: str, at_least: int = 0, timeout: float = PATIENCE) -> list[Record]:
        """Every committed record, by partition and offset, once there are `at_least` that many."""
        __tracebackhide__ = True
        records: list[Record] = []

        def has_enough() -> bool:
            records.extend(map(to_record, reader.to_the_end()))
            return len(records) >= at_least

        with closing(self.reader(topic)) as reader:
            wait_until(
                has_enough, lambda: f"{at_least} records in {topic}; it has {len(records)}", timeout
            )
        return sorted(records, key=lambda record: (record.partition, record.offset))

    def _wait_for_partitions(self, topic: str, count: int) -> None:
        def leaders_answer() -> bool:
            try:
                return len(self.partitions(topic)) == count and len(self.end_offsets(topic)) > 0
            except KafkaException:
                return False

        wait_until(leaders_answer, f"{count} partitions of {topic}")


def offsets_of(partitions: list[TopicPartition]) -> list[int]:
    for partition in partitions:
        if partition.error:
            raise KafkaException(partition.error)
    return [partition.offset for partition in partitions]
