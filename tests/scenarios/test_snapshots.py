"""ktable snapshot, ktabled restore and ktabled verify."""

import hashlib
import random
import re
import shlex
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

import msgpack
import pytest

from harness import BUILD, ROOT, Record, RpcError, run, wait_until
from harness.listing import hours_ago, numbered_rows

ROWS = numbered_rows(50)


def bulky_rows(count):
    """They hardly compress, so a thousand make a snapshot of several pieces."""
    rng = random.Random(count)
    return {f"k{number}": {"hashes": rng.randbytes(1000).hex()} for number in range(count)}


def stored_bytes(server):
    return {str(path): path.read_bytes() for path in server.state_dir.rglob("0*/data.mdb")}


def spools(server):
    links = []
    for descriptor in Path(f"/proc/{server.pid}/fd").iterdir():
        with suppress(FileNotFoundError):
            links.append(descriptor.readlink().name)
    return sum(link.startswith("unnamed-") for link in links)


@pytest.fixture
def serving(new_listing):
    def start(rows=ROWS, **options):
        listing = new_listing(**options)
        listing.load(rows)
        listing.server.start().wait_ready()
        return listing

    return start


@pytest.mark.rdkafka
@pytest.mark.threads
def test_a_new_machine_is_seeded_and_reads_only_what_came_since(serving, new_listing):
    rows = bulky_rows(1000)
    source = serving(rows)
    source.produce(
        [
            Record("split", 1, 0, hours_ago(2)),
            Record("split", None, 1, hours_ago(1)),
            Record("bad", "{"),
        ]
    )
    snapshot = source.server.folder / "backup"
    run(ROOT / "ops/snapshot", "-s", source.server.socket, "list", snapshot)
    content = snapshot.read_bytes()
    assert snapshot.stat().st_mode & 0o777 == 0o600
    assert hashlib.sha256(content[:-32]).digest() == content[-32:]

    source.load({"k1": None, "new": 2})
    seeded = new_listing(topic=source.topic)
    run(ROOT / "ops/restore", "-c", seeded.server.config_file, "list", snapshot)
    seeded.server.start().wait_table("list", state="ready", records_read=2, split_keys=1)
    with pytest.raises(RpcError, match="bad_row"):
        seeded.server.get("list", "bad")
    source.load({"bad": None})
    del rows["k1"]
    seeded.assert_serves(rows | {"new": 2})


def test_a_pipe_will_do_at_either_end(serving, new_listing):
    source = serving()
    content = source.server.ktable("snapshot", "list", "-", stdin=b"").stdout
    seeded = new_listing(topic=source.topic)
    assert (
        b"restored 50 rows" in seeded.server.ktabled("restore", "list", "-", stdin=content).stdout
    )

    report = run("ktabled", "verify", "-", stdin=content).stdout.decode()
    manifest = dict(re.findall(r"^  (.+?)  +(.*)$", report, re.MULTILINE))
    ends = enumerate(source.kafka.end_offsets(source.topic))
    assert manifest["offsets"] == " ".join(f"{partition}:{end}" for partition, end in ends)
    assert (manifest["topic"], manifest["rows"]) == (source.topic, "50")


def test_a_terminal_shows_progress_and_never_the_snapshot(serving):
    server = serving(bulky_rows(3000)).server
    path = server.folder / "backup"

    def on_terminal(*command):
        done = run(
            "/usr/bin/script", "-qec", shlex.join(map(str, command)), "/dev/null", status=None
        )
        return done.stdout

    snapshot = (ROOT / "ops/snapshot", "-s", server.socket, "list")
    assert re.search(r"snapshot: [1-9]\d?%.*list: 3000 rows", on_terminal(*snapshot, path))
    assert "not for a terminal" in on_terminal(*snapshot, "-")
    server.stop()
    shown = on_terminal(ROOT / "ops/restore", "-c", server.config_file, "list", path)
    assert re.search(r"restoring list: [1-9]\d?%.*restored 3000 rows", shown)


def test_a_refused_restore_leaves_what_was_there(serving, tmp_path):
    listing = serving()
    server, whole = listing.server, listing.snapshot().read_bytes()

    def refusal(content):
        return server.ktabled("restore", "list", "-", stdin=content, status=1).stderr

    assert "in use" in refusal(whole)
    server.stop()
    before = stored_bytes(server)
    assert "cut off" in refusal(whole[:-1])
    assert "SHA-256 does not match" in refusal(whole[:-1] + bytes([whole[-1] ^ 1]))
    assert "not a snapshot" in refusal(b"key,hashes\n")
    assert f"not {listing.topic}" in refusal(serving().snapshot().read_bytes())
    other_format = serving(topic=listing.topic, more="value_format = text", rows={})
    assert "format settings" in refusal(other_format.snapshot().read_bytes())
    assert stored_bytes(server) == before != {}


def test_a_killed_restore_leaves_what_was_there(serving):
    rows = bulky_rows(3000)
    listing = serving(rows)
    whole = listing.snapshot().read_bytes()
    listing.server.stop()
    draft = listing.server.state_dir / "tables/list/draft/data.mdb"
    with listing.spawn("restore", "-") as process:
        process.stdin.write(whole[:-1])
        process.stdin.flush()
        wait_until(lambda: draft.exists() and draft.stat().st_size > 1e6, "the draft")
        process.kill()
    listing.server.start().wait_table("list", state="ready", records_read=0, rebuilds=0)
    listing.assert_serves(rows)
    assert not draft.exists()


@pytest.mark.rdkafka
def test_a_snapshot_of_a_topic_since_recreated_is_rebuilt(serving):
    listing = serving()
    snapshot = listing.snapshot()
    listing.server.stop()
    listing.kafka.delete_topic(listing.topic)
    listing.kafka.create_topic(listing.topic, 3)
    listing.load(numbered_rows(80, night=1))
    assert "recreated" in listing.server.ktabled("verify", "--topic", snapshot, status=1).stderr
    listing.server.ktabled("restore", "list", snapshot)
    listing.server.start().wait_table("list", state="ready", rebuilds=1)
    listing.assert_serves(numbered_rows(80, night=1))


def test_keep_rotates_a_folder_and_touches_nothing_else(serving, tmp_path):
    server, folder = serving().server, tmp_path / "backups"
    server.ktable("snapshot", "--keep", 2, "list", folder)
    others = {"list-2-20200101T000000.000Z.snapshot", "list-notes.snapshot", "list.snapshot"}
    for name in others:
        (folder / name).touch()
    taken = [server.ktable("snapshot", "list", folder, "--keep", 2).stdout for _ in range(3)]
    newest = {Path(line.split()[-1]).name for line in taken[1:]}
    assert {path.name for path in folder.iterdir()} == others | newest
    run("ktabled", "verify", *(folder / name for name in newest))


def test_a_snapshot_that_fails_leaves_the_earlier_file(new_listing, serving, tmp_path):
    folder = tmp_path / "backups"
    folder.mkdir()
    (path := folder / "list.snapshot").write_text("earlier")
    loading = new_listing().server.start()
    assert "loading" in loading.ktable("snapshot", "list", path, status=2).stderr
    command = [BUILD / "ktable", "-s", serving(bulky_rows(1000)).server.socket, "snapshot", "list"]
    full = run("/usr/bin/prlimit", "--fsize=100000", *command, path, status=2)
    assert "File too large" in full.stderr
    assert [(each, each.read_text()) for each in folder.iterdir()] == [(path, "earlier")]


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_a_snapshot_that_is_ended_leaves_no_file(serving, tmp_path, ending):
    server, folder = serving().server, tmp_path / "backups"
    folder.mkdir()
    server.freeze()
    command = [BUILD / "ktable", "-s", server.socket, "snapshot", "list", folder / "list"]
    with subprocess.Popen(command) as process:
        draft = wait_until(lambda: next(folder.iterdir(), None), "the draft")
        process.send_signal(ending)
    server.thaw()
    assert list(folder.iterdir()) == ([draft] if ending == signal.SIGKILL else [])
    server.ktable("snapshot", "list", folder / "list")
    assert list(folder.iterdir()) == [folder / "list"]


@pytest.mark.threads
def test_a_stalled_reader_gets_its_moment_and_pins_nothing(serving, cleanup):
    rows = bulky_rows(1000)
    listing = serving(rows)
    server = listing.server
    command = [BUILD / "ktable", "-s", server.socket, "snapshot", "list", "-"]
    reader = cleanup.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE))
    start = reader.stdout.read(4)
    fresh_size = server.table("list")["file_bytes"]

    for night in range(40):
        listing.load({key: {"hashes": f"{night:02000}"} for key in list(rows)[:200]})
        server.get("list", "k0", fresh=True)
    assert server.table("list")["file_bytes"] < 3 * fresh_size

    said = server.ktabled("sync", "list", "-", stdin=start + reader.stdout.read()).stdout
    assert b"200 changed" in said
    listing.assert_serves(rows)


@pytest.mark.threads
def test_readers_are_limited_and_a_vanished_one_is_forgotten(serving, cleanup):
    server = serving(bulky_rows(1000)).server
    for _ in range(8):
        connection = cleanup.enter_context(server.connect())
        connection.sendall(msgpack.packb([0, 1, "snapshot", ["list"]]))
    wait_until(lambda: spools(server) == 8, "eight snapshots")
    with pytest.raises(RpcError, match="too_large: 8 snapshots"):
        server.call("snapshot", "list")
    with pytest.raises(RpcError, match="no snapshot of that table under way"):
        server.call("snapshot", "list", 0)
    connection.close()
    wait_until(lambda: spools(server) == 7, "one to be dropped")
    server.ktable("snapshot", "list", "/dev/null")
    server.stop()


def test_verify_finds_damage_in_a_state_folder(serving):
    server = serving().server
    assert "in use" in server.ktabled("verify", status=1).stderr
    server.stop()
    assert server.ktabled("verify").stdout.startswith("list: ok\n")
    ((path, content),) = stored_bytes(server).items()
    Path(path).write_bytes(content.replace(b"17,0", b"17,1"))
    assert "table list: the table's file is damaged" in server.ktabled("verify", status=1).stderr


def test_verify_tells_a_topic_that_moved_on_from_one_that_differs(serving):
    listing = serving(partitions=1)
    snapshot = listing.snapshot()
    listing.server.stop()
    listing.load({"k1": None, "k2": 1, "new": 2})
    for subject in ("list", snapshot):
        said = listing.server.ktabled("verify", "--topic", subject).stdout
        assert "48 equal, 3 written since, 0 expired, 0 different" in said


def test_verify_counts_expired_rows_whatever_the_topics_policy_is_now(serving):
    listing = serving(partitions=1, config={"cleanup.policy": "delete"})
    listing.server.stop()
    listing.kafka.empty_partition(listing.topic, 0)
    listing.kafka.change_setting(listing.topic, "cleanup.policy", "compact")
    assert "50 expired, 0 different" in listing.server.ktabled("verify", "--topic").stdout


@pytest.mark.slow
def test_verify_finds_a_delete_that_compaction_has_purged(serving):
    eager = {"segment.ms": 100, "min.cleanable.dirty.ratio": 0, "delete.retention.ms": 100}
    listing = serving(partitions=1, config=eager)
    listing.server.stop()
    listing.load({"k1": None})

    def purged():
        listing.load({"filler": 0})
        return all(record.key != b"k1" for record in listing.records())

    wait_until(purged, "compaction")
    said = listing.server.ktabled("verify", "--topic", status=1).stderr
    assert "in 1 of its keys; one is at partition 0, offset 1" in said
