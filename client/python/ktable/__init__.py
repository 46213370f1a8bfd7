"""Lookups in the tables of a running ktabled.

with ktable.Client("/run/ktabled/ktabled.sock") as client:
    row = client.get("blacklist", "user42")  # None if there is none; Error if nobody knows
"""

from ktable._async_client import AsyncClient
from ktable._client import Client
from ktable._errors import (
    BadReplyError,
    BadRequestError,
    BadRowError,
    DeniedError,
    Error,
    InternalError,
    NoTableError,
    NotReadyError,
    StaleError,
    TimedOutError,
    TooLargeError,
    UnreachableError,
)

__all__ = [
    "AsyncClient",
    "BadReplyError",
    "BadRequestError",
    "BadRowError",
    "Client",
    "DeniedError",
    "Error",
    "InternalError",
    "NoTableError",
    "NotReadyError",
    "StaleError",
    "TimedOutError",
    "TooLargeError",
    "UnreachableError",
]
