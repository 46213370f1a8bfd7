"""Runs one job in each set-up of Kafka Streams, then in ktabled, on the same topics."""

from collections import defaultdict
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from bench.data import Shape
from bench.streams.dataset import Dataset
from bench.streams.jobs import Blacklist
from bench.streams.trial import Trial
from bench.suite import OURS, Bench, Figure, medians_in_turns, say
from harness import ROOT, Peer, Server, run


class Kind(NamedTuple):
    name: str
    unit: str
    target_in_full: float | None
    target: float | None = None


KINDS = {
    "rate": Kind("messages a second", "", 2.5, 2),
    "cpu": Kind("CPU a message", "µs", 2.5, 2),
    "cold start": Kind("empty state to first output", "s", 2, 2),
    "restart": Kind("restart to first output", "s", 10),
    "heap": Kind("heap while streaming", "MB", 5, 2),
    "mapped": Kind("mapped file pages", "MB", None),
    "delay": Kind("median delay at 200 messages a second", "ms", 1 / 1.5),
}


@dataclass(frozen=True)
class StreamWorkload:
    name: str
    summary: str
    shape: Shape = field(default_factory=Shape)
    job: Blacklist = field(default_factory=Blacklist)
    in_full: bool = False  # with restart and delay
    updates_per_second: int = 0
    exactly_once: bool = False
    threads: int = 1
    distro_rdkafka: bool = False

    def run(self, bench: Bench) -> list[Figure]:
        rows, messages = bench.scaled(self.shape.rows), bench.scaled(self.shape.messages)
        say(f"writing {rows:,} rows and {messages:,} messages")
        dataset = Dataset(bench.kafka, replace(self.shape, rows=rows, messages=messages), self.job)
        setups = [] if bench.alone else ["default", "tuned"]
        trials = {f"Streams, {setup}": self._peer(bench, dataset, setup) for setup in setups}
        trials[OURS] = self._ktabled(bench, dataset)

        measured: dict[str, dict[str, float]] = defaultdict(dict)
        for who, trial in trials.items():
            say(f"{who}: the backlog")
            figures = trial.stream_everything(self.updates_per_second, self.exactly_once)
            if self.in_full:
                figures["restart"] = trial.restart_seconds()
            for kind, value in figures.items():
                measured[kind][who] = value
        if self.in_full:
            if not bench.alone:  # tuning for delay means something else
                trials["Streams, tuned"] = self._peer(bench, dataset, "no linger")
            say("the delay")
            measured["delay"] = medians_in_turns(trials, Trial.delay_ms)
        return [self._figure(kind, measured[kind]) for kind in KINDS if kind in measured]

    def _figure(self, kind: str, values: dict[str, float]) -> Figure:
        name, unit, target_in_full, target = KINDS[kind]
        ours = values.pop(OURS)
        more_is_better = kind == "rate"
        return Figure(
            name, unit, ours, values, more_is_better, target_in_full if self.in_full else target
        )

    def _peer(self, bench: Bench, dataset: Dataset, setup: str) -> Trial:
        sink = bench.kafka.topic("peer-output", self.shape.partitions)
        peer = Peer(
            bench.folder / sink,
            bench.kafka.address,
            tables=dataset.tables,
            source=dataset.source,
            sink=sink,
            job=self.job.twin,
            setup=setup,
            properties={
                **self.job.twin_properties(),
                "num.stream.threads": self.threads,
                "processing.guarantee": "exactly_once_v2" if self.exactly_once else "at_least_once",
            },
        )
        return Trial(dataset, bench.cleanup.enter_context(closing(peer)), peer.group, sink)

    def _ktabled(self, bench: Bench, dataset: Dataset) -> Trial:
        if self.distro_rdkafka:
            run(ROOT / "ops/setup", "distro", timeout=600)
            bench.build = ROOT / "build-distro"
        sink = bench.kafka.topic("ktabled-output", self.shape.partitions)
        config = [
            self.job.start_services(bench.cleanup),
            *(
                f"[table {name}]\ntopic = {topic}\n{self.job.formats}"
                for name, topic in dataset.tables.items()
            ),
            "[stream messages]",
            self.job.formats,
            f"from = {dataset.source}",
            f"to = {sink}",
            f"threads = {self.threads}",
            f"guarantee = {'exactly_once' if self.exactly_once else 'at_least_once'}",
            self.job.screening,
            self.job.shaping,
        ]
        server = Server(
            bench.folder / OURS, bench.kafka.address, "\n".join(config), build=bench.build
        )
        bench.cleanup.enter_context(closing(server))
        return Trial(dataset, server, server.group("messages"), sink, bench.profile)
