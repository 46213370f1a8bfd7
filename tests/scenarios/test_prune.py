"""ktabled prune deletes the rows that recent loads did not rewrite, and never a new one."""

import random
import struct
from contextlib import closing

import pytest

from harness import Record, wait_until
from harness.kafka import Reader
from harness.listing import hours_ago, numbered_rows
from harness.registry import StandInRegistry, avro_record, frame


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


def test_it_warns_of_a_topic_that_lets_records_expire(kafka, new_listing):
    listing = new_listing()
    listing.load(numbered_rows(3))
    command = ["prune", "list", "--older-than", "36h"]
    assert "expire" not in listing.server.ktabled(*command).stderr
    kafka.change_setting(listing.topic, "cleanup.policy", "compact,delete")
    assert "lets records expire" in listing.server.ktabled(*command).stderr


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


@pytest.mark.parametrize("committed", [True, False])
def test_a_key_that_cannot_be_read_may_be_an_old_rows_new_one(new_listing, committed):
    listing = new_listing(partitions=1)
    listing.load({"ann": 0}, hours_ago(48))
    loader = listing.kafka.producer({"transactional.id": listing.topic})
    loader.begin_transaction()
    listing.kafka.produce(listing.topic, [(frame(1, b'"ann"'), 1)], loader)
    if committed:
        loader.commit_transaction()
    said = prune(listing, "--force", status=1)
    assert "offset 1 is: the key begins with the Schema Registry's" in said
    if not committed:
        loader.commit_transaction()
    assert all(record.value for record in listing.kafka.consume(listing.topic, at_least=2))


def test_mistakes_are_refused_by_name(new_listing):
    assert "is projected" in prune(new_listing("value = after"), status=1)
    server = new_listing().server
    refusal = server.ktabled("prune", "list", status=2).stderr
    assert "--older-than is missing. The age at which a row goes, such as 36h." in refusal
    assert "-c FILE --older-than DURATION [--dry-run]" in refusal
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


def prune_during_a_load(listing, keys, loader):
    """Rewrite keys at random for as long as prune runs, and return their new rows."""
    rng = random.Random(1)
    keys = rng.sample(keys, len(keys))
    listing.kafka.produce(listing.topic, [("first", None)], loader)
    rewritten = {}
    with listing.spawn("prune", "--older-than", "0s", "--force") as process:
        assert any(b"ready" in line for line in process.stderr)
        while process.poll() is None and keys:
            # Any partition will do, as for a loader that does not partition as Java does.
            records = [Record(keys.pop(), 1, rng.randrange(3)) for _ in range(5)]
            listing.kafka.produce(listing.topic, records, loader)
            rewritten |= {record.key: 1 for record in records}
        assert process.wait() == 0, process.stderr.read()
    return rewritten


@pytest.mark.rdkafka
@pytest.mark.parametrize(
    ("stamps", "in_transaction"),
    [
        ("CreateTime", False),
        pytest.param("CreateTime", True, marks=pytest.mark.slow),
        pytest.param("LogAppendTime", False, marks=pytest.mark.slow),
    ],
)
def test_a_load_at_the_same_time_loses_no_row_even_for_a_moment(
    new_listing, stamps, in_transaction
):
    listing = new_listing(config={"message.timestamp.type": stamps})
    keys = list(numbered_rows(60_000))
    listing.load(dict.fromkeys(keys, '"old"'))
    loader = listing.kafka.producer({"transactional.id": listing.topic} if in_transaction else {})
    if in_transaction:
        loader.begin_transaction()
    rewritten = prune_during_a_load(listing, keys, loader)
    if in_transaction:
        loader.commit_transaction()

    wait_until(lambda: listing.replay() == rewritten, "the new rows, and no others")
    committed = listing.records()
    new_rows = {(r.key, r.partition): r.offset for r in committed if r.value == b"1"}
    tombstones = [record for record in committed if record.value is None]
    assert all(r.offset < new_rows.get((r.key, r.partition), r.offset + 1) for r in tombstones)
    everything = {"isolation.level": "read_uncommitted", "enable.partition.eof": True}
    with closing(Reader(listing.kafka.consumer(everything), listing.topic, [0, 1, 2])) as reader:
        assert len(list(reader.to_the_end())) > len(committed), "the two never met"


def test_a_row_written_between_the_tombstones_of_its_two_spellings_stays(new_listing, cleanup):
    registry = cleanup.enter_context(closing(StandInRegistry()))
    listing = new_listing(f"[registry]\nurl = {registry.url}")
    keys = list(numbered_rows(40_000))
    listing.load({frame(1, f'"{key}"'.encode()): '"old"' for key in keys})
    listing.load(dict.fromkeys(keys, '"old"'))
    rewritten = prune_during_a_load(listing, keys, listing.kafka.producer())
    listing.server.start()
    listing.assert_serves(rewritten)
