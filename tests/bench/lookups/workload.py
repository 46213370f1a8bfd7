"""What is measured of each store."""

import json
import random
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from bench.data import key_of
from bench.lookups.stores import Ktabled, Redis, Store
from bench.suite import OURS, Bench, Figure, medians_in_turns, say
from bench.usage import profiling
from harness import ROOT

ROUND_MS = 600
COMMAND_KEYS = 1_000_000
PYTHON_KEYS = 10_000


@dataclass(frozen=True)
class Load:
    percent_present: int = 100
    clients: int = 1
    requests: int = 1  # that a client sends together
    keys_each: int = 1
    interval_us: int = 0  # between a client's batches; 0 sends as fast as answers come
    milliseconds: int = ROUND_MS


THROUGHPUTS = [
    ("pipelined by 100, a tenth present", Load(10, requests=100), 2),
    ("mget of 100, a tenth present", Load(10, keys_each=100), 2),
    ("pipelined by 100, all present", Load(requests=100), None),
    ("mget of 100, all present", Load(keys_each=100), None),
    ("16 clients", Load(clients=16), 1),
]
DURING_RELOAD = Load(interval_us=500, milliseconds=3_600_000)


class Trials:
    def __init__(self, bench: Bench, rows: int) -> None:
        self._rows = rows
        self._generator = bench.folder / "load"
        sources = [Path(__file__).with_name("load.c"), ROOT / "proto/reader.c"]
        flags = ["-std=c23", "-O2", "-flto", "-D_GNU_SOURCE", f"-I{ROOT}", f"-I{ROOT}/include"]
        subprocess.run(["cc", *flags, *sources, "-o", self._generator], check=True)

        rng = random.Random(rows)
        numbers = [rng.randrange(rows * 10) for _ in range(bench.scaled(COMMAND_KEYS))]
        self._present = [number < rows for number in numbers]
        self._keys = [key_of(number) for number in numbers]
        self._key_file, self._answer_file = bench.folder / "keys", bench.folder / "answers"
        self._key_file.write_bytes(b"\n".join([*self._keys, b""]))

    def generate(
        self, load: Load, figure: str, store: Store, during: Callable[[], None] | None = None
    ) -> float:
        plan = map(str, [self._rows, *vars(load).values()])
        command: list[str | Path] = [self._generator, store.protocol, store.socket, *plan]
        with subprocess.Popen(command, stdout=subprocess.PIPE, bufsize=0) as generator:
            assert generator.stdout
            generator.stdout.readline()
            if during:
                try:
                    during()
                finally:
                    generator.terminate()
            output = generator.communicate()[0]
        if generator.returncode:
            raise RuntimeError(f"the load on {store.protocol} failed")
        return float(json.loads(output)[figure])

    def reload_p99(self, store: Store) -> float:
        return self.generate(DURING_RELOAD, "p99_us", store, store.prepare_reload())

    def command_seconds(self, store: Store) -> float:
        with self._key_file.open("rb") as keys, self._answer_file.open("wb") as answers:
            start = time.perf_counter()
            subprocess.run(store.filter(), stdin=keys, stdout=answers, check=True)
            seconds = time.perf_counter() - start
        self._check([b"hashes" in line for line in self._answer_file.read_bytes().splitlines()])
        return seconds

    def python_get_us(self, store: Store) -> float:
        get, keys = store.python()[0], self._keys[:PYTHON_KEYS]
        start = time.perf_counter()
        rows = [get(key) for key in keys]
        return self._per_key(start, rows, len(keys))

    def python_mget_us(self, store: Store) -> float:
        mget, keys = store.python()[1], self._keys[: 10 * PYTHON_KEYS]
        start = time.perf_counter()
        rows = [row for at in range(0, len(keys), 100) for row in mget(keys[at : at + 100])]
        return self._per_key(start, rows, len(keys))

    def _per_key(self, start: float, rows: list[object], count: int) -> float:
        microseconds = (time.perf_counter() - start) * 1e6
        self._check([row is not None for row in rows], count)
        return microseconds / count

    def _check(self, found: list[bool], count: int | None = None) -> None:
        if found != self._present[:count]:
            raise RuntimeError("the wrong keys were found")


@dataclass(frozen=True)
class Lookups:
    name: str
    summary: str
    rows: int

    def run(self, bench: Bench) -> list[Figure]:
        rows = bench.scaled(self.rows)
        say("loading")
        rivals: dict[str, Store] = {} if bench.alone else {"Redis": Redis(bench, rows)}
        ours = Ktabled(bench, rows)
        trials = Trials(bench, rows)

        def figure(
            name: str, unit: str, measure: Callable[[Store], float], target: float | None
        ) -> Figure:
            say(name)
            medians = medians_in_turns({OURS: ours, **rivals}, measure)
            return Figure(name, unit, medians.pop(OURS), medians, unit == "keys/s", target)

        with profiling(ours.server.pid, bench.profile):
            figures = [
                figure(name, "keys/s", partial(trials.generate, load, "keys_per_second"), target)
                for name, load, target in THROUGHPUTS
            ]
        round_trip = partial(trials.generate, Load(), "median_us")
        figures += [
            figure("one client, median round trip", "µs", round_trip, 1),
            figure("the command, 1M keys on its input", "s", trials.command_seconds, 1),
            figure("Python, get", "µs", trials.python_get_us, 1),
            figure("Python, a key of an mget of 100", "µs", trials.python_mget_us, 1),
        ]
        p99 = figure("99th percentile during a reload", "µs", trials.reload_p99, None)
        limited = Figure("the same, against its limit", "µs", p99.ours, {"limit": 1000}, target=1)
        return [*figures, p99, limited]
