"""What a table should hold, worked out from its topic without the server."""

import json
from typing import Any

from harness.kafka import Record
from harness.server import Server

# A topic whose old records and deletes are gone within seconds, given a broker with QUICK_CLEANER.
QUICK_COMPACTION = {
    "cleanup.policy": "compact",
    "segment.ms": 200,
    "min.cleanable.dirty.ratio": 0,
    "delete.retention.ms": 1000,
}
QUICK_CLEANER = {"log.cleaner.backoff.ms": 300}


def replay(records: list[Record]) -> dict[bytes, Any]:
    """Each key's row: its last record in each partition, and of those the newest."""
    last: dict[bytes, dict[int, Record]] = {}
    for record in records:
        if record.key is not None:
            last.setdefault(record.key, {})[record.partition] = record
    rows = {}
    for key, by_partition in last.items():
        winner = max(by_partition.values(), key=lambda record: (record.timestamp, record.partition))
        rows[key] = None if winner.value is None else json.loads(winner.value)
    return rows


def assert_table_holds(server: Server, table: str, expected: dict[bytes, Any]) -> None:
    """Exactly these rows, once the table is current. A key with None must have no row."""
    __tracebackhide__ = True
    server.wait_table(table, state="ready")
    server.get(table, "", fresh=True)
    keys = list(expected)
    for start in range(0, len(keys), 1000):
        asked = keys[start : start + 1000]
        found = server.call("mget", table, asked)
        assert dict(zip(asked, found, strict=True)) == {key: expected[key] for key in asked}
    assert server.table(table)["rows"] == sum(row is not None for row in expected.values())
