"""The job of examples/blacklist.ini, on topics of its own."""

import hashlib
import re
from typing import Any

from harness.kafka import Kafka, Record
from harness.programs import ROOT

EXAMPLE = (ROOT / "examples/blacklist.ini").read_text()


def sha1(key: str) -> bytes:
    return hashlib.sha1(key.encode()).hexdigest().encode()


def row(key: str, *hashes: str) -> Record:
    return Record(key, {"hashes": ",".join(hashes)})


def message(key: str, number: int, hash_: str = "h", amount: float = 1) -> Record:
    return Record(key, {"id": number, "hash": hash_, "amount": amount})


class BlacklistJob:
    """Its table is `blacklist` and its stream `messages`."""

    def __init__(self, kafka: Kafka, partitions: int = 2) -> None:
        self.kafka = kafka
        self.table = kafka.topic("blacklist", partitions, compact=True)
        self.source = kafka.topic("messages", partitions)
        self.sink = kafka.topic("clean", partitions)
        self.dead = kafka.topic("dead")

    def config(self, **stream: object) -> str:
        """For a Server. Keywords replace or add settings of the stream, and None removes one."""
        text = EXAMPLE[EXAMPLE.index("[table") :].replace("= blacklist\n", f"= {self.table}\n")
        topics = {"from": self.source, "to": self.sink, "dead_letter": self.dead}
        for name, value in {**topics, **stream}.items():
            text = re.sub(rf"^{re.escape(name)} *=.*\n", "", text, flags=re.MULTILINE)
            text += "" if value is None else f"{name} = {value}\n"
        return text

    def peer_options(self) -> dict[str, Any]:
        """For a Peer."""
        topics = {"source": self.source, "sink": self.sink, "dead_letter": self.dead}
        return {"tables": {"blacklist": self.table}, **topics}

    def passed(self, at_least: int = 0) -> list[int]:
        """The ids in the sink, sorted, with any repeats."""
        return sorted(record.json["id"] for record in self.kafka.consume(self.sink, at_least))
