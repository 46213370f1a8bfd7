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
from harness.tables import assert_table_holds, replay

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
        """The rows that the topic stands for, without the deleted keys."""
        return {key.decode(): row for key, row in replay(self.records()).items() if row is not None}

    def assert_serves(self, rows: Mapping[str, Any]) -> None:
        __tracebackhide__ = True
        assert_table_holds(self.server, "list", {key.encode(): row for key, row in rows.items()})

    def snapshot(self, name: str = "list.snapshot") -> Path:
        path = self.server.folder / name
        self.server.ktable("snapshot", "list", path)
        return path

    def spawn(self, command: str, *arguments: str | Path) -> subprocess.Popen[bytes]:
        """Start `ktabled COMMAND -c CONFIG list ...`, with a pipe for its input and its errors."""
        return subprocess.Popen(
            [BUILD / "ktabled", command, "-c", self.server.config_file, "list", *arguments],
            stdin=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=environment(self.server.env),
        )
