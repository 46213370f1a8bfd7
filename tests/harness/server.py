"""The real ktabled, as a child process."""

import re
import socket
import subprocess
import textwrap
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import msgpack

from harness.daemon import Daemon
from harness.programs import BUILD, rdkafka_of, run
from harness.waiting import PATIENCE, wait_until


class RpcError(Exception):
    def __init__(self, code: str, message: str) -> None:
        super().__init__(f"{code}: {message}")
        self.code = code
        self.message = message


def section(name: str, settings: Mapping[str, object]) -> str:
    return f"[{name}]\n" + "".join(f"{key} = {value}\n" for key, value in settings.items()) + "\n"


class Server(Daemon):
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
        super().__init__(folder, env)
        self.config_file = folder / "ktabled.ini"
        self.state_dir = folder / "state"
        self.socket = folder / "sock"
        self.server_settings = {
            "state_dir": self.state_dir,
            "socket": self.socket,
            **(server or {}),
        }
        self.kafka_settings = {"bootstrap.servers": address, **(kafka or {})}
        self.wrapper = wrapper
        self._group_suffix = group_suffix
        self._build = build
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

    def command(self) -> list[str | Path]:
        return [*self.wrapper, self._build / "ktabled", "run", "-c", self.config_file]

    def start(self) -> Server:
        """Start the process and wait until its socket answers. Tables may still be loading."""
        self.spawn()
        wait_until(self._answers, "the socket")
        return self

    def restart(self) -> None:
        self.stop()
        self.start()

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

    def wait_reason(self, name: str, part: str) -> None:
        """Wait until the reason that this table or stream gives has these words."""

        def reason() -> str:
            status = self.call("status")
            return str((status["tables"] | status["streams"])[name]["reason"])

        wait_until(lambda: part in reason(), lambda: f"{part} in {reason()}")

    def wait_ready(self) -> Server:
        for name in self.call("status")["tables"]:
            self.wait_table(name, state="ready")
        return self

    # The commands, which take the keywords of `run`

    def ktable(self, *arguments: object, **how: Any) -> subprocess.CompletedProcess[Any]:
        return run(self._build / "ktable", "-s", self.server_settings["socket"], *arguments, **how)

    def ktabled(
        self, command: str, *arguments: object, **how: Any
    ) -> subprocess.CompletedProcess[Any]:
        how.setdefault("env", self.env)
        return run(self._build / "ktabled", command, "-c", self.config_file, *arguments, **how)

    def has_librdkafka_before(self, *version: int) -> bool:
        return tuple(map(int, re.findall(r"\d+", rdkafka_of(self._build)))) < version

    def _answers(self) -> bool:
        self.assert_running()
        try:
            return bool(self.call("status"))
        except FileNotFoundError, ConnectionRefusedError:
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
