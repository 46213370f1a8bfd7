"""The blacklist job on the same rows and messages, written as Avro."""

import json
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import cache

from fastavro import parse_schema

from bench.data import HEAD, Message, Shape, hashes_of, key_of
from bench.streams.jobs import Blacklist, Rows
from bench.streams.workload import KINDS, StreamWorkload
from bench.suite import Bench, Figure
from harness.registry import StandInRegistry, avro_bytes, avro_record, frame

HEAD_FIELDS = {"id": "long", "hash": "string", "amount": "double"}
TAIL_FIELDS = {
    "currency": "string",
    "session": ["null", "string"],
    "device": avro_record("Device", os="string", version="int"),
    "items": {
        "type": "array",
        "items": avro_record("Item", sku="string", count="int", gift="boolean"),
    },
    "note": "string",
}
ROW_ID, MESSAGE_ID = 1, 2
SCHEMAS = [avro_record("Row", hashes="string"), avro_record("Order", **HEAD_FIELDS, **TAIL_FIELDS)]
ROW_SCHEMA = parse_schema(SCHEMAS[0])
HEAD_SCHEMA = parse_schema(avro_record("Head", **HEAD_FIELDS))


@cache
def tail_bytes(tail: bytes) -> bytes:
    """A record is its fields one after another, so the few tails are each encoded once."""
    return avro_bytes(avro_record("Tail", **TAIL_FIELDS), json.loads(b"{" + tail[1:]))


class Avro(Blacklist):
    twin = "avro"
    formats = "value_format = avro"

    def start_services(self, cleanup: ExitStack) -> str:
        registry = cleanup.enter_context(closing(StandInRegistry()))
        registry.schemas = SCHEMAS
        return f"[registry]\nurl = {registry.url}"

    def twin_properties(self) -> dict[str, str]:
        return {f"peer.schema.{n}": json.dumps(schema) for n, schema in enumerate(SCHEMAS, 1)}

    def tables(self, shape: Shape) -> dict[str, Rows]:
        def value(row: int) -> bytes:
            hashes = hashes_of(row, shape.list_length).decode()
            return frame(ROW_ID, avro_bytes(ROW_SCHEMA, {"hashes": hashes}))

        return {"blacklist": ((key_of(row), value(row)) for row in range(shape.rows))}

    def input(self, message: Message) -> bytes:
        head = {"id": message.id, "hash": message.hash.decode(), "amount": float(message.amount)}
        tail = message.value.removeprefix(HEAD % (message.id, message.hash, message.amount))
        return frame(MESSAGE_ID, avro_bytes(HEAD_SCHEMA, head) + tail_bytes(tail))


class AvroWorkload(StreamWorkload):
    """Also sets ktabled's speed beside its own on JSON."""

    def run(self, bench: Bench) -> list[Figure]:
        def rate(figures: list[Figure]) -> Figure:
            return next(figure for figure in figures if figure.name == KINDS["rate"].name)

        figures = super().run(bench)
        alone = replace(bench, folder=bench.folder / "json", alone=True, profile=None)
        alone.kafka = bench.kafka
        on_json = rate(StreamWorkload(self.name, self.summary, self.shape).run(alone))
        rivals = {"ktabled on JSON": on_json.ours}
        name = f"{on_json.name}, against JSON"
        return [*figures, replace(rate(figures), name=name, rivals=rivals, target=1)]
