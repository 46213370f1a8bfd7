"""The measurements. They watch a job from outside, the same way whoever runs it."""

import json
import os
import statistics
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from confluent_kafka import Consumer, KafkaException, TopicPartition

from bench import data
from bench.streams.dataset import Dataset
from bench.suite import ROUNDS
from bench.usage import Usage, profiling, usage_of
from harness import wait_until
from harness.daemon import Daemon
from harness.waiting import PATIENCE

# Shares of the output. What comes before the window is the JVM's warm-up.
WINDOW = (0.6, 0.97)
SAMPLE_SECONDS = 0.02
LOAD_PATIENCE = 900
RESTART_BACKLOG = 1_000
TRICKLE_BACKLOG = 1_000_000
# Single messages take other paths than a backlog, in the peer and in the broker. Left cold, those
# run as code that the JVM has not yet optimised.
TRICKLE_WARM_UP = [1 / 1_000] * 10_000 + [1 / 200] * 200  # seconds from each message to the next
TRICKLE_TIMED = [1 / 200] * 1_000


class Sample(NamedTuple):
    time: float
    outputs: int
    usage: Usage


@dataclass
class Trial:
    """One program on one dataset, with a sink and a group of its own."""

    dataset: Dataset
    program: Daemon
    group: str
    sink: str
    profile: Path | None = None

    def stream_everything(self, updates_per_second: int, transactional: bool) -> dict[str, float]:
        """From an empty state through the whole backlog, with the output checked."""
        dataset, kafka = self.dataset, self.dataset.kafka
        os.sync()  # or the first to run would pay for writing the dataset out
        cold_start = self._time_to_first_output()
        with dataset.rewriting_rows(updates_per_second), profiling(self.program.pid, self.profile):
            samples = list(self._follow_sink(dataset.outputs * WINDOW[1]))
        wait_until(lambda: sum(kafka.end_offsets(self.sink)) >= dataset.outputs, "the last outputs")
        if transactional:  # commit markers take offsets too
            ends = kafka.end_offsets(dataset.source)
            wait_until(
                lambda: kafka.committed(self.group, dataset.source) == ends, "the last commit"
            )
        self.program.stop()
        dataset.check(self.sink)

        window = [sample for sample in samples if sample.outputs >= dataset.outputs * WINDOW[0]]
        if len(window) < 2:
            raise RuntimeError("the run was too short to time; raise --scale")
        first, last = window[0], window[-1]
        inputs = (last.outputs - first.outputs) * dataset.shape.messages / dataset.outputs
        return {
            "rate": inputs / (last.time - first.time),
            "cpu": (last.usage.cpu_seconds - first.usage.cpu_seconds) / inputs * 1e6,
            "cold start": cold_start,
            "heap": max(sample.usage.heap_mb for sample in window),
            "mapped": max(sample.usage.mapped_mb for sample in window),
        }

    def restart_seconds(self) -> float:
        times = []
        for _ in range(ROUNDS):
            self._set_backlog(RESTART_BACKLOG)
            times.append(self._time_to_first_output())
            self.program.stop()
        return statistics.median(times)

    def delay_ms(self) -> float:
        """From a send to the arrival of its output, at a trickle. This adds to the source topic."""
        shape, kafka = self.dataset.shape, self.dataset.kafka
        self._set_backlog(TRICKLE_BACKLOG)
        self._time_to_first_output()
        kafka.wait_committed(self.group, self.dataset.source, LOAD_PATIENCE)

        gaps = TRICKLE_WARM_UP + TRICKLE_TIMED
        trickle = list(data.messages(shape, range(shape.messages, shape.messages + len(gaps))))
        producer = kafka.producer({"linger.ms": 0, "delivery.report.only.error": True})
        sent: dict[int, float] = {}
        arrived: dict[int, float] = {}

        def collect(until: float) -> None:
            while (left := until - time.perf_counter()) > 0:
                if output := watcher.poll(max(left, 0.001)):
                    now = time.perf_counter()
                    arrived[json.loads(output.value() or b"")["id"]] = now

        with self._watching_sink() as watcher:
            began = time.perf_counter()
            for message, next_due in zip(trickle, accumulate(gaps), strict=True):
                value = self.dataset.job.input(message)
                sent[message.id] = time.perf_counter()
                producer.produce(self.dataset.source, value, message.key)
                collect(began + next_due)
            collect(time.perf_counter() + 1)
        self.program.stop()

        if set(arrived) != {message.id for message in trickle if message.passes}:
            raise AssertionError(f"{self.sink} did not get just the messages that pass")
        timed = [message.id for message in trickle[len(TRICKLE_WARM_UP) :] if message.passes]
        return statistics.median(arrived[number] - sent[number] for number in timed) * 1e3

    def _time_to_first_output(self) -> float:
        with self._watching_sink() as watcher:
            began = time.perf_counter()
            self.program.spawn()
            while not (output := watcher.poll(1)):
                self.program.assert_running()
                if time.perf_counter() - began > LOAD_PATIENCE:
                    raise TimeoutError(f"no output in {self.sink}:\n{self.program.log[-2000:]}")
            if error := output.error():
                raise KafkaException(error)
            return time.perf_counter() - began

    @contextmanager
    def _watching_sink(self) -> Iterator[Consumer]:
        """A consumer whose fetch is already waiting at the sink's end."""
        ends = enumerate(self.dataset.kafka.end_offsets(self.sink))
        settings = {"fetch.wait.max.ms": 200, "enable.partition.eof": False}
        with closing(self.dataset.kafka.consumer(settings)) as watcher:
            watcher.assign([TopicPartition(self.sink, number, end) for number, end in ends])
            if watcher.poll(0.5):
                raise AssertionError(f"{self.sink} is still being written to")
            yield watcher

    def _follow_sink(self, goal: float) -> Iterator[Sample]:
        """A sample whenever the sink has grown, until it holds `goal` outputs."""
        partitions = range(self.dataset.shape.partitions)
        ends = [TopicPartition(self.sink, number, -1) for number in partitions]
        outputs, moved = 0, time.perf_counter()
        with closing(self.dataset.kafka.consumer()) as prober:
            while outputs < goal:
                time.sleep(SAMPLE_SECONDS)
                self.program.assert_running()
                seen = sum(end.offset for end in prober.offsets_for_times(ends, PATIENCE))
                if seen > outputs:
                    outputs, moved = seen, time.perf_counter()
                    yield Sample(moved, outputs, usage_of(self.program.pid))
                elif time.perf_counter() - moved > PATIENCE:
                    raise TimeoutError(f"{self.sink} stopped at {outputs} of {goal:.0f} outputs")

    def _set_backlog(self, messages: int) -> None:
        """Put the stopped program's group that many messages before the source's end."""
        kafka, source = self.dataset.kafka, self.dataset.source
        each = messages // self.dataset.shape.partitions
        ends = enumerate(kafka.end_offsets(source))
        offsets = [TopicPartition(source, number, max(0, end - each)) for number, end in ends]
        with closing(kafka.consumer({"group.id": self.group})) as member:
            member.commit(offsets=offsets, asynchronous=False)
