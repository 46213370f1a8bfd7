"""PostgreSQL, and Debezium in Kafka Connect to read it. They need `ops/setup services`."""

import json
import os
import shutil
import signal
import socket
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from harness.daemon import Daemon
from harness.programs import DEPS, run


class Postgres(Daemon):
    """It refuses to be root, so root runs it as nobody, in a folder that nobody can reach."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self._programs = max(Path("/usr/lib/postgresql").glob("*/bin/initdb")).parent
        self._data = Path(tempfile.mkdtemp(prefix="ktabled-postgres-"))
        self._as_owner = ["/usr/bin/env", f"--chdir={self._data}"]
        if os.geteuid() == 0:
            shutil.chown(self._data, "nobody")
            self._as_owner += ["setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"]
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        initdb = [self._programs / "initdb", "-N", "-Upostgres", "-EUTF8", "--no-locale"]
        run(self._as_owner[0], *self._as_owner[1:], *initdb, self._data)
        self.spawn()
        self.wait_log("ready to accept connections")

    def command(self) -> list[str | Path]:
        listen = ["-h", "127.0.0.1", "-p", str(self.port), "-k", ""]
        postgres = self._programs / "postgres"
        return [*self._as_owner, postgres, "-D", self._data, *listen, "--wal_level=logical"]

    def execute(self, sql: str) -> str:
        address = ["-h127.0.0.1", f"-p{self.port}", "-Upostgres"]
        done = run(self._programs / "psql", *address, "-XAtq", "-vON_ERROR_STOP=1", stdin=sql)
        return str(done.stdout)

    def rows(self, query: str) -> list[Any]:
        lines = self.execute(f"select to_jsonb(r) from ({query}) r").splitlines()
        return [json.loads(line) for line in lines]

    def close(self) -> None:
        self.stop(signal.SIGINT)
        shutil.rmtree(self._data)


class Debezium(Daemon):
    """Writes each table to the topic PREFIX.public.TABLE, with Connect's JSON converter."""

    clean_exit = 128 + signal.SIGTERM

    def __init__(self, folder: Path, address: str, database: Postgres, prefix: str) -> None:
        super().__init__(folder)
        converter = "org.apache.kafka.connect.json.JsonConverter"
        self._write(
            "worker",
            {
                "bootstrap.servers": address,
                "listeners": "http://127.0.0.1:0",
                "key.converter": converter,
                "value.converter": converter,
                "offset.storage.file.filename": folder / "offsets",
                "plugin.discovery": "service_load",
            },
        )
        self._write(
            "connector",
            {
                "name": prefix,
                "connector.class": "io.debezium.connector.postgresql.PostgresConnector",
                "database.hostname": "127.0.0.1",
                "database.port": database.port,
                "database.user": "postgres",
                "database.dbname": "postgres",
                "plugin.name": "pgoutput",
                "topic.prefix": prefix,
                "skipped.operations": "none",
            },
        )
        self.spawn()

    def command(self) -> list[str | Path]:
        return [
            *("java", "-Xmx384m", "-XX:TieredStopAtLevel=1", "-cp", f"{DEPS}/debezium/*"),
            "org.apache.kafka.connect.cli.ConnectStandalone",
            *(self.folder / f"{name}.properties" for name in ("worker", "connector")),
        ]

    def _write(self, name: str, settings: Mapping[str, object]) -> None:
        lines = [f"{key}={value}\n" for key, value in settings.items()]
        (self.folder / f"{name}.properties").write_text("".join(lines))
