"""The socket's file, its limits, and clients that misbehave."""

import json
import os
import random
import shutil
import stat
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest

from harness import BUILD, RpcError, wait_until
from harness.blacklist import BlacklistJob, row
from harness.wire import Wire, request

NO_ID = 2**32 - 1
NOBODY = 65534
GET = b"\x94\x00\x07\xa3get\x92\xa1t"  # request 7, up to its key
LARGE = json.dumps("x" * 500_000)


@pytest.fixture
def server(serve_rows):
    """A client that is connected throughout must not notice the test."""
    server = serve_rows([("a", 1), ("large", LARGE)])
    with Wire(server) as bystander:
        yield server
        bystander.send(request(1, "get", "t", "a"))
        assert bystander.reply() == (1, None, 1)
    wait_until(lambda: figures(server)["connections"] == 1, "the connections to be closed")


def figures(server):
    return server.call("status")["server"]


def test_what_cannot_be_read_is_refused_at_once(server):
    cases = [
        (b"\xdd\x7f\xff\xff\xff", NO_ID, "too_large"),
        (GET + b"\xdb\x7f\xff\xff\xff", 7, "too_large"),
        (GET + b"\xdf\xff\xff\xff\xff", 7, "too_large"),
        (GET + b"\xdc\xff\xff" * 300, 7, "too_large"),
        (request(7, "get", "t", b"k" * (16 << 20)), 7, "too_large"),
        (GET + b"\xc1", 7, "bad_request"),
        (b"GET / HTTP/1.1\r\n\r\n", NO_ID, "bad_request"),
        (b"\x91" * 1_000_000 + b"\xc0", NO_ID, "bad_request"),
    ]
    for data, id_, code in cases:
        with Wire(server) as wire:
            wire.send(request(1, "get", "t", "a") + data)
            assert list(iter(wire.reply, None)) == [(1, None, 1), (id_, code, None)], data[:20]
    assert figures(server)["bad_clients"] == len(cases)


def test_deep_nesting_and_garbage_hurt_nobody(server):
    with Wire(server) as wire:
        wire.send(GET + b"\x91" * 1_000_000 + b"\xc0")
        assert wire.reply() == (7, "bad_request", None)
    rng = random.Random(5)
    samples = [request(1, "mget", "t", ["a", b"b"], {"meta": True}), request(2, "scan", "t", "a")]
    for _ in range(500):
        data = bytearray(rng.choice(samples))
        data[rng.randrange(len(data))] = rng.randrange(256)
        with Wire(server) as wire:
            wire.send(data)
            wire.finish_sending()
            assert len(list(iter(wire.reply, None))) <= 2


def test_half_a_request_holds_up_nobody(server):
    with Wire(server) as slow:
        for byte in request(1, "get", "t", "a"):
            assert server.get("t", "a") == 1
            slow.send(bytes([byte]))
        assert slow.reply() == (1, None, 1)
        slow.send(GET)


def test_a_client_may_leave_in_the_middle_of_a_reply(server):
    for _ in range(20):
        with Wire(server) as wire:
            wire.send(request(1, "get", "t", "large") * 10)
            wire.send(request(2, "get", "t", "large", {"fresh": True}))
            assert wire.socket.recv(1)


def test_a_client_that_does_not_read_is_not_read_from(server):
    with Wire(server) as wire:
        wire.send(request(1, "get", "t", "large") * 200)
        wait_until(lambda: server.table("t")["lookups"]["found"] >= 17, "8 MiB of replies")
        for _ in range(200):  # turns of the loop, in which it could have served more
            served = server.table("t")["lookups"]["found"]
        assert served < 20
        assert all(wire.reply() == (1, None, json.loads(LARGE)) for _ in range(200))


def test_a_client_may_write_much_before_it_reads(server):
    with Wire(server) as wire:
        wire.send(request(1, "get", "t", "a", {"meta": True}) * 100_000)
        assert all(wire.reply()[2]["value"] == 1 for _ in range(100_000))


def test_clients_together_hold_bounded_memory(server):
    with ExitStack() as stack:
        for _ in range(20):
            stack.enter_context(Wire(server)).send(request(1, "get", "t", b"k" * (15 << 20))[:-1])
        wait_until(lambda: figures(server)["bad_clients"] == 3, "all but 17 to be closed")


def test_an_mget_is_limited_in_keys_and_in_bytes(server):
    assert server.call("mget", "t", ["a"] * 10_000) == [1] * 10_000
    for keys in [["a"] * 10_001, ["large"] * 10_000]:
        with pytest.raises(RpcError, match="too_large"):
            server.call("mget", "t", keys)


def test_a_process_that_leaks_connections_locks_nobody_out(serve_rows, kafka):
    server = serve_rows([("a", 1)], wrapper=["prlimit", "--nofile=128:128"])
    with ExitStack() as stack:
        wires = [stack.enter_context(Wire(server)) for _ in range(300)]
        assert wires[-1].reply() == (NO_ID, "too_large", None)
        kafka.produce(server.topic, [("a", 2)])
        assert server.ktable("get", "t", "a", "--fresh").stdout == "2\n"
        wires[0].send(request(1, "status"))
        assert wires[0].reply()[2]["server"]["refused_connections"] == 300 - 64 + 1


def test_the_file_is_replaced_only_if_it_is_a_dead_socket(serve_rows, new_server):
    first = serve_rows([("a", 1)])
    assert stat.filemode(first.socket.stat().st_mode) == "srw-rw----"
    second = new_server(f"[table t]\ntopic = {first.topic}", server={"socket": first.socket})
    assert "another server is listening" in second.ktabled("run", status=None).stderr
    assert first.get("t", "a") == 1

    first.kill()
    assert second.start().wait_ready().get("t", "a") == 1
    second.stop()
    assert not first.socket.exists()

    first.socket.write_text("precious")
    assert "not a socket" in second.ktabled("run", status=None).stderr
    assert first.socket.read_text() == "precious"


def test_a_group_that_does_not_exist_is_a_mistake_in_the_configuration(new_server):
    server = new_server("[table t]\ntopic = t", server={"socket_group": "no-such-group"})
    assert "no group named no-such-group" in server.ktabled("run", status=2).stderr


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can run as another user")
def test_another_user_may_look_but_not_touch(kafka, new_server, cleanup):
    folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
    folder.chmod(0o755)
    program = shutil.copy(BUILD / "ktable", folder)
    job = BlacklistJob(kafka)
    kafka.produce(job.table, [row("ann", "h1")])
    socket = folder / "new/run/sock"
    settings = {"state_dir": folder / "new/state", "socket": socket, "socket_group": NOBODY}
    strict = ["/bin/sh", "-c", 'umask 077 && exec "$@"', "sh"]
    server = new_server(job.config(), server=settings, wrapper=strict).start().wait_ready()

    def as_nobody(*arguments, group=NOBODY):
        command = [program, "-s", socket, *arguments]
        identity = {"user": NOBODY, "group": group, "extra_groups": []}
        done = subprocess.run(command, **identity, capture_output=True, text=True, check=False)
        return done.stdout + done.stderr

    assert as_nobody("get", "blacklist", "ann") == '{"hashes":"h1"}\n'
    assert "must be in the server's `socket_group`" in as_nobody("status", group=NOBODY - 1)
    for control in [["pause"], ["resume"], ["skip"], ["seek", "end"]]:
        assert "(denied)" in as_nobody(control[0], "messages", *control[1:])
    assert "(denied)" in as_nobody("rebuild", "blacklist")
    assert server.table("blacklist")["rebuilds"] == 0

    explain = ["explain", "messages", "ann", '{"id":1,"hash":"h2","amount":1}']
    assert as_nobody(*explain).splitlines()[-1].startswith("passed")
    assert "value: " in server.ktable(*explain).stdout.splitlines()[-1]
