"""The socket's protocol by hand, for tests that must control every byte."""

import socket
from contextlib import suppress
from typing import Any

import msgpack

from harness.server import Server


def request(id_: int, method: str, *params: object) -> bytes:
    return bytes(msgpack.packb([0, id_, method, params]))


class Wire:
    """A connection that stays open. Use it as a context manager."""

    def __init__(self, server: Server) -> None:
        self.socket = server.connect()
        self._replies = msgpack.Unpacker(max_buffer_size=0)

    def send(self, data: bytes) -> None:
        """The server may hang up before it has all."""
        with suppress(ConnectionError):
            self.socket.sendall(data)

    def reply(self) -> tuple[int, str | None, Any] | None:
        """The id, the error's code and the result; None once the server has hung up."""
        with suppress(ConnectionResetError):
            while (message := next(self._replies, None)) is None:
                if not (data := self.socket.recv(1 << 20)):
                    return None
                self._replies.feed(data)
            _, id_, error, result = message
            return id_, error and error[0], result
        return None

    def finish_sending(self) -> None:
        self.socket.shutdown(socket.SHUT_WR)

    def __enter__(self) -> Wire:
        return self

    def __exit__(self, *exception: object) -> None:
        self.socket.close()
