"""The promises hold whatever happens to the process, the disk or the file."""

import os
import random
import resource
import shutil
import time

import pytest

from harness import Record, RpcError, run, wait_until
from harness.gate import Gate, names
from harness.tables import assert_table_holds, replay


def table_files(server):
    return sorted(server.state_dir.glob("tables/list/*/data.mdb"))


class Killings:
    """Kills a server at seeded moments of each kind of work, and checks the table after each."""

    KEYS = 12_000

    def __init__(self, gate, seed):
        self.gate, self.server, self.random = gate, gate.server, random.Random(seed)
        self.rows = {}
        self.seconds = {}
        self.stamp = int(time.time() * 1000) - 3_000_000

    def write(self, count):
        """Rows and deletes, in any partition. Timestamps rise, so the last record is the row."""
        records = []
        for _ in range(count):
            self.stamp += 1
            key = f"key{self.random.randrange(self.KEYS)}".encode()
            self.rows[key] = (
                {"at": self.stamp, "pad": "x" * 80} if self.random.random() < 0.8 else None
            )
            records.append(Record(key, self.rows[key], self.random.randrange(2), self.stamp))
        self.gate.kafka.produce(self.gate.topic, records)

    def load(self):
        self.server.stop()
        shutil.rmtree(self.server.state_dir / "tables")
        self.server.start()

    def rebuild(self):
        self.server.call("rebuild", "list")

    def merge(self):
        self.server.freeze()
        self.write(14_000)
        self.server.thaw()

    def steady_work(self):
        self.server.freeze()
        self.write(1500)
        self.server.thaw()

    def catch_up(self):
        self.server.wait_table("list", state="ready")
        self.server.get("list", "key0", fresh=True)

    def kill_during(self, work):
        """The moment is a seeded share of the time that this work last took when left alone."""
        if work not in self.seconds:
            work()
            began = time.monotonic()
            self.catch_up()
            self.seconds[work] = time.monotonic() - began
        work()
        time.sleep(self.random.random() * self.seconds[work])
        self.server.kill()
        self.server.start()
        assert_table_holds(self.server, "list", self.rows)
        assert self.server.table("list")["rebuilds"] == 0


# KTABLED_KILLS=200 makes the long run.
KILLS = int(os.environ.get("KTABLED_KILLS", "24"))


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, KILLS // 8))]
)
def test_after_kill_9_the_table_is_the_topic(kafka, new_server, seed):
    gate = Gate(kafka, new_server)
    killings = Killings(gate, seed)
    killings.write(20_000)
    gate.server.start().wait_ready()
    for work in 2 * [killings.load, killings.rebuild, killings.steady_work, killings.merge]:
        killings.kill_during(work)
    assert replay(kafka.consume(gate.topic)) == killings.rows
    wait_until(lambda: len(table_files(gate.server)) == 1, "leftovers to be tidied")


def limit_file_size(server, size):
    resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))


@pytest.mark.parametrize("rows", [3_000, 30_000], ids=["in place", "merging"])
def test_a_failed_write_is_named_loses_nothing_and_heals(kafka, new_server, rows):
    gate = Gate(kafka, new_server)
    gate.block(["early"])
    gate.server.start().wait_ready()
    limit_file_size(gate.server, 100_000)
    gate.server.freeze()
    gate.block([*names("key", rows), "waiting"])
    gate.server.thaw()
    tag = gate.assert_holds_back("failed", "cannot")
    limit_file_size(gate.server, resource.RLIM_INFINITY)
    assert gate.passed(tag) == set()
    gate.assert_table_is_topic()
    assert gate.server.table("list")["rebuilds"] == 0


@pytest.fixture
def small_disk(tmp_path, cleanup):
    disk = tmp_path / "disk"
    disk.mkdir()
    mount = shutil.which("mount")
    if run(mount, "-t", "tmpfs", "-o", "size=16m", "none", disk, status=None).returncode:
        pytest.skip("mounting a small disk needs root")
    cleanup.callback(run, shutil.which("umount"), "--lazy", disk)
    return disk


@pytest.mark.parametrize("when", ["first load", "running", "restart"])
def test_a_full_disk_is_named_loses_nothing_and_heals(kafka, small_disk, new_server, when):
    gate = Gate(kafka, new_server, server={"state_dir": small_disk / "state"})
    gate.block(["early"])
    if when != "first load":
        gate.server.start().wait_ready()
    ballast = small_disk / "ballast"
    with pytest.raises(OSError, match="No space"):
        ballast.write_bytes(bytes(17 << 20))
    if when == "restart":
        gate.server.stop()
    gate.block([*names("key", 3000), "waiting"])
    if when != "running":
        gate.server.start()
    tag = gate.assert_holds_back("failed", "No space left on device")
    ballast.unlink()
    assert gate.passed(tag) == set()
    gate.assert_table_is_topic()


def cut_short(path, _):
    os.truncate(path, path.stat().st_size // 2)


def empty(path, _):
    os.truncate(path, 0)


def flip_a_row(path, _):
    path.write_bytes(path.read_bytes().replace(b"key1234", b"key1235", 1))


def flip_many_bits(path, chance):
    data = bytearray(path.read_bytes())
    for _ in range(200):
        data[chance.randrange(len(data))] ^= 1 << chance.randrange(8)
    path.write_bytes(data)


def fill_with_noise(path, chance):
    path.write_bytes(chance.randbytes(path.stat().st_size))


@pytest.mark.parametrize("harm", [cut_short, empty, flip_a_row, flip_many_bits, fill_with_noise])
def test_a_damaged_file_gives_no_wrong_row_and_is_rebuilt(kafka, new_server, harm):
    gate = Gate(kafka, new_server)
    keys = names("key", 5000)
    gate.block(keys)
    gate.server.start().wait_ready().stop()
    harm(table_files(gate.server)[0], random.Random(1))
    tag = gate.send([*keys, "free"])

    gate.server.start()
    for key in keys[::5]:
        try:
            assert gate.server.get("list", key, stale=True) == {"why": key}
        except RpcError:
            continue
    assert gate.passed(tag) == {"free"}
    assert "damaged" in gate.server.wait_table("list", state="ready", rebuilds=1)["reason"]
    gate.assert_table_is_topic()


def test_a_file_cut_short_under_a_running_server_is_rebuilt(kafka, new_server):
    gate = Gate(kafka, new_server)
    keys = names("key", 5000)
    gate.block(keys)
    gate.server.start().wait_ready()
    cut_short(table_files(gate.server)[0], None)
    assert gate.lets_through([*keys, "free"]) == {"free"}
    gate.server.wait_table("list", state="ready", rebuilds=1)


def test_a_file_as_tight_as_its_rows_allow_is_not_rewritten(kafka, new_server):
    """Each of these rows takes a page and fills half of it."""
    gate = Gate(kafka, new_server)
    kafka.produce(gate.topic, [(key, {"pad": "x" * 2100}) for key in names("key", 500)])
    gate.server.start().wait_ready()
    loaded = table_files(gate.server)

    def age_ms():
        return gate.server.table("list")["newest_row_age_ms"]

    def stay_quiet():
        """Nothing shows that a rewrite was passed up, and one would come after a quiet second."""
        began_ms = age_ms()
        wait_until(lambda: age_ms() > began_ms + 3000, "a quiet spell")

    stay_quiet()
    gate.server.restart()
    gate.server.wait_ready()
    stay_quiet()
    assert table_files(gate.server) == loaded
