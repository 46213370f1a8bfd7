"""A workload's input topics, and the output that is due for them."""

import hashlib
import itertools
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

from bench import data
from bench.streams.jobs import Blacklist
from harness import Kafka


class Dataset:
    def __init__(self, kafka: Kafka, shape: data.Shape, job: Blacklist) -> None:
        self.kafka = kafka
        self.shape = shape
        self.job = job
        self.tables: dict[str, str] = {}
        for name, rows in job.tables(shape).items():
            self.tables[name] = data.table_topic(kafka, name, shape.partitions)
            data.load(kafka, self.tables[name], rows, shape.compression)
        self.source = kafka.topic("messages", shape.partitions)
        # A 64-bit hash of each output's key, value and timestamp stands in for it.
        self._due: set[int] = set()
        data.load(kafka, self.source, self._inputs(), shape.compression)

    @property
    def outputs(self) -> int:
        return len(self._due)

    def check(self, sink: str) -> None:
        """Raise unless the sink holds each due output once, byte for byte, and nothing else."""
        missing = self._due.copy()
        with closing(self.kafka.reader(sink)) as reader:
            for output in reader.to_the_end():
                found = (output.key(), output.value(), output.timestamp()[1])
                try:
                    missing.remove(hash(found))
                except KeyError:
                    fault = "repeated" if hash(found) in self._due else "wrong"
                    raise AssertionError(f"{sink} has a {fault} output: {found!r:.500}") from None
        if missing:
            raise AssertionError(f"{sink} lacks {len(missing)} of {self.outputs} outputs")

    @contextmanager
    def rewriting_rows(self, per_second: int) -> Iterator[None]:
        """Meanwhile, write rows again with one more hash, which no message has."""
        done = threading.Event()
        with ThreadPoolExecutor() as pool:
            rewriting = pool.submit(self._rewrite_rows, per_second, done) if per_second else None
            try:
                yield
            finally:
                done.set()
        if rewriting:
            rewriting.result()

    def _rewrite_rows(self, per_second: int, done: threading.Event) -> None:
        topic = self.tables["blacklist"]
        before = sum(self.kafka.end_offsets(topic))
        producer = self.kafka.producer({"delivery.report.only.error": True})
        rows = iter(self.job.tables(self.shape)["blacklist"])
        began, sent = time.monotonic(), 0
        while not done.wait(0.01):
            due = int((time.monotonic() - began) * per_second)
            extra = b'"hashes":"%x,' % time.time_ns()
            for key, row in itertools.islice(rows, due - sent):
                producer.produce(topic, row.replace(b'"hashes":"', extra), key)
            sent = due
            producer.poll(0)
        producer.flush()
        if (written := sum(self.kafka.end_offsets(topic)) - before) != sent:
            raise RuntimeError(f"only {written} of {sent} rows were rewritten")

    def _inputs(self) -> Iterator[tuple[bytes, bytes, int]]:
        for message in data.messages(self.shape, range(self.shape.messages)):
            if message.passes:
                key = hashlib.sha1(message.key).hexdigest().encode()
                self._due.add(hash((key, self.job.output(message), message.timestamp)))
            yield message.key, self.job.input(message), message.timestamp
