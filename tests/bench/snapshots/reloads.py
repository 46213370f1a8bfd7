"""Full reloads applied by a program that is running the blacklist job.

A reload is one transaction, so all of it is in the topic when the clock starts. It ends each
partition with a marker row that stops blocking that night's probe, and the clock stops when a probe
for every marker has come out of the job.
"""

import json
import os
import time
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from confluent_kafka import OFFSET_BEGINNING, TopicPartition

from bench import data
from bench.snapshots import nights
from bench.streams.jobs import Blacklist
from bench.suite import Bench, Figure, say
from harness import Peer
from harness.daemon import Daemon

PARTITIONS = 4
RELOADS = 10
TIMED_NIGHT = 2  # the first warms the JVM up
PROBE_SECONDS = 0.02
TOO_EARLY = "too early"


class Trial:
    """Topics for one program alone, with night 0 in the table's."""

    def __init__(self, bench: Bench, rows: int) -> None:
        self.kafka, self.rows = bench.kafka, rows
        self.table = data.table_topic(self.kafka, "blacklist", PARTITIONS)
        self.source, self.sink = self.kafka.topic("probes"), self.kafka.topic("passed")
        self._prober = self.kafka.producer({"linger.ms": 0, "delivery.report.only.error": True})
        transactional = {"transactional.id": self.table, "transaction.timeout.ms": 840_000}
        self._loader = self.kafka.producer(data.BULK | transactional)
        self._watcher = bench.cleanup.enter_context(closing(self.kafka.consumer()))
        self._watcher.assign([TopicPartition(self.sink, 0, OFFSET_BEGINNING)])
        self._write(0)
        self._loader.commit_transaction()

    def warm_up(self, program: Daemon) -> None:
        program.spawn()
        self._await_probes(program, 0)
        for night in range(1, TIMED_NIGHT):
            self.reload(program, night)

    def reload(self, program: Daemon, night: int) -> float:
        self._probe(night, TOO_EARLY)
        self._write(night)
        os.sync()
        began = time.perf_counter()
        self._loader.commit_transaction()
        self._await_probes(program, night)
        return time.perf_counter() - began

    def _write(self, night: int) -> None:
        self._loader.begin_transaction()
        data.send(self._loader, self.table, nights.rows_of(self.rows, night))
        self._loader.flush()  # the rows may have left no room in the queue
        for partition in range(PARTITIONS):
            row = json.dumps({"hashes": f"night-{night + 1}"})
            self._loader.produce(self.table, row, f"marker-{partition}", partition)
        self._loader.flush()

    def _probe(self, night: int, label: str | None = None) -> None:
        for partition in range(PARTITIONS):
            probe = {"id": label or f"{night}/{partition}", "hash": f"night-{night}", "amount": 1}
            self._prober.produce(self.source, json.dumps(probe), f"marker-{partition}")
        self._prober.poll(0)  # a delivered probe stays in the queue until then

    def _await_probes(self, program: Daemon, night: int) -> None:
        awaited = {f"{night}/{partition}" for partition in range(PARTITIONS)}
        deadline = time.monotonic() + nights.PATIENCE
        while awaited:
            program.assert_running()
            if time.monotonic() > deadline:
                raise TimeoutError(f"night {night} was not applied:\n{program.log[-2000:]}")
            self._probe(night)
            time.sleep(PROBE_SECONDS)
            passed = {
                json.loads(out.value() or b"")["id"] for out in self._watcher.consume(10_000, 0)
            }
            if TOO_EARLY in passed:
                raise AssertionError("a probe passed before its reload was committed")
            awaited -= passed


def megabytes_in(folder: Path) -> float:
    total = 0
    for path in folder.rglob("*"):
        with suppress(FileNotFoundError):
            total += path.stat().st_size
    return total / 1e6


@dataclass(frozen=True)
class Reloads:
    name: str
    summary: str
    rows: int

    def run(self, bench: Bench) -> list[Figure]:
        rows = bench.scaled(self.rows)
        setups = [] if bench.alone else ["default", "tuned"]
        rivals = {f"Streams, {setup}": self._peer(bench, rows, setup) for setup in setups}

        say(f"ktabled: {RELOADS} reloads")
        trial = Trial(bench, rows)
        job = f"from = {trial.source}\nto = {trial.sink}\n{Blacklist.screening}{Blacklist.shaping}"
        server = nights.new_server(bench, "ktabled", trial.table, f"[stream messages]\n{job}")
        nights.start_until_ready(server)
        fresh_mb = megabytes_in(server.state_dir)
        server.stop()
        trial.warm_up(server)
        seconds = [trial.reload(server, night) for night in range(TIMED_NIGHT, RELOADS + 1)]
        nights.check_rows(server, rows, RELOADS)
        return [
            Figure("a full reload applied", "s", seconds[0], rivals, target=2),
            Figure(
                "state folder after ten, against twice a fresh load",
                "MB",
                megabytes_in(server.state_dir),
                {"limit": 2 * fresh_mb},
                target=1,
            ),
        ]

    def _peer(self, bench: Bench, rows: int, setup: str) -> float:
        say(f"Streams, {setup}: {TIMED_NIGHT} reloads")
        trial = Trial(bench, rows)
        peer = Peer(
            bench.folder / f"peer-{setup}",
            bench.kafka.address,
            tables={"blacklist": trial.table},
            source=trial.source,
            sink=trial.sink,
            setup=setup,
            properties={"global.consumer.isolation.level": "read_committed"},
        )
        with closing(peer):
            trial.warm_up(peer)
            seconds = trial.reload(peer, TIMED_NIGHT)
        bench.kafka.delete_topic(trial.table)
        return seconds
