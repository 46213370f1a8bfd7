"""Loopback ports, and the HTTP that servers speak on them."""

import socket
from contextlib import closing
from http.client import HTTPConnection

from harness.programs import DEPS
from harness.waiting import PATIENCE

PROMETHEUS = DEPS / "prometheus/usr/bin/prometheus"
PROMTOOL = DEPS / "prometheus/usr/bin/promtool"


class Port:
    """A port that nobody else is given until it is closed, and that refuses connections.

    A server that sets SO_REUSEADDR may listen on it. With its `address` it can also stand for a
    cluster that is down.
    """

    def __init__(self) -> None:
        self._holder = socket.socket()
        self._holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self._holder.bind(("127.0.0.1", 0))
        self.number: int = self._holder.getsockname()[1]
        self.address = f"127.0.0.1:{self.number}"

    def connect(self) -> socket.socket:
        return socket.create_connection(("127.0.0.1", self.number), PATIENCE)

    def get(self, path: str, method: str = "GET") -> tuple[int, str]:
        """The status and the body."""
        with closing(HTTPConnection(self.address, timeout=PATIENCE)) as connection:
            connection.request(method, path)
            response = connection.getresponse()
            return response.status, response.read().decode()

    def metrics(self) -> dict[str, float]:
        """Each sample by its name and labels, as written."""
        lines = [line for line in self.get("/metrics")[1].splitlines() if line[0] != "#"]
        return {line.rpartition(" ")[0]: float(line.rpartition(" ")[2]) for line in lines}

    def close(self) -> None:
        self._holder.close()
