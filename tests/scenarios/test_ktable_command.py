"""The ktable command, and the library beneath it."""

import json
import os
import pty
import re
import shlex
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

import msgpack
import pytest

from harness import BUILD, ROOT, run, wait_until
from harness.blacklist import BlacklistJob, row, sha1
from harness.kafka import unique
from harness.waiting import PATIENCE

ROWS = [("ann", {"n": 1}), ("bob", {"n": 2}), ("bad", "{"), (b"\xff\x00", 3), ("-5", 4)]
CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f]")


@pytest.fixture
def server(serve_rows):
    return serve_rows(ROWS)


def lines(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def found(key, value):
    return {"key": key, "found": value is not None, "value": value}


@contextmanager
def started(path, *arguments, **how):
    with subprocess.Popen([BUILD / "ktable", "-s", path, *arguments], **how) as process:
        try:
            yield process
        finally:
            process.kill()


def test_options_go_anywhere_before_two_dashes_and_then_a_dash_is_a_key(serve_rows):
    server = serve_rows([("-", 1)])
    for env in [{}, {"POSIXLY_CORRECT": "1"}]:
        assert server.ktable("get", "t", "--fresh", "--", "-", env=env).stdout == "1\n"


def test_get_exits_as_grep_does(server):
    assert server.ktable("get", "t", "ann").stdout == '{"n":1}\n'
    assert server.ktable("get", "t", "eve", status=1).stdout == ""
    assert "(bad_row)" in server.ktable("get", "t", "bad", status=2).stderr
    assert "did you mean t?" in server.ktable("get", "tt", "ann", status=2).stderr
    assert "(no_table)" in server.ktable("get", "tt", stdin="", status=2).stderr
    assert server.ktable("get", "t", "--", "-5").stdout == "4\n"
    assert run("ktable", "get", "t", "bob", env={"KTABLE_SOCKET": str(server.socket)}).stdout

    assert lines(server.ktable("get", "t", "eve", "bob")) == [
        found("eve", None),
        found("bob", {"n": 2}),
    ]
    assert lines(server.ktable("get", "t", "--json", "eve", status=1)) == [found("eve", None)]
    bad, good = lines(server.ktable("get", "t", "bad", "ann", "--meta", status=2))
    assert (bad["error"], bad["offset"], "found" in bad) == ("bad_row", 2, False)
    assert (good["value"], good["offset"]) == ({"n": 1}, 0)


def test_binary_keys_are_in_hex(server):
    assert server.ktable("get", "t", "--hex", "FF00").stdout == "3\n"
    expected = [{"key_hex": "ff00", "found": True, "value": 3}]
    assert lines(server.ktable("get", "t", "-x", stdin="0xff00\n")) == expected
    assert lines(server.ktable("scan", "t", "-x", "ff")) == expected
    assert lines(server.ktable("scan", "t", status=2))[-1:] == expected
    assert "line 2 is not" in server.ktable("get", "t", "-x", stdin="ff\nfff\n", status=2).stderr


def test_a_file_of_keys_may_be_saved_in_any_usual_way(server):
    expected = [found("ann", {"n": 1}), found("eve", None)]
    for text in ["ann\neve\n", "ann\neve", "\ufeffann\r\n\ufeffeve\r\n", "\nann\n\r\neve\n\n"]:
        assert lines(server.ktable("get", "t", "-", stdin=text)) == expected
    for data, cause in [
        ("ann\n".encode("utf-16"), "UTF-16"),
        (b"ann\reve\r", "carriage return"),
        ("ann\nzoë\n".encode("cp1252"), "line 2 is not UTF-8"),
    ]:
        assert cause in server.ktable("get", "t", stdin=data, status=2).stderr


def test_spaces_around_a_key_are_kept_and_pointed_out(server):
    done = server.ktable("get", "t", stdin="a b\nann \n bob\n", status=1)
    assert [line["key"] for line in lines(done)] == ["a b", "ann ", " bob"]
    assert re.fullmatch("ktable: line 2 begins or ends with a space.*\n", done.stderr)


def test_many_keys_are_batched_and_many_rows_paged(serve_rows):
    server = serve_rows([(str(n), n) for n in range(0, 2500, 2)])
    answers = lines(server.ktable("get", "t", stdin="".join(f"{n}\n" for n in range(50_000))))
    assert answers == [found(str(n), n if n < 2500 and n % 2 == 0 else None) for n in range(50_000)]
    assert server.call("status")["server"]["requests"] < 200
    assert len(lines(server.ktable("scan", "t"))) == 1250
    assert [line["key"] for line in lines(server.ktable("scan", "t", "1", "-n2"))] == ["10", "100"]
    assert server.ktable("scan", "t", "x", status=1).stdout == ""


def test_rows_too_large_for_one_reply_are_asked_for_in_halves(serve_rows):
    server = serve_rows([("big", json.dumps("x" * 900_000))])
    assert server.ktable("get", "t", *["big"] * 80).stdout.count('"found":true') == 80


def test_values_come_back_as_they_went_in_with_no_raw_control(serve_rows):
    awkward = '\x1b]0;x\x07\x7f\x9b"\\\n\0é😀'
    value = {awkward: [awkward, 2**64 - 1, -(2**63), 0.1, 1e300, 2.0, None, True, {}]}
    server = serve_rows([(awkward, value), ("deep", "[" * 1000 + "]" * 1000)])
    done = server.ktable("scan", "t", "\x1b")
    assert lines(done) == [found(awkward, value)]
    assert not CONTROL.search(done.stdout + server.ktable("\x1b\x9b", status=2).stderr)
    assert server.ktable("get", "t", "deep").stdout == "[" * 1000 + "]" * 1000 + "\n"


def test_a_connection_outlives_a_restart(server):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 1, "text": True}
    with started(server.socket, "get", "t", **pipes) as process:
        for end in [server.stop, server.kill, server.stop]:
            process.stdin.write("ann\n")
            assert json.loads(process.stdout.readline()) == found("ann", {"n": 1})
            end()
            server.start().wait_ready()
        server.stop()
        process.communicate("ann\n")
        assert process.returncode == 2, "SIGPIPE would make it negative"


def test_a_failure_to_connect_names_the_socket_and_the_cause(server):
    server.freeze()
    assert "within 200 ms" in server.ktable("status", "--timeout", "0.2", status=2).stderr
    server.kill()
    assert f"{server.socket}: nothing listens" in server.ktable("status", status=2).stderr
    server.socket.unlink()
    assert "is ktabled running" in server.ktable("wait", "-t", "50ms", status=2).stderr


def test_output_that_cannot_be_written_is_an_error(server):
    with (
        Path("/dev/full").open("wb") as full,
        started(server.socket, "status", stdout=full) as process,
    ):
        assert process.wait() == 2


def test_wait_takes_a_name_that_both_have_for_the_table(serve_rows):
    """The snapshot timer waits so, and a stream that is held up must not stop it."""
    server = serve_rows([("a", 1)], settings=f"[stream t]\nfrom = {unique('late')}\nto = out")
    server.ktable("wait", "t", "-t5")
    assert server.stream("t")["state"] == "waiting"


def test_wait_waits_for_the_server_then_the_table(kafka, new_server):
    topic = unique("late")
    server = new_server(f"[table t]\ntopic = {topic}")
    screen, terminal = pty.openpty()
    with (
        started(server.socket, "wait", stderr=terminal) as process,
        os.fdopen(screen, "rb", 0) as shown,
    ):
        os.close(terminal)
        wait_until(lambda: b"cannot connect" in shown.read(1000))
        server.start()
        wait_until(lambda: b"t is loading" in shown.read(1000))
        assert "timed out: t is loading" in server.ktable("wait", "-t0.1", status=1).stderr
        assert "no table or stream u" in server.ktable("wait", "t", "u", status=2).stderr
        kafka.produce(kafka.create_topic(topic), [("a", 1)])
        assert process.wait(60) == 0
    assert server.get("t", "a") == 1


def test_wait_draws_a_bar_that_a_complaint_replaces(tmp_path):
    loading = {"state": "loading", "reason": "\x1b", "load_size": 8, "lag": 6}
    screen, terminal = pty.openpty()
    with socket.socket(socket.AF_UNIX) as listener, os.fdopen(screen, "rb", 0) as shown:
        listener.settimeout(PATIENCE)
        listener.bind(str(tmp_path / "sock"))
        listener.listen()
        with started(tmp_path / "sock", "wait", "t", stderr=terminal) as process:
            with listener.accept()[0] as connection:
                for tables in [{"t": loading}, {}]:
                    id_ = msgpack.unpackb(connection.recv(100))[1]
                    connection.sendall(msgpack.packb([1, id_, None, {"tables": tables}]))
            assert process.wait() == 2
        os.close(terminal)
        bar, complaint = shown.read(1000).split(b"\r\x1b[K")
    assert bar == b"[######                  ]  25% t is loading: \\u001b"
    assert complaint.startswith(b"ktable: there is no table or stream t")


def test_status_explain_and_rebuild(kafka, new_server):
    job = BlacklistJob(kafka, partitions=1)
    kafka.produce(job.table, [row("ann", "h1", "h2")])
    kafka.produce(job.source, [("ann", {"hash": "h1", "amount": 1}), ("ann", {"hash": "h1"})])
    select = "kafka.header.via as via, kafka.timestamp as at"
    server = new_server(job.config(select=select)).start()
    server.ktable("wait", "blacklist", "messages")
    server.wait_stream("messages", in_=2, dropped=1)

    table = server.ktable("status").stdout
    assert re.search(r"^blacklist +ready +1 +0 +0 +\ds ago", table, re.MULTILINE), table
    assert re.search(r"^messages +running +2 +0 +1 +1 +0", table, re.MULTILINE), table
    (status,) = lines(server.ktable("status", "--json"))
    assert list(status["streams"]["messages"]["unknowns"].values()) == [1, 0, 0]

    def explain(value, *options, **how):
        return server.ktable("explain", "messages", "ann", value, *options, **how).stdout

    *_, join, joined, _, verdict = explain('{"hash":"h2","amount":1}').splitlines()
    assert re.search(r"row at partition 0 offset 0, \d+\w+ old", join)
    assert (joined.strip(), verdict[:18]) == ('{"hashes":"h1,h2"}', "dropped by drop_if")
    passed = explain("-", "-Hvia=web", "--timestamp=5", stdin='{"hash":"h3","amount":1}')
    assert passed.split()[-4:] == ["key:", sha1("ann").decode(), "value:", '{"via":"web","at":5}']
    assert explain("{").startswith("failed")
    assert server.stream("messages")["in"] == 2

    server.ktable("rebuild", "blacklist")
    server.ktable("wait")
    assert server.table("blacklist")["rebuilds"] == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("gte t k", "did you mean get?"),
        ("get", "usage: ktable get"),
        ("get t -5", "put -- before keys"),
        ("status --fresh", "status has no option --fresh"),
        ("wait --timeout", "--timeout needs an argument"),
        ("wait --timeout soon", "expected a duration"),
        ("scan t --limit 0", "from 1 up"),
        ("pause s orders:x", "TOPIC:NUMBER"),
        ("seek s orders=5", "TOPIC:N=OFFSET"),
        ("seek s 1750000000", "milliseconds since 1970"),
        ("seek s 20260131080000", "13 digits"),
    ],
)
def test_a_mistake_is_named(tmp_path, arguments, cause):
    assert cause in run("ktable", "-s", tmp_path / "none", *arguments.split(), status=2).stderr


def test_the_library_installs_and_the_example_builds_on_it(server, tmp_path):
    run(
        "/usr/bin/env",
        "meson",
        "install",
        "-C",
        BUILD,
        "--no-rebuild",
        "--destdir",
        tmp_path,
        "--tags=runtime,devel",
    )
    (description,) = tmp_path.rglob("ktable.pc")
    library = description.parents[1] / "libktable.so"
    env = {
        "PKG_CONFIG_PATH": str(description.parent),
        "PKG_CONFIG_SYSROOT_DIR": str(tmp_path),
        "LD_LIBRARY_PATH": str(library.parent),
        "KTABLE_SOCKET": str(server.socket),
    }

    def output(*command, **how):
        return run("/usr/bin/env", *command, env=env, **how).stdout

    dynamic = output("readelf", "--dynamic", library)
    assert "soname: [libktable.so.0]" in dynamic
    needed = set(re.findall(r"Shared library: \[lib(\w+)", dynamic))
    assert needed <= {"c", "msgpack", "msgpackc", "asan", "ubsan"}
    exported = re.findall(r" [TDB] (\w+)", output("nm", "--dynamic", library))
    assert {name.split("_")[0] for name in exported} == {"ktable"}

    flags = shlex.split(output("pkg-config", "--cflags", "--libs", "ktable"))
    flags += ["-std=c99", "-Wall", "-Wpedantic", "-Werror"]
    flags += ["-fsanitize=address,undefined"] if "asan" in needed else []
    example = tmp_path / "lookup"
    output("cc", ROOT / "examples/lookup.c", "-o", example, *flags)
    assert output(example, "t", "ann") == 'blocked: {"n":1}\n'
    assert output(example, "t", "eve", status=1) == "not blocked\n"
    assert output(example, "t", "bad", status=2) == ""
