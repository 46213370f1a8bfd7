"""What a suite is given, and what it gives back.

A suite is a module with a list WORKLOADS, named in SUITES in __main__.py.
"""

import statistics
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Protocol

from harness import BUILD, Cluster

BROKER_JVM = "-Xms1g -Xmx1g -XX:+UseParallelGC"
OURS = "ktabled"
ROUNDS = 3  # of a figure that is a median


@dataclass(frozen=True)
class Figure:
    """One measurement of ktabled, beside the same of each rival."""

    name: str
    unit: str
    ours: float
    rivals: dict[str, float] = field(default_factory=dict)
    more_is_better: bool = False
    target: float | None = None  # the least ratio that will do; None for a figure that only informs

    @property
    def ratio(self) -> float | None:
        """How many times better than the best rival ktabled is."""
        if not self.rivals or self.target is None:
            return None
        if self.more_is_better:
            return self.ours / max(self.rivals.values())
        return min(self.rivals.values()) / self.ours

    @property
    def falls_short(self) -> bool:
        return self.ratio is not None and self.ratio < (self.target or 0)


@dataclass
class Bench:
    """One workload's surroundings. The folder is emptied, and `cleanup` unwound, after it."""

    folder: Path
    cleanup: ExitStack
    scale: float = 1.0
    alone: bool = False  # leave the rivals out
    profile: Path | None = None  # where perf is to record ktabled
    build: Path = BUILD  # a workload may choose another

    @cached_property
    def kafka(self) -> Cluster:
        cluster = Cluster(self.folder / "kafka", jvm=BROKER_JVM)
        return self.cleanup.enter_context(closing(cluster))

    def scaled(self, count: int) -> int:
        return max(1, round(count * self.scale))


class Workload(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def summary(self) -> str: ...

    def run(self, bench: Bench) -> Sequence[Figure]:
        """Measure, and raise if anybody's output was wrong."""


def medians_in_turns[Who](
    entrants: Mapping[str, Who], measure: Callable[[Who], float]
) -> dict[str, float]:
    """They take turns, so that a noisy moment falls on all."""
    turns = [[measure(entrant) for entrant in entrants.values()] for _ in range(ROUNDS)]
    return dict(zip(entrants, map(statistics.median, zip(*turns, strict=True)), strict=True))


def say(progress: str) -> None:
    print(f"==> {progress}", file=sys.stderr, flush=True)
