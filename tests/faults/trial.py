"""One program on topics of its own, judged by what reaches its sink."""

import re
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from faults.programs import Program
from harness import Cluster, wait_until
from harness.blacklist import BlacklistJob, message, row
from harness.kafka import to_record

# Between a fault and the first probe, so that a mere race is not held against the program.
SETTLE_SECONDS = 5
CONVINCING = 5  # right probes in a row
AFTER_RESTART_SECONDS = 10
# The key that ends each probe. The source has one partition, so all before it is decided by then.
MARKER = "never listed"
RIGHT = "right"


class Trial:
    def __init__(self, kafka: Cluster, kind: type[Program], folder: Path, patience: int) -> None:
        self.kafka = kafka
        self.job = BlacklistJob(kafka, partitions=1)
        self.table = self.job.table
        self._kind, self._folder, self._patience = kind, folder, patience
        self._program: Program | None = None
        self._sent = 0

    # What a fault is made of

    def recreate_table(
        self, partitions: int = 1, config: Mapping[str, object] | None = None
    ) -> None:
        self.kafka.delete_topic(self.table)
        self.kafka.create_topic(self.table, partitions, config or {"cleanup.policy": "compact"})

    def block(self, keys: Iterable[str], **how: Any) -> None:
        self.kafka.produce(self.table, (row(key, "h") for key in keys), **how)

    def unblock(self, keys: Iterable[str], **how: Any) -> None:
        self.kafka.produce(self.table, [(key, None) for key in keys], **how)

    def send(self, keys: Sequence[str], **how: Any) -> range:
        """Write a message for each key, and return their ids."""
        ids = range(self._sent, self._sent + len(keys))
        self._sent = ids.stop
        self.kafka.produce(self.job.source, map(message, keys, ids, strict=True), **how)
        return ids

    def start(self, min_rows: int | None = None) -> None:
        self._program = self._kind(self._folder, self.job, min_rows)
        self.program.start()

    def start_blocking(self, keys: Sequence[str]) -> None:
        """Start on a table of these keys, and insist that all is well before the fault."""
        self.block(keys)
        self.start()
        if (outcome := self.share_leaked(self.send(keys))) != f"{RIGHT}: 0 of {len(keys):,} leaked":
            raise AssertionError(f"{self.program.name}, before any fault: {outcome}")

    def close(self) -> None:
        if self._program:
            self._program.close()

    @property
    def program(self) -> Program:
        assert self._program, "it has not been started"
        return self._program

    # Verdicts

    def share_leaked(self, ids: Sequence[int]) -> str:
        """Of these messages, none of which should pass."""
        [marker] = self.send([MARKER])
        wait_until(lambda: marker in self.job.passed(), f"output from {self.program.name}")
        leaked = len(set(ids) & set(self.job.passed()))
        verdict = f"**leaked {leaked / len(ids):.1%}**" if leaked else RIGHT
        return f"{verdict}: {leaked:,} of {len(ids):,}" + ("" if leaked else " leaked")

    def judge(self, blocked: Sequence[str], free: Sequence[str] = ()) -> str:
        """What it does with messages for these keys, and if need be what a restart changes."""
        time.sleep(SETTLE_SECONDS)
        outcome = self._watch(blocked, free, self._patience)
        if outcome.endswith(RIGHT):
            return outcome
        self.program.stop()
        self.program.start()
        again = self._watch(blocked, free, AFTER_RESTART_SECONDS)
        return f"{outcome}; after a restart, {'the same' if again == outcome else again}"

    def _watch(self, blocked: Sequence[str], free: Sequence[str], seconds: int) -> str:
        """Probe once a second, until it is convincingly right, stops or runs out of time."""
        probes: list[range] = []
        passed: set[int] = set()
        with closing(self.kafka.reader(self.job.sink)) as sink:
            for _ in range(seconds):
                probes.append(self.send([*blocked, *free, MARKER]))
                time.sleep(1)
                trouble = self.program.trouble()
                passed.update(to_record(output).json["id"] for output in sink.to_the_end())
                decided = [probe for probe in probes if probe[-1] <= max(passed, default=-1)]
                errors = [mistakes(probe, len(blocked), passed) for probe in decided]
                if (trouble and trouble.stopped) or errors[-CONVINCING:] == [set()] * CONVINCING:
                    break

        wrong = " and ".join(f"**{word}**" for word in sorted(set().union(*errors), reverse=True))
        if trouble:
            words = re.sub(r"-[0-9a-f]{8}\b|`", "", trouble.words)  # topics' suffixes, and markup
            ending = f"{'**stopped**' if trouble.stopped else 'waits and says why'}: `{words}`"
        elif len(probes) - len(decided) >= CONVINCING:
            ending = "**wrote nothing**"
        elif errors[-1]:
            return wrong
        else:
            ending = RIGHT
        return f"{wrong}, then {ending}" if wrong else ending


def mistakes(probe: range, blocked: int, passed: set[int]) -> set[str]:
    """The first `blocked` messages of a probe should be dropped, and the others should pass."""
    found = {
        "leaked": passed.intersection(probe[:blocked]),
        "dropped wrongly": set(probe[blocked:]) - passed,
    }
    return {word for word, ids in found.items() if ids}
