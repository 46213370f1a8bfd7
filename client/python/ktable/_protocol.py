"""The protocol, with no I/O, for both clients."""

import contextlib
import itertools
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, TypedDict

import msgpack

from ktable._errors import (
    BY_CODE,
    BadReplyError,
    BadRowError,
    Error,
    InternalError,
    TooLargeError,
)

Key = str | bytes

MAX_KEYS = 10_000
MAX_REQUEST_BYTES = 16 << 20
MAX_REPLY_BYTES = 1 << 30
NO_ID = 0xFFFFFFFF
BAD_ROW_EXT = 1
SAFE_TO_REPEAT = frozenset({"get", "mget", "scan", "status", "explain"})


class Reply(NamedTuple):
    id: int
    error: Error | None
    result: Any

    def unwrap(self) -> Any:
        if self.error:
            raise self.error
        return self.result


def read_extension(code: int, data: bytes) -> BadRowError:
    if code != BAD_ROW_EXT:
        raise ValueError("unknown extension")
    return BadRowError(data.decode())


class Codec:
    """Requests to bytes, and bytes to replies."""

    def __init__(self) -> None:
        self.last_id = 0
        self._pack = msgpack.Packer().pack
        self.forget_input()

    def forget_input(self) -> None:
        self._unpacker = msgpack.Unpacker(
            ext_hook=read_extension, max_buffer_size=MAX_REPLY_BYTES, read_size=1 << 16
        )

    def request(self, method: str, params: tuple[Any, ...]) -> bytes:
        """Its id is then `last_id`."""
        self.last_id = (self.last_id + 1) % NO_ID
        request: bytes = self._pack((0, self.last_id, method, params))
        if len(request) > MAX_REQUEST_BYTES:
            raise TooLargeError(f"a request may take {MAX_REQUEST_BYTES >> 20} MiB at most")
        return request

    def replies(self, data: bytes) -> list[Reply]:
        """Those that these bytes complete."""
        try:
            self._unpacker.feed(data)
            return [read_reply(*message) for message in self._unpacker]
        except (ValueError, TypeError, msgpack.UnpackException) as cause:
            raise bad_reply() from cause


def read_reply(kind: int, id_: int, error: Any, result: Any) -> Reply:
    if kind != 1 or not isinstance(id_, int):
        raise ValueError("not a reply")
    if error is None:
        return Reply(id_, None, result)
    code, reason = error
    return Reply(id_, BY_CODE.get(code, InternalError)(reason), None)


class Options(TypedDict, total=False):
    """The keywords of every lookup."""

    fresh: bool
    """First wait until the table holds all that its topic holds now."""
    stale: bool
    """Accept a table that has not been confirmed lately."""
    meta: bool
    """A row becomes a dict of "value", "partition", "offset" and "timestamp"."""


class BatchOptions(Options, total=False):
    """The keywords of mget and scan."""

    partial: bool
    """The BadRowError of an unreadable row stands in place of its value, and is not raised."""


def flags(given: Options, known: type[Options]) -> dict[str, bool] | None:
    """The options as they are sent. A misspelt one is a bug, and not an Error to be caught."""
    if not given:
        return None
    if unknown := given.keys() - known.__annotations__:
        raise TypeError(f"unexpected keyword argument {unknown.pop()!r}")
    return {name: True for name, value in given.items() if value}


def batches(table: str, keys: Iterable[Key], options: BatchOptions) -> Iterator[tuple[Any, ...]]:
    """The params of each mget. There is one at least, so no keys still get the table's error."""
    if isinstance(keys, str | bytes):
        raise TypeError("mget takes a list of keys, not one key")
    rest, chosen = iter(keys), flags(options, BatchOptions)
    yield table, list(itertools.islice(rest, MAX_KEYS)), chosen
    while batch := list(itertools.islice(rest, MAX_KEYS)):
        yield table, batch, chosen


class Scan:
    """`params` are those of the next page's request, or None after the last."""

    def __init__(self, table: str, prefix: Key, options: BatchOptions) -> None:
        chosen = flags(options, BatchOptions)
        self._table, self._prefix, self._options = table, prefix, chosen or {}
        self.params: tuple[Any, ...] | None = (table, prefix, chosen)

    def rows(self, page: dict[str, Any]) -> list[tuple[Key, Any]]:
        later = {**self._options, "fresh": False, "after": page["next"]}
        self.params = None if page["next"] is None else (self._table, self._prefix, later)
        return [(self._key(key), row) for key, row in page["rows"]]

    def _key(self, key: bytes) -> Key:
        if isinstance(self._prefix, str):
            with contextlib.suppress(UnicodeDecodeError):
                return key.decode()
        return key


def bad_reply() -> BadReplyError:
    return BadReplyError("what listens at the socket does not answer as ktabled does")
