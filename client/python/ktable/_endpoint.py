"""Where the server is, how long to wait for it, and what to say when it cannot be reached."""

import os

from ktable._errors import TimedOutError, UnreachableError

SocketPath = str | os.PathLike[str]

DEFAULT_SOCKET = "/run/ktabled/ktabled.sock"
DEFAULT_TIMEOUT = 15.0

LIKELY_CAUSES: dict[type[OSError], str] = {
    FileNotFoundError: "there is no such socket; is ktabled running, and is this its path?",
    ConnectionRefusedError: "nothing listens there; ktabled is not running",
    PermissionError: "permission denied; this user must be in the server's `socket_group`",
}


class Endpoint:
    def __init__(self, path: SocketPath | None, timeout: float | None) -> None:
        if timeout is not None and timeout <= 0:
            raise ValueError("timeout must be above 0 seconds, or None to wait for ever")
        if path is None:
            path = os.environ.get("KTABLE_SOCKET") or DEFAULT_SOCKET
        self.path, self.timeout = os.fspath(path), timeout

    def cannot_connect(self, cause: OSError) -> UnreachableError:
        likely = LIKELY_CAUSES.get(type(cause), cause)
        return UnreachableError(f"cannot connect to {self.path}: {likely}")

    def connection_lost(self) -> UnreachableError:
        return UnreachableError(f"the connection to {self.path} was lost; was ktabled stopped?")

    def timed_out(self) -> TimedOutError:
        return TimedOutError(f"no answer from {self.path} within {self.timeout} s")
