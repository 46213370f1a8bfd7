"""A blacklist whose every row changes each night, and a server that holds it."""

import time
from collections.abc import Iterator
from contextlib import closing

from bench.data import hashes_of, key_of
from bench.suite import Bench
from harness import Server

PATIENCE = 1800


def list_of(row: int, night: int) -> bytes:
    return hashes_of(row + (night << 32), 3)


def rows_of(count: int, night: int) -> Iterator[tuple[bytes, bytes]]:
    for row in range(count):
        yield key_of(row), b'{"hashes":"%b"}' % list_of(row, night)


def new_server(bench: Bench, name: str, topic: str, streams: str = "") -> Server:
    config = f"[table blacklist]\ntopic = {topic}\n{streams}"
    server = Server(bench.folder / name, bench.kafka.address, config)
    return bench.cleanup.enter_context(closing(server))


def start_until_ready(server: Server) -> None:
    """It looks more often than a test would, since the moment is being timed."""
    deadline = time.monotonic() + PATIENCE
    server.start()
    while (table := server.table("blacklist"))["state"] != "ready":
        if time.monotonic() > deadline:
            raise TimeoutError(f"the table is still {table}")
        time.sleep(0.005)


def check_rows(server: Server, count: int, night: int) -> None:
    """Raise unless a thousand rows, spread over the table, are that night's."""
    rows = range(0, count, max(1, count // 1000))
    served = server.call("mget", "blacklist", [key_of(row) for row in rows], {"fresh": True})
    if served != [{"hashes": list_of(row, night).decode()} for row in rows]:
        raise AssertionError(f"the table does not hold the rows of night {night}")
