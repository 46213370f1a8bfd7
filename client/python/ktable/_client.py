"""The blocking client."""

import os
import socket
import threading
import weakref
from collections.abc import Iterable, Iterator
from typing import Any, Unpack

from ktable import _protocol as protocol
from ktable._endpoint import DEFAULT_TIMEOUT, Endpoint, SocketPath
from ktable._protocol import BatchOptions, Key, Options


class Client:
    """Connects when first needed, and again after a server restart or a fork.

    With no path it uses $KTABLE_SOCKET, or else the default socket. `timeout` is how many seconds
    the server may stay silent; None waits for ever. Threads may share a client, and take turns.
    """

    def __init__(
        self, path: SocketPath | None = None, *, timeout: float | None = DEFAULT_TIMEOUT
    ) -> None:
        self._server = Endpoint(path, timeout)
        self.path = self._server.path
        self._lock = threading.Lock()
        self._codec = protocol.Codec()
        self._socket: socket.socket | None = None
        _clients.add(self)

    def get(self, table: str, key: Key, **options: Unpack[Options]) -> Any:
        """The key's value, or None if it has no row. The options are fresh, stale and meta."""
        return self.call("get", table, key, protocol.flags(options, Options))

    def mget(self, table: str, keys: Iterable[Key], **options: Unpack[BatchOptions]) -> list[Any]:
        """As get, for each key. Each 10,000 are answered from one view of the table.

        An unreadable row raises BadRowError; with `partial`, that stands in place of its value.
        """
        rows: list[Any] = []
        for params in protocol.batches(table, keys, options):
            rows += self.call("mget", *params)
        return rows

    def scan(
        self, table: str, prefix: Key = "", **options: Unpack[BatchOptions]
    ) -> Iterator[tuple[Key, Any]]:
        """Each (key, value) whose key starts with the prefix, read page by page.

        Keys are bytes if the prefix is, or if they are not UTF-8. The options are those of mget.
        """
        scan = protocol.Scan(table, prefix, options)
        while scan.params:
            yield from scan.rows(self.call("scan", *scan.params))

    def status(self) -> dict[str, Any]:
        """The state and figures of everything, under "tables", "streams" and "server"."""
        return dict(self.call("status"))

    def call(self, method: str, *params: Any) -> Any:
        """Any method of the protocol. One that changes things is never sent twice."""
        with self._lock:
            request = self._codec.request(method, params)
            try:
                reply = self._exchange(request, method in protocol.SAFE_TO_REPEAT)
            except BaseException as failure:
                self._reset()  # so that a late reply answers nothing else
                if isinstance(failure, TimeoutError):
                    raise self._server.timed_out() from None
                raise
            if reply.id != self._codec.last_id:
                self._reset()
                raise reply.error or protocol.bad_reply()
        return reply.unwrap()

    def close(self) -> None:
        with self._lock:
            self._reset()

    def __enter__(self) -> Client:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _reset(self) -> None:
        if self._socket:
            self._socket.close()
        self._socket = None
        self._codec.forget_input()

    def _exchange(self, request: bytes, safe_to_repeat: bool) -> protocol.Reply:
        if self._socket and send(self._socket, request):
            if reply := self._receive(self._socket):
                return reply
            if not safe_to_repeat:
                raise self._server.connection_lost()
        connection = self._connect()
        send(connection, request)  # a server that hung up at once may have said why
        if reply := self._receive(connection):
            return reply
        raise self._server.connection_lost()

    def _connect(self) -> socket.socket:
        self._reset()
        try:
            self._socket = socket.socket(socket.AF_UNIX)
            self._socket.settimeout(self._server.timeout)
            self._socket.connect(self.path)
        except OSError as cause:
            raise self._server.cannot_connect(cause) from cause
        return self._socket

    def _receive(self, connection: socket.socket) -> protocol.Reply | None:
        try:
            while data := connection.recv(1 << 16):
                if replies := self._codec.replies(data):
                    return replies[0]
        except ConnectionError:
            pass
        return None


def send(connection: socket.socket, request: bytes) -> bool:
    try:
        connection.sendall(request, socket.MSG_NOSIGNAL)
    except ConnectionError:
        return False
    return True


def _disown_connections() -> None:
    """In a forked child, which would otherwise read its parent's answers."""
    for client in _clients:
        client._lock = threading.Lock()
        client._reset()


_clients: weakref.WeakSet[Client] = weakref.WeakSet()
os.register_at_fork(after_in_child=_disown_connections)
