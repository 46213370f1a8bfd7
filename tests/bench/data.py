"""The benchmark's rows and messages: seeded, and cheap enough to make by the million."""

import json
import random
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from confluent_kafka import Producer

from harness import Kafka
from harness.waiting import PATIENCE

EPOCH_MS = 1_750_000_000_000
SHARE_WITHOUT_AMOUNT = 0.02
SHARE_OF_LISTED_DROPPED = 0.2
HEAD = b'{"id":%d,"hash":"%b","amount":%b'
HEAD_BYTES = 70
BULK = {
    "linger.ms": 50,
    "batch.size": 256 << 10,
    "queue.buffering.max.kbytes": 256 << 10,
    "delivery.report.only.error": True,
}

# (key, value) or (key, value, timestamp)
Records = Iterable[tuple[bytes, bytes] | tuple[bytes, bytes, int]]


def key_of(row: int) -> bytes:
    """21 bytes. An odd multiplier scatters the keys and repeats none."""
    return b"user-%016x" % (row * 0x9E3779B97F4A7C15 % 2**64)


def hash_of(row: int, place: int) -> bytes:
    return b"%032x" % ((row << 20 | place) * 0x9E3779B97F4A7C15F39CC0605CEDC835 % 2**128)


def hashes_of(row: int, length: int) -> bytes:
    return b",".join([hash_of(row, place) for place in range(length)])


def blacklist_rows(count: int, list_length: int = 3) -> Iterator[tuple[bytes, bytes]]:
    """Values are 111 bytes with three hashes. key_of(n) is absent for any n >= count."""
    for row in range(count):
        yield key_of(row), b'{"hashes":"%b"}' % hashes_of(row, list_length)


class Message(NamedTuple):
    id: int
    key: bytes
    value: bytes
    timestamp: int
    hash: bytes
    amount: bytes
    row: int | None  # that of its key
    passes: bool


@dataclass(frozen=True)
class Shape:
    rows: int = 1_000_000
    list_length: int = 3
    messages: int = 2_500_000
    message_bytes: int = 300
    hit_rate: float = 0.5
    partitions: int = 4
    compression: str = "none"


def other_fields(size: int, rng: random.Random) -> bytes:
    """The rest of an order, in `size` bytes: text, numbers and nesting that no job reads."""

    def text(fields: object) -> bytes:
        return json.dumps(fields, separators=(",", ":")).encode()

    def item() -> dict[str, object]:
        return {"sku": f"{rng.getrandbits(40):010x}", "count": rng.randint(1, 9), "gift": False}

    fields: dict[str, object] = {"currency": rng.choice(["EUR", "USD", "JPY"])}
    if size > 200:
        fields["session"] = f"{rng.getrandbits(128):032x}"
        fields["device"] = {"os": rng.choice(["android", "ios"]), "version": rng.randint(10, 19)}
        room = size - len(text(fields)) - len(',"items":[],"note":""')
        fields["items"] = [item() for _ in range(room // (len(text(item())) + 1))]
    room = size - len(text(fields)) - len(',"note":""')
    fields["note"] = "".join(rng.choices("abcdefghijklmnopqrstuvwxyz ", k=max(0, room)))
    return b"," + text(fields)[1:]


def messages(shape: Shape, ids: range) -> Iterator[Message]:
    rng = random.Random(ids.start)
    variety = max(8, min(4096, 4_000_000 // shape.message_bytes))
    tails = [other_fields(shape.message_bytes - HEAD_BYTES, rng) for _ in range(variety)]
    # None ends in a zero, which Java would not print back.
    amounts = [b"%d.%02d" % divmod(cents, 100) for cents in range(1, 100_000) if cents % 10]
    chance, rows, length = rng.random, shape.rows, shape.list_length
    for number in ids:
        listed = chance() < shape.hit_rate
        row = int(chance() * rows) + (0 if listed else rows)
        dropped = listed and chance() < SHARE_OF_LISTED_DROPPED
        hash_ = hash_of(row, int(chance() * length) if dropped else length + number % 1000)
        paid = chance() >= SHARE_WITHOUT_AMOUNT
        amount = amounts[int(chance() * len(amounts))] if paid else b"0"
        yield Message(
            number,
            key_of(row),
            HEAD % (number, hash_, amount) + tails[number % variety],
            EPOCH_MS + number // 100,
            hash_,
            amount,
            row if listed else None,
            paid and not dropped,
        )


def table_topic(kafka: Kafka, name: str, partitions: int = 4) -> str:
    """A compacted topic that the cleaner leaves alone, so that everyone reads the same log."""
    return kafka.topic(name, partitions, compact=True, config={"min.compaction.lag.ms": 86_400_000})


def send(producer: Producer, topic: str, records: Records) -> int:
    """Queue the records, with no work for each that can be spared, and count them."""
    count = 0
    for record in records:
        count += 1
        timestamp = record[2] if len(record) == 3 else 0
        while True:
            try:
                producer.produce(topic, record[1], record[0], timestamp=timestamp)
                break
            except BufferError:
                producer.poll(0.01)
    return count


def load(kafka: Kafka, topic: str, records: Records, compression: str = "none") -> None:
    before = sum(kafka.end_offsets(topic))
    producer = kafka.producer(BULK | {"compression.type": compression})
    count = send(producer, topic, records)
    producer.flush(PATIENCE)
    if (written := sum(kafka.end_offsets(topic)) - before) != count:
        raise RuntimeError(f"only {written} of {count} records reached {topic}")
