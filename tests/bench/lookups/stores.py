"""ktabled and Redis, holding the same rows behind one interface."""

import json
import subprocess
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, Protocol

import redis

import ktable
from bench.data import blacklist_rows, table_topic
from bench.suite import Bench
from harness import BUILD, Server, wait_until
from harness.daemon import Daemon

PATIENCE = 600


class Store(Protocol):
    protocol: str  # as load.c names it
    socket: Path

    def prepare_reload(self) -> Callable[[], None]:
        """Returns a call that lasts while every row is written again."""

    def filter(self) -> Sequence[str | Path]:
        """Answers each line of its input with a line."""

    def python(self) -> tuple[Callable[[bytes], Any], Callable[[list[bytes]], list[Any]]]:
        """A get and an mget that give decoded rows."""


class Ktabled:
    protocol = "ktable"

    def __init__(self, bench: Bench, rows: int) -> None:
        self._rows, self._loads = rows, 0
        self._kafka = bench.kafka
        self._topic = table_topic(bench.kafka, "blacklist")
        self._file = bench.folder / "rows.txt"
        with self._file.open("wb") as file:
            file.writelines(b"%b|%b\n" % row for row in blacklist_rows(rows))
        # On a slow machine a reload of 10M rows outlasts the default.
        config = f"[table t]\ntopic = {self._topic}\nmax_staleness = 5m"
        settings = {"log_level": "debug"}
        self.server = Server(bench.folder / "ktabled", self._kafka.address, config, server=settings)
        bench.cleanup.enter_context(closing(self.server))
        self.socket = self.server.socket
        self._produce()
        self.server.start()
        self._await_rows()

    def prepare_reload(self) -> Callable[[], None]:
        """One transaction, so that the producer is gone by the time that the rows show."""
        self._produce("-X", "transactional.id=reload", "-X", "transaction.timeout.ms=600000")
        self._kafka.give_way()
        return self._await_rows

    def filter(self) -> Sequence[str | Path]:
        return [BUILD / "ktable", "-s", self.socket, "get", "t"]

    def python(self) -> tuple[Callable[[bytes], Any], Callable[[list[bytes]], list[Any]]]:
        client = ktable.Client(self.socket)
        return lambda key: client.get("t", key), lambda keys: client.mget("t", keys)

    def _produce(self, *options: str) -> None:
        kcat = ["kcat", "-q", "-P", "-b", self._kafka.address, "-t", self._topic, "-K|", *options]
        subprocess.run([*kcat, "-X", "linger.ms=50", "-l", self._file], check=True)
        self._loads += 1

    def _await_rows(self) -> None:
        read = self._rows * self._loads
        applied = {"state": "ready", "records_read": read, "lag": 0, "load_size": 0}
        self.server.wait_table("t", PATIENCE, **applied)
        # The new file's check shares the cores, and fills the filter that answers most misses.
        wait_until(
            lambda: "its file is sound" in self.server.log.rpartition("t: loading ")[2],
            "the file's check",
        )


class Redis(Daemon):
    """With no persistence, which is its fastest."""

    protocol = "redis"

    def __init__(self, bench: Bench, rows: int) -> None:
        super().__init__(bench.folder / "redis")
        self.socket = self.folder / "sock"
        self._file = self.folder / "rows.resp"
        set_ = b"*3\r\n$3\r\nSET\r\n$%d\r\n%b\r\n$%d\r\n%b\r\n"
        with self._file.open("wb") as file:
            file.writelines(set_ % (len(k), k, len(v), v) for k, v in blacklist_rows(rows))
        bench.cleanup.enter_context(closing(self))
        self.spawn()
        wait_until(self.socket.exists, "Redis's socket")
        self._load()

    def command(self) -> list[str | Path]:
        return ["redis-server", "--port", "0", "--unixsocket", self.socket, "--save", ""]

    def prepare_reload(self) -> Callable[[], None]:
        return self._load

    def filter(self) -> Sequence[str | Path]:
        """redis-cli makes a round trip for each line of its input, so xargs batches them."""
        return ["xargs", "redis-cli", "-s", self.socket, "mget"]

    def python(self) -> tuple[Callable[[bytes], Any], Callable[[list[bytes]], list[Any]]]:
        client: Any = redis.Redis(unix_socket_path=str(self.socket))
        return (
            lambda key: (row := client.get(key)) and json.loads(row),
            lambda keys: [row and json.loads(row) for row in client.mget(keys)],
        )

    def _load(self) -> None:
        with self._file.open("rb") as file:
            pipe: list[str | Path] = ["redis-cli", "-s", self.socket, "--pipe"]
            subprocess.run(pipe, stdin=file, stdout=subprocess.DEVNULL, check=True)
