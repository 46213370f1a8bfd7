"""The asyncio client."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from typing import Any, Unpack, cast

from ktable import _protocol as protocol
from ktable._endpoint import DEFAULT_TIMEOUT, Endpoint, SocketPath
from ktable._errors import Error, UnreachableError
from ktable._protocol import BatchOptions, Key, Options


class Connection(asyncio.Protocol):
    """Matches replies to requests, which may be answered in any order."""

    def __init__(self, server: Endpoint) -> None:
        self._server = server
        self._codec = protocol.Codec()
        self._waiting: dict[int, asyncio.Future[Any]] = {}
        self.failure: Error | None = None

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)

    def connection_lost(self, exc: Exception | None) -> None:
        self.fail(self._server.connection_lost())

    def data_received(self, data: bytes) -> None:
        try:
            for reply in self._codec.replies(data):
                if reply.id not in self._waiting:
                    raise reply.error or protocol.bad_reply()
                self._settle(reply)
                del self._waiting[reply.id]
        except Error as error:
            self.fail(error)

    def fail(self, error: Error) -> None:
        self.failure = self.failure or error
        self._transport.abort()
        for id_ in self._waiting:
            self._settle(protocol.Reply(id_, self.failure, None))

    async def call(self, method: str, params: tuple[Any, ...]) -> Any:
        if self.failure:
            raise self.failure
        self._transport.write(self._codec.request(method, params))
        id_, loop = self._codec.last_id, asyncio.get_running_loop()
        answer = self._waiting[id_] = loop.create_future()
        timeout = self._server.timeout
        timer = None if timeout is None else loop.call_later(timeout, self._expire, id_)
        try:
            return (await answer).unwrap()
        finally:
            if timer:
                timer.cancel()

    def _expire(self, id_: int) -> None:
        self._settle(protocol.Reply(id_, self._server.timed_out(), None))

    def _settle(self, reply: protocol.Reply) -> None:
        """A request that timed out or was cancelled is settled already."""
        answer = self._waiting.get(reply.id)
        if answer and not answer.done():
            answer.set_result(reply)


class AsyncClient:
    """Client's twin for one event loop. Its tasks share a connection, and hold up no other."""

    def __init__(
        self, path: SocketPath | None = None, *, timeout: float | None = DEFAULT_TIMEOUT
    ) -> None:
        self._server = Endpoint(path, timeout)
        self.path = self._server.path
        self._connecting = asyncio.Lock()
        self._connection: Connection | None = None

    async def get(self, table: str, key: Key, **options: Unpack[Options]) -> Any:
        """As Client.get."""
        return await self.call("get", table, key, protocol.flags(options, Options))

    async def mget(
        self, table: str, keys: Iterable[Key], **options: Unpack[BatchOptions]
    ) -> list[Any]:
        """As Client.mget."""
        rows: list[Any] = []
        for params in protocol.batches(table, keys, options):
            rows += await self.call("mget", *params)
        return rows

    async def scan(
        self, table: str, prefix: Key = "", **options: Unpack[BatchOptions]
    ) -> AsyncIterator[tuple[Key, Any]]:
        """As Client.scan."""
        scan = protocol.Scan(table, prefix, options)
        while scan.params:
            for row in scan.rows(await self.call("scan", *scan.params)):
                yield row

    async def status(self) -> dict[str, Any]:
        """As Client.status."""
        return dict(await self.call("status"))

    async def call(self, method: str, *params: Any) -> Any:
        """As Client.call."""
        if (used := self._connection) and not used.failure:
            try:
                return await used.call(method, params)
            except UnreachableError:
                if method not in protocol.SAFE_TO_REPEAT or self._connection is None:
                    raise
        return await (await self._connect()).call(method, params)

    async def close(self) -> None:
        """Requests that still wait get UnreachableError."""
        async with self._connecting:
            connection, self._connection = self._connection, None
        if connection:
            connection.fail(UnreachableError("the client was closed"))
            await asyncio.sleep(0)  # the transport closes its socket on the next turn

    async def __aenter__(self) -> AsyncClient:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    async def _connect(self) -> Connection:
        async with self._connecting:
            if not self._connection or self._connection.failure:
                try:
                    _, self._connection = await asyncio.get_running_loop().create_unix_connection(
                        lambda: Connection(self._server), self.path
                    )
                except OSError as cause:
                    raise self._server.cannot_connect(cause) from cause
            return self._connection
