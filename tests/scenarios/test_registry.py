"""What Confluent's serializers write, with Apicurio as the registry."""

import json
from contextlib import closing
from datetime import UTC, date, datetime
from decimal import Decimal
from uuid import UUID

import pytest
from confluent_kafka.schema_registry import Schema, SchemaReference, SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroSerializer
from confluent_kafka.schema_registry.json_schema import JSONSerializer
from confluent_kafka.schema_registry.protobuf import ProtobufSerializer
from confluent_kafka.serialization import SerializationContext
from google.protobuf.timestamp_pb2 import Timestamp

from harness import run
from harness.example import Example
from harness.kafka import unique
from harness.registry import Apicurio, avro_record, frame

pytestmark = pytest.mark.slow

MONEY = {"type": "bytes", "logicalType": "decimal", "precision": 30, "scale": 2}
MILLIS = {"type": "long", "logicalType": "timestamp-millis"}
NOON = datetime(2024, 5, 1, 12, tzinfo=UTC)


@pytest.fixture(scope="module")
def registry(tmp_path_factory):
    with closing(Apicurio(tmp_path_factory.mktemp("registry"))) as apicurio:
        yield apicurio


@pytest.fixture
def client(registry):
    return SchemaRegistryClient({"url": registry.url})


def serialize(serializer, value):
    return serializer(value, SerializationContext(unique("subject"), "value"))


def avro(client, schema, value, references=()):
    return serialize(AvroSerializer(client, Schema(json.dumps(schema), "AVRO", references)), value)


def causes(kafka, topic, count):
    letters = kafka.consume(topic, count)
    return [dict(letter.headers)["__streams.errors.message"].decode() for letter in letters]


def test_the_avro_example_across_schema_versions(kafka, new_server, registry, client):
    example = Example(kafka, "avro", registry.url)
    topics = example.topics
    keys = [avro_record("Key", id="int"), avro_record("Key", note="null", id="long")]
    row = avro_record("Suspension", allowance=MONEY)
    payments = [avro_record("Payment", account="long", amount=MONEY, made_at=MILLIS)]
    payments += [avro_record("Payment", made_at=MILLIS, account="string", amount="double")]

    def key(version, number):
        return avro(client, keys[version], {"id": number, "note": None})

    def payment(version, account, amount):
        fields = {"account": account, "amount": amount, "made_at": NOON}
        return "k", avro(client, payments[version], fields)

    allowance = avro(client, row, {"allowance": Decimal("10.00")})
    kafka.produce(
        topics["suspended"], [(key(0, 1), allowance), (key(0, 2), allowance), (key(1, 2), None)]
    )
    kafka.produce(
        topics["payments"],
        [
            payment(0, 1, Decimal("10.01")),
            payment(0, 1, Decimal("10.00")),
            payment(1, "1", 10.5),
            payment(1, "2", 10.5),
            ("k", frame(987654, b"")),
            ("k", serialize(ProtobufSerializer(Timestamp, client), Timestamp(seconds=1))),
        ],
    )
    server = new_server(example.config).start()

    server.wait_stream("payments", out=2, dropped=2, dead_lettered=2)
    assert [output.value for output in kafka.consume(topics["payments-clean"], 2)] == [
        b'{"account":1,"amount":10.00,"made_at":"2024-05-01T12:00:00.000Z"}',
        b'{"account":"2","amount":10.5,"made_at":"2024-05-01T12:00:00.000Z"}',
    ]
    unknown, protobuf = causes(kafka, topics["payments-dead"], 2)
    assert "which the registry does not have" in unknown
    assert "Protobuf, which is not supported" in protobuf
    assert server.get("suspended", "1") == {"allowance": 10}

    def printed(topic):
        kcat = ["/usr/bin/kcat", "-b", kafka.address, "-CJe", "-t", topics[topic]]
        return run(*kcat, stdin=b"").stdout

    (rows := server.folder / "rows").write_bytes(printed("suspended"))
    tried = server.ktabled("try", f"--table=suspended={rows}", stdin=printed("payments"))
    outputs = kafka.consume(topics["payments-clean"])
    assert tried.stdout.splitlines() == [b"k|" + output.value for output in outputs]


def test_every_type_and_a_reference(kafka, new_server, registry, client):
    suit = {"type": "enum", "name": "Suit", "namespace": "cards", "symbols": ["CLUB", "HEART"]}
    subject = unique("cards suit")
    client.register_schema(subject, Schema(json.dumps(suit), "AVRO"))
    fields = {  # the type, what is written, and what is read
        "nothing": ("null", None, None),
        "flag": ("boolean", True, True),
        "small": ("int", -(2**31), -(2**31)),
        "large": ("long", 2**63 - 1, 2**63 - 1),
        "rough": ("float", 0.1, 0.1),
        "fine": ("double", 1 / 3, 1 / 3),
        "blob": ("bytes", b"\xff\0", "/wA="),
        "text": ("string", 'é"\n😀', 'é"\n😀'),
        "suit": ("cards.Suit", "HEART", "HEART"),
        "code": ({"type": "fixed", "name": "Code", "size": 3}, b"abc", "YWJj"),
        "either": ({"type": "array", "items": ["null", "long", "string"]}, *[[None, 1, "a"]] * 2),
        "named": ({"type": "map", "values": avro_record("In", n="int")}, *[{"a": {"n": 1}}] * 2),
        "price": (MONEY, Decimal("-12.50"), -12.5),
        "id": ({"type": "string", "logicalType": "uuid"}, UUID(int=1), str(UUID(int=1))),
        "day": ({"type": "int", "logicalType": "date"}, date(1970, 1, 3), 2),
        "at": (MILLIS, NOON, 1714564800000),
        "exact": ({"type": "long", "logicalType": "timestamp-micros"}, NOON, 1714564800000000),
    }
    kinds, written, read = ({name: f[part] for name, f in fields.items()} for part in range(3))
    references = [SchemaReference("cards.Suit", subject, 1)]
    topic = kafka.topic(compact=True)
    value = avro(client, avro_record("All", **kinds), written, references)
    kafka.produce(topic, [(avro(client, {"type": "string"}, "k"), value)])
    server = new_server(f"""
        [registry]
        url = {registry.url}
        [table all]
        topic = {topic}
        key_format = avro
        value_format = avro
    """)
    assert server.start().wait_ready().get("all", "k") == read


def test_the_json_schema_example(kafka, new_server, registry, client):
    def framed(kind, value):
        draft = "http://json-schema.org/draft-07/schema#"
        schema = json.dumps({"$schema": draft, "title": unique("T"), "type": kind})
        return serialize(JSONSerializer(schema, client), value)

    example = Example(kafka, "json-schema", registry.url)
    kafka.produce(
        example.topics["muted"], [(framed("string", "db"), framed("object", {"up_to": 2}))]
    )
    alerts = [
        (framed("string", "db"), framed("object", {"level": 2})),
        ("db", {"level": 1}),
        ("db", framed("object", {"level": 3})),
        ("db", avro(client, {"type": "int"}, 25)),
    ]
    kafka.produce(example.topics["alerts"], alerts)
    new_server(example.config).start().wait_stream("alerts", out=1, dropped=2, dead_lettered=1)
    assert kafka.consume(example.topics["alerts-unmuted"], 1)[0].value == b'{"level":3}'
    assert "is Avro" in causes(kafka, example.topics["alerts-dead"], 1)[0]
