"""ktabled prune deletes the rows that recent loads did not rewrite, and never a new one."""

import random
import struct
from contextlib import closing

import pytest

from harness import Record
from harness.kafka import Reader
from harness.listing import hours_ago, numbered_rows
from harness.registry import StandInRegistry, avro_record


def prune(listing, *options, status=0):
    done = listing.server.ktabled("prune", "list", "--older-than", "36h", *options, status=status)
    return done.stderr if status else done.stdout


def test_rows_that_the_last_loads_left_out_are_deleted(new_listing):
    listing = new_listing()
    listing.load(numbered_rows(10), hours_ago(48))
    listing.produce(Record("k9", {}, partition, hours_ago(72)) for partition in range(3))
    listing.load(numbered_rows(8, night=1), hours_ago(24))
    listing.server.start()
    before = listing.records()

    assert prune(listing, "--dry-run").startswith("list: 2 deleted, 8 kept (dry run")
    assert listing.records() == before
    assert prune(listing) == "list: 2 deleted, 8 kept\n"
    listing.assert_serves(numbered_rows(8, night=1))
    assert [r.partition for r in listing.records() if r.key == b"k9" and not r.value] == [0, 1, 2]
    assert prune(listing) == "list: 0 deleted, 8 kept\n"


def test_when_the_loads_have_stopped_it_needs_force(new_listing):
    listing = new_listing()
    listing.load(numbered_rows(10), hours_ago(48))
    assert "would remove 10 of the 10 rows" in prune(listing, status=1)
    assert listing.replay() == numbered_rows(10)
    prune(listing, "--force")
    assert listing.replay() == {}


def test_a_tombstone_has_the_bytes_of_its_key(new_listing):
    listing = new_listing("key_format = int32\nvalue_format = text")
    listing.load({struct.pack(">i", 7): "old"}, hours_ago(48))
    listing.load({struct.pack(">i", number): "new" for number in range(5)})
    prune(listing)
    assert [r.key for r in listing.records() if r.value is None] == [struct.pack(">i", 7)]


def test_an_avro_key_is_one_key_whichever_schema_framed_it(new_listing, cleanup):
    registry = cleanup.enter_context(closing(StandInRegistry()))
    listing = new_listing(f"key_format = avro\n[registry]\nurl = {registry.url}", partitions=1)

    def key(version, number):
        return registry.encode(avro_record(f"Key{version}", id="long"), {"id": number})

    listing.load(dict.fromkeys([key(1, 1), key(2, 1), key(1, 2)], 0), hours_ago(48))
    listing.load({key(2, 2): 0})
    assert prune(listing, "--force") == "list: 1 deleted, 1 kept\n"
    assert {r.key for r in listing.records() if r.value is None} == {key(1, 1), key(2, 1)}
    assert not listing.server.state_dir.exists()


def test_mistakes_are_refused_by_name(new_listing):
    assert "is projected" in prune(new_listing("value = after"), status=1)
    server = new_listing().server
    assert "--older-than 36h" in server.ktabled("prune", "list", status=2).stderr
    assert "--older-than" in server.ktabled("prune", "list", "--older-than", "36", status=2).stderr
    for command in ("sync", "restore"):
        assert "did you mean list?" in server.ktabled(command, "lists", "-", status=2).stderr


@pytest.mark.rdkafka
def test_a_row_in_a_load_that_has_not_committed_yet_is_spared(new_listing):
    listing = new_listing(partitions=1)
    listing.load(numbered_rows(2), hours_ago(48))
    loader = listing.kafka.producer({"transactional.id": listing.topic})
    loader.begin_transaction()
    listing.kafka.produce(listing.topic, [("k1", {"hashes": "new"})], loader)
    with listing.spawn("prune", "--older-than", "36h", "--force") as process:
        assert any(b"cannot be read yet" in line for line in process.stderr)
        assert process.wait() == 0
    loader.commit_transaction()
    listing.kafka.consume(listing.topic, at_least=4)
    assert listing.replay() == {"k1": {"hashes": "new"}}


@pytest.mark.rdkafka
@pytest.mark.parametrize(
    "stamps", ["CreateTime", pytest.param("LogAppendTime", marks=pytest.mark.slow)]
)
def test_a_load_at_the_same_time_loses_no_row_even_for_a_moment(new_listing, stamps):
    listing = new_listing(config={"message.timestamp.type": stamps})
    keys = list(numbered_rows(60_000))
    listing.load(dict.fromkeys(keys, '"old"'))
    rng = random.Random(1)
    rng.shuffle(keys)
    loader = listing.kafka.producer()
    listing.kafka.produce(listing.topic, [("first", 0)], loader)
    rewritten = {}

    with listing.spawn("prune", "--older-than", "0s", "--force") as process:
        assert any(b"ready" in line for line in process.stderr)
        while process.poll() is None and keys:
            # Any partition will do, as for a loader that does not partition as Java does.
            records = [Record(keys.pop(), 1, rng.randrange(3)) for _ in range(5)]
            listing.kafka.produce(listing.topic, records, loader)
            rewritten |= {record.key: 1 for record in records}
        assert process.wait() == 0, process.stderr.read()

    assert listing.replay() == rewritten
    committed = listing.records()
    new_rows = {(r.key, r.partition): r.offset for r in committed if r.value == b"1"}
    tombstones = [record for record in committed if record.value is None]
    assert all(r.offset < new_rows.get((r.key, r.partition), r.offset + 1) for r in tombstones)
    everything = {"isolation.level": "read_uncommitted", "enable.partition.eof": True}
    with closing(Reader(listing.kafka.consumer(everything), listing.topic, [0, 1, 2])) as reader:
        assert len(list(reader.to_the_end())) > len(committed), "the two never met"
