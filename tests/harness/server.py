"""The real ktabled, as a child process."""

import re
import signal
import socket
import subprocess
import textwrap
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import msgpack

from harness.programs import BUILD, assert_no_sanitizer_report, environment, run
from harness.waiting import PATIENCE, wait_until


class RpcError(Exception):
    def __init__(self, code: str, message: str) -> None:
        super().__init__(f"{code}: {message}")
        self.code = code
        self.message = message


def section(name: str, settings: Mapping[str, object]) -> str:
    return f"[{name}]\n" + "".join(f"{key} = {value}\n" for key, value in settings.items()) + "\n"


class Server:
    """One config file, state folder and socket, across any number of starts.

    `config` holds the tables and streams. The [server] and [kafka] sections are written here, with
    `server` and `kafka` added to them. A stream that names no group gets `self.group(name)`, so
    that tests can share a broker. `wrapper` is a command that execs the server, such as prlimit.
    """

    def __init__(
        self,
        folder: Path,
        address: str,
        config: str,
        *,
        server: Mapping[str, object] | None = None,
        kafka: Mapping[str, object] | None = None,
        env: Mapping[str, str] | None = None,
        wrapper: Sequence[str] = (),
        group_suffix: str = "",
        build: Path = BUILD,
    ) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder
        self.config_file = folder / "ktabled.ini"
        self.log_file = folder / "log"
        self.state_dir = folder / "state"
        self.socket = folder / "sock"
        self.server_settings = {
            "state_dir": self.state_dir,
            "socket": self.socket,
            **(server or {}),
        }
        self.kafka_settings = {"bootstrap.servers": address, **(kafka or {})}
        self.env = dict(env or {})
        self.wrapper = wrapper
        self.process: subprocess.Popen[bytes] | None = None
        self._group_suffix = group_suffix
        self._build = build
        self.log_file.touch()
        self.configure(config)

    def group(self, stream: str) -> str:
        return f"ktabled-{stream}{self._group_suffix}"

    def configure(self, config: str) -> None:
        """Write the config file anew, for the next start."""

        def with_group(stream: re.Match[str]) -> str:
            name, body = stream.groups()
            named = re.search(r"^group\s*=", body, re.MULTILINE)
            return stream[0] if named else f"[stream {name}]\ngroup = {self.group(name)}{body}"

        streams = re.compile(r"^\[stream (\S+)\](.*?)(?=^\[|\Z)", re.MULTILINE | re.DOTALL)
        self.config_file.write_text(
            section("server", self.server_settings)
            + section("kafka", self.kafka_settings)
            + streams.sub(with_group, textwrap.dedent(config))
        )

    # The process

    def spawn(self) -> None:
        """Start the process and wait for nothing."""
        assert self.process is None, "the server is already running"
        with self.log_file.open("ab") as log:
            self.process = subprocess.Popen(
                [*self.wrapper, self._build / "ktabled", "run", "-c", self.config_file],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=environment(self.env),
            )

    def start(self) -> "Server":
        """Start the process and wait until its socket answers. Tables may still be loading."""
        self.spawn()
        wait_until(self._answers, "the socket")
        return self

    def stop(self, number: signal.Signals = signal.SIGTERM) -> None:
        """Ask for a clean exit, and insist on one."""
        self.send(number)
        self.thaw()
        status = self.wait_exit()
        assert status == 0, f"ktabled exited with {status}:\n{self.log[-4000:]}"

    def kill(self) -> None:
        self.send(signal.SIGKILL)
        status = self.wait_exit()
        assert status == -signal.SIGKILL, f"ktabled had exited with {status}:\n{self.log[-4000:]}"

    def restart(self) -> None:
        self.stop()
        self.start()

    def freeze(self) -> None:
        self.send(signal.SIGSTOP)
        tasks = Path(f"/proc/{self.pid}/task")
        wait_until(
            lambda: all(") T " in (task / "stat").read_text() for task in tasks.iterdir()),
            "every thread to stop",
        )

    def thaw(self) -> None:
        self.send(signal.SIGCONT)

    def send(self, number: signal.Signals) -> None:
        assert self.process, "the server is not running"
        self.process.send_signal(number)

    def wait_exit(self) -> int:
        """The exit status, for a server that is expected to end."""
        assert self.process, "the server is not running"
        process, self.process = self.process, None
        try:
            status = process.wait(PATIENCE)
        finally:
            process.kill()
        assert_no_sanitizer_report(self.log)
        return status

    def close(self) -> None:
        if self.process:
            self.stop()

    @property
    def pid(self) -> int:
        assert self.process, "the server is not running"
        return self.process.pid

    @property
    def log(self) -> str:
        """Everything that it has written, over all starts."""
        return self.log_file.read_text(errors="replace")

    # The socket

    def connect(self) -> socket.socket:
        connection = socket.socket(socket.AF_UNIX)
        connection.settimeout(PATIENCE)
        try:
            connection.connect(str(self.server_settings["socket"]))
        except OSError:
            connection.close()
            raise
        return connection

    def call(self, method: str, *params: object) -> Any:
        """One request on a connection of its own. An error reply raises RpcError."""
        with self.connect() as connection, connection.makefile("rb", buffering=0) as replies:
            connection.sendall(msgpack.packb([0, 1, method, params]))
            kind, request, error, result = msgpack.Unpacker(replies, strict_map_key=False).unpack()
        assert (kind, request) == (1, 1)
        if error is not None:
            raise RpcError(*error)
        return result

    def get(self, table: str, key: str | bytes, **options: bool) -> Any:
        return self.call("get", table, key, *([options] if options else []))

    def table(self, name: str) -> dict[str, Any]:
        return dict(self.call("status")["tables"][name])

    def stream(self, name: str) -> dict[str, Any]:
        return dict(self.call("status")["streams"][name])

    def wait_table(self, name: str, timeout: float = PATIENCE, **wanted: object) -> dict[str, Any]:
        """Wait until the table's status has these fields, as in state="ready", and return it."""
        return self._wait_status("tables", name, wanted, timeout)

    def wait_stream(self, name: str, timeout: float = PATIENCE, **wanted: object) -> dict[str, Any]:
        """The same for a stream. Python keeps the word `in`, so that field is `in_`."""
        return self._wait_status("streams", name, wanted, timeout)

    def wait_ready(self) -> "Server":
        for name in self.call("status")["tables"]:
            self.wait_table(name, state="ready")
        return self

    def wait_log(self, pattern: str) -> re.Match[str]:
        return wait_until(lambda: re.search(pattern, self.log), f"/{pattern}/ in the log")

    # The commands, which take the keywords of `run`

    def ktable(self, *arguments: object, **how: Any) -> subprocess.CompletedProcess[Any]:
        return run(self._build / "ktable", "-s", self.server_settings["socket"], *arguments, **how)

    def ktabled(
        self, command: str, *arguments: object, **how: Any
    ) -> subprocess.CompletedProcess[Any]:
        how.setdefault("env", self.env)
        return run(self._build / "ktabled", command, "-c", self.config_file, *arguments, **how)

    def _answers(self) -> bool:
        if self.process and self.process.poll() is not None:
            raise AssertionError(f"ktabled exited with {self.wait_exit()}:\n{self.log[-4000:]}")
        try:
            return bool(self.call("status"))
        except (FileNotFoundError, ConnectionRefusedError):
            return False

    def _wait_status(
        self, kind: str, name: str, wanted: Mapping[str, object], timeout: float
    ) -> dict[str, Any]:
        __tracebackhide__ = True
        status: dict[str, Any] = {}

        def matches() -> bool:
            status.update(self.call("status")[kind][name])
            return all(status[field.rstrip("_")] == value for field, value in wanted.items())

        wait_until(matches, lambda: f"{name} to have {wanted}; it has {status}", timeout)
        return status
