"""Schema Registries: the real Apicurio, and a stand-in that can be made to misbehave."""

import io
import json
import signal
import ssl
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import fastavro

from harness.daemon import Daemon
from harness.programs import DEPS


def frame(schema_id: int, contents: bytes) -> bytes:
    return b"\0" + schema_id.to_bytes(4, "big") + contents


def avro_record(name: str, /, **types: Any) -> dict[str, Any]:
    """The schema of a record with these fields."""
    fields = [{"name": field, "type": kind} for field, kind in types.items()]
    return {"type": "record", "name": name, "fields": fields}


def avro_bytes(schema: Any, value: Any) -> bytes:
    encoded = io.BytesIO()
    fastavro.schemaless_writer(encoded, schema, value)
    return encoded.getvalue()


class Apicurio(Daemon):
    """It needs `ops/setup services`, and forgets everything when it stops."""

    clean_exit = 128 + signal.SIGTERM

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.spawn()
        self.url = self.wait_log(r"Listening on: (http://[\d.:]+)")[1] + "/apis/ccompat/v6"

    def command(self) -> list[str | Path]:
        listen = ["-Dquarkus.http.host=127.0.0.1", "-Dquarkus.http.port=0"]
        jar = next((DEPS / "registry").glob("*-runner.jar"))
        return ["java", "-Xmx256m", "-XX:TieredStopAtLevel=1", *listen, "-jar", jar]


class StandInRegistry:
    """Serves schemas by id. While `trouble` is a status and a body, that is every answer.

    While `answering` is clear, requests hang. With `authorization`, that header is required.
    """

    def __init__(self, tls: ssl.SSLContext | None = None, authorization: str | None = None) -> None:
        self.schemas: list[Any] = []
        self.requests: list[str] = []
        self.trouble: tuple[int, bytes] | None = None
        self.answering = threading.Event()
        self.answering.set()
        self._authorization = authorization
        answer = self._answer

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self) -> None:
                status, body = answer(self.path, self.headers["Authorization"])
                self.send_response(status)
                self.send_header("Content-Length", str(len(body)))
                with suppress(ConnectionError):  # the client may have given up
                    self.end_headers()
                    self.wfile.write(body)

            def log_message(self, format: str, *args: Any) -> None:
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    def encode(self, schema: Any, value: Any) -> bytes:
        """The value as framed Avro. A new schema gets the next id, from 1."""
        if schema not in self.schemas:
            self.schemas.append(schema)
        return frame(self.schemas.index(schema) + 1, avro_bytes(schema, value))

    def close(self) -> None:
        self.answering.set()
        self._server.shutdown()
        self._server.server_close()

    def _answer(self, path: str, authorization: str | None) -> tuple[int, bytes]:
        self.requests.append(path)
        self.answering.wait()
        if self.trouble:
            return self.trouble
        if authorization != self._authorization:
            return 401, b'{"error_code":401}'
        schema_id = int(path.removeprefix("/schemas/ids/"))
        if not 1 <= schema_id <= len(self.schemas):
            return 404, b'{"error_code":40403,"message":"Schema not found"}'
        return 200, json.dumps({"schema": json.dumps(self.schemas[schema_id - 1])}).encode()
