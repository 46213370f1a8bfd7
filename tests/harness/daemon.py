"""Programs that run beside a test until it stops them."""

import os
import re
import signal
import subprocess
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from harness.programs import assert_no_sanitizer_report, environment
from harness.waiting import PATIENCE, wait_until


class Daemon(ABC):
    """A child process with a folder and a log of its own, across any number of starts."""

    clean_exit = 0

    def __init__(self, folder: Path, env: Mapping[str, str] | None = None) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder
        self.env = dict(env or {})
        self.process: subprocess.Popen[bytes] | None = None
        self._frozen = False
        self.log_file = folder / "log"
        self.log_file.touch()

    @abstractmethod
    def command(self) -> list[str | Path]: ...

    def spawn(self) -> None:
        """Start the process and wait for nothing."""
        assert self.process is None, "it is already running"
        with self.log_file.open("ab") as log:
            self.process = subprocess.Popen(
                self.command(),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=environment(self.env),
            )

    def stop(self, number: signal.Signals = signal.SIGTERM) -> None:
        """Ask for a clean exit, and insist on one."""
        self.send(number)
        if self._frozen:  # else SIGCONT could cancel the stop that LeakSanitizer awaits at the exit
            self.thaw()
        self._expect_exit(self.clean_exit)

    def kill(self) -> None:
        self.send(signal.SIGKILL)
        self._expect_exit(-signal.SIGKILL)

    def niceness(self) -> dict[str, int]:
        """Of its threads, by name."""
        found = {}
        for thread in Path(f"/proc/{self.pid}/task").iterdir():
            with suppress(OSError):  # it may have ended
                name = (thread / "comm").read_text().strip()
                found[name] = os.getpriority(os.PRIO_PROCESS, int(thread.name))
        return found

    def freeze(self) -> None:
        self._frozen = True
        self.send(signal.SIGSTOP)
        tasks = Path(f"/proc/{self.pid}/task")
        wait_until(
            lambda: all(") T " in (task / "stat").read_text() for task in tasks.iterdir()),
            "every thread to stop",
        )

    def thaw(self) -> None:
        self._frozen = False
        self.send(signal.SIGCONT)

    def send(self, number: signal.Signals) -> None:
        self._started.send_signal(number)

    def wait_exit(self) -> int:
        """The exit status, for a process that is expected to end."""
        process, self.process, self._frozen = self._started, None, False
        try:
            status = process.wait(PATIENCE)
        finally:
            process.kill()
        assert_no_sanitizer_report(self.log)
        return status

    def assert_running(self) -> None:
        if self._started.poll() is not None:
            self._expect_exit(None)

    def close(self) -> None:
        if self.process:
            self.stop()

    @property
    def pid(self) -> int:
        return self._started.pid

    @property
    def log(self) -> str:
        """Everything that it has written, over all starts."""
        return self.log_file.read_text(errors="replace")

    def wait_log(self, pattern: str) -> re.Match[str]:
        return wait_until(lambda: re.search(pattern, self.log), f"/{pattern}/ in the log")

    @property
    def _started(self) -> subprocess.Popen[bytes]:
        assert self.process, "it is not running"
        return self.process

    def _expect_exit(self, expected: int | None) -> None:
        __tracebackhide__ = True
        if (status := self.wait_exit()) != expected:
            raise AssertionError(f"{type(self).__name__} exited with {status}:\n{self.log[-4000:]}")


def write_properties(path: Path, settings: Mapping[str, object]) -> None:
    """The settings of a Java program."""
    path.write_text("".join(f"{name}={value}\n" for name, value in settings.items()))


@contextmanager
def away(program: Any, how: str) -> Iterator[None]:
    """Meanwhile the program is "stopped", "frozen" or, for comparison, "running"."""
    leave, come_back = {
        "stopped": (program.stop, program.start),
        "frozen": (program.freeze, program.thaw),
        "running": (lambda: None, lambda: None),
    }[how]
    leave()
    yield
    come_back()
