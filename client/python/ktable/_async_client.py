"""The asyncio client."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from typing import Any, cast

from ktable import _protocol as protocol
from ktable._errors import Error, UnreachableError
from ktable._protocol import Key


class Connection(asyncio.Protocol):
    """Matches replies to requests, which may be answered in any order."""

    def __init__(self, path: str, timeout: float | None) -> None:
        self._path, self._timeout = path, timeout
        self._codec = protocol.Codec()
        self._waiting: dict[int, asyncio.Future[Any]] = {}
        self.failure: Error | None = None

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)

    def connection_lost(self, exc: Exception | None) -> None:
        self.fail(protocol.connection_lost(self._path))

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
        timer = None if self._timeout is None else loop.call_later(self._timeout, self._expire, id_)
        try:
            return (await answer).unwrap()
        finally:
            if timer:
                timer.cancel()

    def _expire(self, id_: int) -> None:
        self._settle(protocol.Reply(id_, protocol.timed_out(self._path, self._timeout), None))

    def _settle(self, reply: protocol.Reply) -> None:
        """A request that timed out or was cancelled is settled already."""
        answer = self._waiting.get(reply.id)
        if answer and not answer.done():
            answer.set_result(reply)


class AsyncClient:
    """Client's twin for one event loop. Its tasks share a connection, and wait for none other."""

    def __init__(
        self,
        path: protocol.SocketPath | None = None,
        *,
        timeout: float | None = protocol.DEFAULT_TIMEOUT,
    ) -> None:
        self.path = protocol.socket_path(path)
        self._timeout = timeout
        self._connecting = asyncio.Lock()
        self._connection: Connection | None = None

    async def get(
        self, table: str, key: Key, *, fresh: bool = False, stale: bool = False, meta: bool = False
    ) -> Any:
        """As Client.get."""
        return await self.call("get", table, key, protocol.options(fresh, stale, meta))

    async def mget(
        self,
        table: str,
        keys: Iterable[Key],
        *,
        fresh: bool = False,
        stale: bool = False,
        meta: bool = False,
        partial: bool = False,
    ) -> list[Any]:
        """As Client.mget."""
        options = protocol.options(fresh, stale, meta, partial)
        rows: list[Any] = []
        for batch in protocol.batches(keys):
            rows += await self.call("mget", table, batch, options)
        return rows

    async def scan(
        self,
        table: str,
        prefix: Key = "",
        *,
        fresh: bool = False,
        stale: bool = False,
        meta: bool = False,
        partial: bool = False,
    ) -> AsyncIterator[tuple[Key, Any]]:
        """As Client.scan."""
        scan = protocol.Scan(table, prefix, protocol.options(fresh, stale, meta, partial))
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
        connection, self._connection = self._connection, None
        if connection:
            connection.fail(UnreachableError("the client was closed"))
            await asyncio.sleep(0)  # the transport closes its socket on the next turn

    async def __aenter__(self) -> "AsyncClient":
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    async def _connect(self) -> Connection:
        async with self._connecting:
            if not self._connection or self._connection.failure:
                try:
                    _, self._connection = await asyncio.get_running_loop().create_unix_connection(
                        lambda: Connection(self.path, self._timeout), self.path
                    )
                except OSError as cause:
                    raise protocol.cannot_connect(self.path, cause) from cause
            return self._connection
