"""The Kafka Streams jobs of tests/peer, as a child process."""

import signal
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from harness.daemon import Daemon, write_properties
from harness.kafka import unique
from harness.programs import DEPS, ROOT
from harness.waiting import wait_until

CLASS_PATH = f"{ROOT}/tests/peer/target/classes:{DEPS}/peer/*"


@dataclass(frozen=True)
class Setup:
    store: str = "rocksdb"
    jvm: tuple[str, ...] = ()
    properties: Mapping[str, object] = field(default_factory=dict)


TUNED_JVM = ("-XX:+UseParallelGC", "-XX:+UseCompactObjectHeaders")
THROUGHPUT = {
    "buffered.records.per.partition": 20_000,
    "producer.linger.ms": 20,
    "producer.batch.size": 256 << 10,
    "producer.send.buffer.bytes": -1,
    "consumer.max.poll.records": 10_000,
    "consumer.max.partition.fetch.bytes": 4 << 20,
    "consumer.receive.buffer.bytes": -1,
}
SETUPS = {
    "default": Setup(),
    "tuned": Setup("memory", TUNED_JVM, THROUGHPUT),
    "no linger": Setup("memory", TUNED_JVM, {**THROUGHPUT, "producer.linger.ms": 0}),
}


def dead_letters(topic: str) -> dict[str, object]:
    errors = "org.apache.kafka.streams.errors"
    return {
        "errors.dead.letter.queue.topic.name": topic,
        "deserialization.exception.handler": f"{errors}.LogAndContinueExceptionHandler",
        "processing.exception.handler": f"{errors}.LogAndContinueProcessingExceptionHandler",
    }


class Peer(Daemon):
    """`tables` gives the topic of each table that the job names. `group` is the application id."""

    clean_exit = 128 + signal.SIGTERM

    def __init__(
        self,
        folder: Path,
        address: str,
        *,
        tables: Mapping[str, str],
        source: str,
        sink: str,
        dead_letter: str | None = None,
        job: str = "blacklist",
        setup: str = "default",
        group: str | None = None,
        properties: Mapping[str, object] | None = None,
    ) -> None:
        super().__init__(folder)
        self.group = group or unique("peer")
        self._setup = SETUPS[setup]
        self._properties_file = folder / "peer.properties"
        settings = {
            "bootstrap.servers": address,
            "application.id": self.group,
            "state.dir": folder / "state",
            "peer.job": job,
            "peer.from": source,
            "peer.to": sink,
            "peer.store": self._setup.store,
            **{f"peer.table.{name}": topic for name, topic in tables.items()},
            **(dead_letters(dead_letter) if dead_letter else {}),
            **self._setup.properties,
            **(properties or {}),
        }
        write_properties(self._properties_file, settings)

    def command(self) -> list[str | Path]:
        quiet = "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn"
        return [
            "java",
            *self._setup.jvm,
            quiet,
            "-cp",
            CLASS_PATH,
            "peer.Main",
            self._properties_file,
        ]

    def start(self) -> Peer:
        """Start the process, and wait until it has loaded its tables and joined its group."""
        earlier = len(self.log)

        def is_running() -> bool:
            self.assert_running()
            return "state: RUNNING" in self.log[earlier:]

        self.spawn()
        wait_until(is_running, "Kafka Streams to run")
        return self
