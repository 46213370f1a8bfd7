"""A table copied to a snapshot and back, and then replaced by sync."""

import os
import shutil
import statistics
import subprocess
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from bench import data
from bench.snapshots import nights
from bench.suite import ROUNDS, Bench, Figure, say
from bench.usage import usage_of
from harness import BUILD, Server

HEAP_LIMIT_MB = 300
SAMPLE_SECONDS = 0.01


class Cost(NamedTuple):
    seconds: float
    heap_mb: float


def cost_of(program: str, *arguments: str | Path, helper: int | None = None) -> Cost:
    """Run a command. The heap is the peak of its own and the helper process's together."""
    began, peak = time.perf_counter(), 0.0
    with subprocess.Popen([BUILD / program, *arguments], stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(KeyError, OSError):  # it has just ended
                peak = max(peak, sum(usage_of(pid).heap_mb for pid in (process.pid, helper) if pid))
            time.sleep(SAMPLE_SECONDS)
    if process.returncode:
        raise RuntimeError(f"{program} {arguments} exited with {process.returncode}")
    return Cost(time.perf_counter() - began, peak)


def from_nothing(server: Server, rows: int, snapshot: Path | None = None) -> Cost:
    """The time from an empty state folder to a ready table, and the heap of the restore if any."""
    server.close()
    shutil.rmtree(server.state_dir, ignore_errors=True)
    os.sync()
    began, heap_mb = time.perf_counter(), 0.0
    if snapshot:
        heap_mb = cost_of(
            "ktabled", "restore", "-c", server.config_file, "blacklist", snapshot
        ).heap_mb
    nights.start_until_ready(server)
    seconds = time.perf_counter() - began
    table = server.table("blacklist")
    if (table["rows"], table["records_read"]) != (rows, 0 if snapshot else rows):
        raise AssertionError(f"the table did not get its {rows} rows as intended: {table}")
    nights.check_rows(server, rows, night=0)
    return Cost(seconds, heap_mb)


def heap_figure(of: str, heap_mb: float) -> Figure:
    return Figure(f"heap of {of}", "MB", heap_mb, {"limit": HEAP_LIMIT_MB}, target=1)


@dataclass(frozen=True)
class Copies:
    name: str
    summary: str
    rows: int

    def run(self, bench: Bench) -> list[Figure]:
        rows = bench.scaled(self.rows)
        say(f"writing {rows:,} rows")
        topic = data.table_topic(bench.kafka, "blacklist")
        data.load(bench.kafka, topic, nights.rows_of(rows, night=0))
        server = nights.new_server(bench, "ktabled", topic)

        say("loading, taking a snapshot, restoring")
        load_seconds = statistics.median(from_nothing(server, rows).seconds for _ in range(ROUNDS))
        file = bench.folder / "blacklist.snapshot"
        snapshot = cost_of(
            "ktable", "-s", server.socket, "snapshot", "blacklist", file, helper=server.pid
        )
        restores = [from_nothing(server, rows, file) for _ in range(ROUNDS)]
        restore_seconds = statistics.median(restore.seconds for restore in restores)
        say("syncing")
        sync = self._sync_every_row(bench, server, rows)
        return [
            Figure("restore to ready", "s", restore_seconds, {"own load": load_seconds}, target=2),
            Figure("snapshot", "s", snapshot.seconds),
            Figure("snapshot's size", "MB", file.stat().st_size / 1e6),
            Figure("sync of every row", "s", sync.seconds),
            heap_figure("snapshot, with the server's", snapshot.heap_mb),
            heap_figure("restore", max(restore.heap_mb for restore in restores)),
            heap_figure("sync", sync.heap_mb),
        ]

    def _sync_every_row(self, bench: Bench, server: Server, rows: int) -> Cost:
        export = bench.folder / "blacklist.tsv"
        with export.open("wb") as file:
            file.write(b"key\thashes\n")
            file.writelines(
                b"%b\t%b\n" % (data.key_of(row), nights.list_of(row, 1)) for row in range(rows)
            )
        server.stop()
        cost = cost_of("ktabled", "sync", "-c", server.config_file, "blacklist", export)
        nights.start_until_ready(server)
        nights.check_rows(server, rows, night=1)
        return cost
