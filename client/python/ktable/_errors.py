"""One exception for each error code."""

from typing import ClassVar


class Error(Exception):
    """The answer is not known. That is never the same as "not found"."""

    code: ClassVar[str]


class NotReadyError(Error):
    """The table is loading, rebuilding or failed."""

    code = "not_ready"


class StaleError(Error):
    """The table has not been confirmed against its topic lately."""

    code = "stale"


class BadRowError(Error):
    """The key has a row, and it cannot be read."""

    code = "bad_row"


class NoTableError(Error):
    """No table has this name."""

    code = "no_table"


class BadRequestError(Error):
    """The request is wrong, and would be wrong again."""

    code = "bad_request"


class TooLargeError(Error):
    """The request is past one of the protocol's limits."""

    code = "too_large"


class DeniedError(Error):
    """The method needs the server's user or root."""

    code = "denied"


class InternalError(Error):
    """The server's disk or system failed."""

    code = "internal"


class UnreachableError(Error, ConnectionError):
    """The connection could not be made, or was lost."""

    code = "unreachable"


class TimedOutError(Error, TimeoutError):
    """No answer came in time."""

    code = "timeout"


class BadReplyError(Error):
    """What answered does not speak the protocol."""

    code = "bad_reply"


BY_CODE = {error.code: error for error in Error.__subclasses__()}
