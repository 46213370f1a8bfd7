"""All that the two clients share: the protocol, with no I/O."""

import contextlib
import itertools
import os
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import msgpack

from ktable._errors import (
    BY_CODE,
    BadReplyError,
    BadRowError,
    Error,
    InternalError,
    TimedOutError,
    TooLargeError,
    UnreachableError,
)

Key = str | bytes
SocketPath = str | os.PathLike[str]

DEFAULT_SOCKET = "/run/ktabled/ktabled.sock"
DEFAULT_TIMEOUT = 15.0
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


def options(fresh: bool, stale: bool, meta: bool, partial: bool = False) -> dict[str, Any] | None:
    if not (fresh or stale or meta or partial):
        return None
    given = {"fresh": fresh, "stale": stale, "meta": meta, "partial": partial}
    return {name: True for name, value in given.items() if value}


def batches(keys: Iterable[Key]) -> Iterator[list[Key]]:
    """At least one, so that no keys still get the table's error."""
    if isinstance(keys, str | bytes):
        raise TypeError("mget takes a list of keys, not one key")
    rest = iter(keys)
    yield list(itertools.islice(rest, MAX_KEYS))
    while batch := list(itertools.islice(rest, MAX_KEYS)):
        yield batch


class Scan:
    """`params` are those of the next page's request, or None after the last."""

    def __init__(self, table: str, prefix: Key, chosen: dict[str, Any] | None) -> None:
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


def socket_path(given: SocketPath | None) -> str:
    if given is None:
        return os.environ.get("KTABLE_SOCKET") or DEFAULT_SOCKET
    return os.fspath(given)


def cannot_connect(path: str, cause: OSError) -> UnreachableError:
    likely: dict[type[OSError], str] = {
        FileNotFoundError: "there is no such socket; is ktabled running, and is this its path?",
        ConnectionRefusedError: "nothing listens there; ktabled is not running",
        PermissionError: "permission denied; this user must be in the server's `socket_group`",
    }
    return UnreachableError(f"cannot connect to {path}: {likely.get(type(cause), cause)}")


def connection_lost(path: str) -> UnreachableError:
    return UnreachableError(f"the connection to {path} was lost; was ktabled stopped?")


def timed_out(path: str, seconds: float | None) -> TimedOutError:
    return TimedOutError(f"no answer from {path} within {seconds} s")


def bad_reply() -> BadReplyError:
    return BadReplyError("what listens at the socket does not answer as ktabled does")
