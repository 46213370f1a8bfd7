"""PostgreSQL, and Debezium in Kafka Connect to read it. They need `ops/setup services`."""

import json
import os
import shutil
import signal
import tempfile
from pathlib import Path
from typing import Any

from harness.daemon import Daemon, write_properties
from harness.programs import DEPS, run
from harness.web import Port


class Postgres(Daemon):
    """It refuses to be root, so root runs it as the user `nobody`.

    That user may not reach the checkout or the test's folder, so the programs are copied to a
    folder of their own, with the data beside them.
    """

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self._home = Path(tempfile.mkdtemp(prefix="ktabled-postgres-"))
        shutil.copytree(DEPS / "postgresql/usr", self._home / "usr", symlinks=True)
        self._programs = max(self._home.glob("usr/lib/postgresql/*/bin"))
        self._as_owner = ["/usr/bin/env", f"--chdir={self._home}"]
        if os.geteuid() == 0:
            shutil.chown(self._home, "nobody")
            self._as_owner += ["setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"]
        self._reserved = Port()
        self.port = self._reserved.number
        initdb = [self._programs / "initdb", "-N", "-Upostgres", "-EUTF8", "--no-locale", "data"]
        run(self._as_owner[0], *self._as_owner[1:], *initdb)
        self.spawn()
        self.wait_log("ready to accept connections")

    def command(self) -> list[str | Path]:
        listen = ["-h", "127.0.0.1", "-p", str(self.port), "-k", ""]
        postgres = self._programs / "postgres"
        return [*self._as_owner, postgres, "-D", "data", *listen, "--wal_level=logical"]

    def execute(self, sql: str) -> str:
        address = ["-h127.0.0.1", f"-p{self.port}", "-Upostgres"]
        done = run(self._programs / "psql", *address, "-XAtq", "-vON_ERROR_STOP=1", stdin=sql)
        return str(done.stdout)

    def rows(self, query: str) -> list[Any]:
        lines = self.execute(f"select to_jsonb(r) from ({query}) r").splitlines()
        return [json.loads(line) for line in lines]

    def close(self) -> None:
        self.stop(signal.SIGINT)
        self._reserved.close()
        shutil.rmtree(self._home)


class Debezium(Daemon):
    """Writes each table to the topic PREFIX.public.TABLE, with Connect's JSON converter."""

    clean_exit = 128 + signal.SIGTERM

    def __init__(self, folder: Path, address: str, database: Postgres, prefix: str) -> None:
        super().__init__(folder)
        converter = "org.apache.kafka.connect.json.JsonConverter"
        write_properties(
            folder / "worker.properties",
            {
                "bootstrap.servers": address,
                "listeners": "http://127.0.0.1:0",
                "key.converter": converter,
                "value.converter": converter,
                "offset.storage.file.filename": folder / "offsets",
                "plugin.discovery": "service_load",
            },
        )
        write_properties(
            folder / "connector.properties",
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
