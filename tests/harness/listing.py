"""A table named `list` on a topic of its own, for scenarios that copy or reload it."""

import subprocess
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness.kafka import Kafka, Record
from harness.programs import BUILD, environment
from harness.server import Server

HOUR_MS = 3_600_000


def hours_ago(hours: float) -> int:
    return int(time.time() * 1000 - hours * HOUR_MS)


def numbered_rows(count: int, night: int = 0) -> dict[str, Any]:
    return {f"k{number}": {"hashes": f"{number},{night}"} for number in range(count)}


@dataclass
class Listing:
    kafka: Kafka
    topic: str
    server: Server

    def load(self, rows: Mapping[Any, Any], timestamp: int = 0) -> None:
        self.produce(Record(key, row, timestamp=timestamp) for key, row in rows.items())

    def produce(self, records: Iterable[Record]) -> None:
        self.kafka.produce(self.topic, records)

    def records(self) -> list[Record]:
        return self.kafka.consume(self.topic)

    def replay(self) -> dict[str, Any]:
        """The rows that the topic stands for, worked out here and not by ktabled."""
        last = {(record.key, record.partition): record for record in self.records()}
        ranked = sorted(last.values(), key=lambda record: (record.timestamp, record.partition))
        winners = {record.key.decode(): record for record in ranked}
        return {key: record.json for key, record in winners.items() if record.value is not None}

    def serves(self, rows: Mapping[str, Any]) -> bool:
        """Whether the server, once it has caught up, has these rows and no others."""
        keys = list(rows)
        self.server.wait_ready().get("list", "", fresh=True)
        pages = (keys[at : at + 5000] for at in range(0, len(keys), 5000))
        served = [row for page in pages for row in self.server.call("mget", "list", page)]
        return served == list(rows.values()) and self.server.table("list")["rows"] == len(rows)

    def snapshot(self, name: str = "list.snapshot") -> Path:
        path = self.server.folder / name
        self.server.ktable("snapshot", "list", path)
        return path

    def spawn(self, command: str, *arguments: str | Path) -> "subprocess.Popen[bytes]":
        """Start `ktabled COMMAND -c CONFIG list ...`, with a pipe for its input and its errors."""
        return subprocess.Popen(
            [BUILD / "ktabled", command, "-c", self.server.config_file, "list", *arguments],
            stdin=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=environment(self.server.env),
        )
