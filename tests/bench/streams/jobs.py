"""Each job: the settings for ktabled, the name of its twin, and the output that is due."""

from collections.abc import Iterable
from contextlib import ExitStack

from bench.data import Message, Shape, blacklist_rows

Rows = Iterable[tuple[bytes, bytes]]


class Blacklist:
    twin = "blacklist"  # in tests/peer
    screening = """
keep_if = amount > 0
join    = blacklist on kafka.key
drop_if = hash in split(blacklist.hashes, ',')
key     = sha1(kafka.key)
"""
    shaping = "select = id, hash, amount as total, kafka.timestamp as seen_at"
    formats = ""  # for the stream and each table

    def start_services(self, cleanup: ExitStack) -> str:
        """Start what ktabled needs beside Kafka, and give the sections that name it."""
        return ""

    def twin_properties(self) -> dict[str, str]:
        return {}

    def tables(self, shape: Shape) -> dict[str, Rows]:
        return {"blacklist": blacklist_rows(shape.rows, shape.list_length)}

    def input(self, message: Message) -> bytes:
        return message.value

    def output(self, message: Message) -> bytes:
        columns = (message.id, message.hash, message.amount, message.timestamp)
        return b'{"id":%d,"hash":"%b","total":%b,"seen_at":%d}' % columns


class SelectStar(Blacklist):
    twin = "select-star"
    shaping = "select = *, kafka.timestamp as seen_at"

    def output(self, message: Message) -> bytes:
        return b'%b,"seen_at":%d}' % (message.value[:-1], message.timestamp)


class TwoJoins(Blacklist):
    REGIONS = 10_000

    twin = "two-joins"
    shaping = """
join   = regions on blacklist.region
select = id, hash, amount as total, regions.name as region
"""

    def tables(self, shape: Shape) -> dict[str, Rows]:
        plain = enumerate(blacklist_rows(shape.rows, shape.list_length))
        return {
            "blacklist": (
                (key, b'%b,"region":"r%d"}' % (value[:-1], row % self.REGIONS))
                for row, (key, value) in plain
            ),
            "regions": ((b"r%d" % n, b'{"name":"Region %d"}' % n) for n in range(self.REGIONS)),
        }

    def output(self, message: Message) -> bytes:
        region = b"null" if message.row is None else b'"Region %d"' % (message.row % self.REGIONS)
        columns = (message.id, message.hash, message.amount, region)
        return b'{"id":%d,"hash":"%b","total":%b,"region":%b}' % columns
