"""The two programs, each able to say what keeps it from working."""

import re
import signal
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from harness import Peer, Server, wait_until
from harness.blacklist import BlacklistJob
from harness.kafka import unique


class Trouble(NamedTuple):
    stopped: bool  # otherwise it waits
    words: str


class Ktabled(Server):
    name = "ktabled"

    def __init__(self, folder: Path, job: BlacklistJob, min_rows: int | None) -> None:
        config = job.config(dead_letter=None)
        if min_rows is not None:
            config = config.replace("[stream", f"min_rows = {min_rows}\n[stream")
        super().__init__(folder, job.kafka.address, config, group_suffix=unique(""))

    def trouble(self) -> Trouble | None:
        stream = self.stream("messages")
        if stream["state"] in ("waiting", "failed") and stream["reason"]:
            return Trouble(stream["state"] == "failed", stream["reason"])
        return None


class KafkaStreams(Peer):
    """Failing to start or to stop is an outcome here, and no error. It has no `min_rows`."""

    name = "Kafka Streams"

    def __init__(self, folder: Path, job: BlacklistJob, min_rows: int | None) -> None:
        options = job.peer_options()
        del options["dead_letter"]
        super().__init__(folder, job.kafka.address, **options)
        self._earlier = 0

    def start(self) -> KafkaStreams:
        self._earlier = len(self.log)
        self.spawn()
        with suppress(TimeoutError):
            wait_until(lambda: "state: RUNNING" in self.log[self._earlier :] or self.trouble())
        return self

    def stop(self, number: signal.Signals = signal.SIGTERM) -> None:
        self.send(number)
        self.thaw()
        with suppress(subprocess.TimeoutExpired):  # it is then killed
            self.wait_exit()

    def trouble(self) -> Trouble | None:
        exited, log = self._started.poll() is not None, self.log[self._earlier :]
        if exited or re.search(r"^state: (PENDING_)?(ERROR|SHUTDOWN)", log, re.MULTILINE):
            thrown = re.search(r"\w+Exception(?=: )", log)
            return Trouble(True, thrown[0] if thrown else "no reason given")
        return None


Program = Ktabled | KafkaStreams
