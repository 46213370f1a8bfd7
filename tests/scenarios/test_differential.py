"""ktabled against the same job in Kafka Streams, as docs/from-kafka-streams.md describes."""

import json
import random
from decimal import Decimal

import pytest

from harness import Record
from harness.blacklist import BlacklistJob

KEYS = ["", " ", "ann", "Ann", "ann ", "a,b", "ü", "u\u0308", "日本", "🙂", "\0", 'q"\\', "k" * 600]
KEYS += ["k" * 511, "k" * 512, "k" * 600 + "2", "007", "7", "null", "line\nbreak"]
ITEMS = [
    "",
    "a",
    "A",
    " a",
    "a ",
    "ab",
    "123",
    "-5",
    "1.5",
    "true",
    "null",
    "é",
    "🙂",
    '"',
    "\\",
    "\t",
]
HASHES = [json.dumps(item, ensure_ascii=escape) for item in ITEMS for escape in (True, False)]
HASHES += ['"a,ab"', '","', "123", "-5", "1.5", "true", "false"]
AMOUNTS = ["1", "0", "-1", "-0", "0.0", "-0.0", "0.1", "12.50", "1e2", "1E-7", "-1e-7", "null"]
AMOUNTS += ["2147483648", "9007199254740993", "9223372036854775808", "1" + "0" * 30]
IDS = ["1", "-9223372036854775808", "18446744073709551617", '"x\\u0000\\n/"', "null", "true"]
IDS += ['[1,[2,{"a":null}]]', '{"b":{},"a":[]}', '"\\ud83d\\ude42"']


def awkward_rows(rng, keys):
    for key in rng.choices(keys, k=2 * len(keys)):
        listed = {"hashes": ",".join(rng.choices(ITEMS, k=rng.randint(0, 12)))}
        yield Record(key, rng.choice([listed, listed, listed, {"x": [1], **listed}, None]))


def awkward_value(rng):
    fields = [
        ("hash", rng.choice(HASHES)),
        ("amount", rng.choice(AMOUNTS)),
        ("id", rng.choice(IDS)),
    ]
    if rng.random() < 0.1:
        fields.pop(rng.choice([1, 2]))
    extras = [
        ("h\\u0061sh", rng.choice(HASHES)),
        ("x", '{"hash":"a","amount":-1}'),
        ("Amount", "0"),
    ]
    fields += [extra for extra in extras if rng.random() < 0.2]
    rng.shuffle(fields)
    gap = rng.choice(["", "", " ", "\r\n\t"])
    text = "{" + ",".join(f'{gap}"{name}"{gap}:{gap}{value}' for name, value in fields) + gap + "}"
    return rng.choices([text + gap, None, "null", text[:-1]], [97, 1, 1, 1])[0]


@pytest.fixture
def both(kafka, new_server, new_peer):
    """Run both on the same rows and messages. Gives (outputs, dead letters) of ktabled and peer."""

    def run(rows, messages):
        job = BlacklistJob(kafka, partitions=5)
        kafka.produce(job.table, rows)
        kafka.produce(job.source, messages)
        sink, dead = kafka.topic("peer-clean", 5), kafka.topic("peer-dead")
        options = {**job.peer_options(), "sink": sink, "dead_letter": dead}
        peer = new_peer(**options, properties={"commit.interval.ms": 100}).start()
        server = new_server(job.config()).start()

        for group in (peer.group, server.group("messages")):
            kafka.wait_committed(group, job.source)
        return [
            (kafka.consume(outputs), kafka.consume(letters))
            for outputs, letters in ((job.sink, job.dead), (sink, dead))
        ]

    return run


def by_key(records):
    """Each key's outputs in their order. 1e2 and 100.0 are the same number."""
    grouped = {}
    for record in records:
        value = list(json.loads(record.value, parse_float=Decimal).items())
        grouped.setdefault(record.key, []).append((record.partition, record.timestamp, value))
    return grouped


def test_both_give_the_same_output(both):
    rng = random.Random(1)
    keys = KEYS + [f"{rng.choice(KEYS)}{number}" for number in range(200)]
    messages = [
        Record(
            rng.choice(rng.choice([KEYS, keys])),
            awkward_value(rng),
            timestamp=rng.randrange(1, 2**40),
        )
        for _ in range(10_000)
    ]
    (ours, our_letters), (theirs, their_letters) = both(list(awkward_rows(rng, keys)), messages)

    assert by_key(ours) == by_key(theirs)
    assert sorted(r[:2] for r in our_letters) == sorted(r[:2] for r in their_letters)
    assert 2000 < len(ours) < 6000
    assert len(our_letters) > 50


DEAD, NOTHING = "dead letter", "nothing"
HEADERS = [("trace", b"t")]


def output(hash_='"h"', total="1"):
    return f'{{"id":1,"hash":{hash_},"total":{total},"seen_at":1}}'


# The key, its row, the message, and what ktabled and the peer make of it.
DIFFERENCES = [
    (
        "digits",
        None,
        '{"id":1,"hash":"h","amount":1.10}',
        output(total="1.10"),
        output(total="1.1"),
    ),
    ("spelling", '{"hashes":"1.1"}', '{"id":1,"hash":1.10,"amount":1}', output("1.10"), NOTHING),
    ("null hash", '{"hashes":"a"}', '{"id":1,"hash":null,"amount":1}', DEAD, output("null")),
    ("trailing", None, '{"id":1,"hash":"h","amount":1} x', DEAD, output()),
    (b"\xff", None, '{"id":1,"hash":"h","amount":1}', output(), NOTHING),
]


def test_the_documented_differences_are_real(both):
    rows = [Record(key, row) for key, row, *_ in DIFFERENCES if row]
    rows.append(Record("\ufffd", '{"hashes":"h"}'))  # what Java makes of the key that is not UTF-8
    messages = [
        Record(key, value, timestamp=1, headers=HEADERS) for key, _, value, *_ in DIFFERENCES
    ]
    ours, theirs = both(rows, messages)

    assert (ours[0][0].headers, theirs[0][0].headers) == ([], HEADERS)
    for column, (outputs, letters) in enumerate([ours, theirs], 3):
        fates = [(case[0], case[column]) for case in DIFFERENCES]
        assert sorted(r.key.decode() for r in letters) == sorted(k for k, f in fates if f == DEAD)
        assert sorted(r.value.decode() for r in outputs) == sorted(
            fate for _, fate in fates if fate not in (DEAD, NOTHING)
        )
