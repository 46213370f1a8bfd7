"""ktabled as a process: its command line, state folder, signals, log and supervisor."""

import json
import os
import re
import shutil
import signal
import socket
import stat
import time

import pytest

from harness import Record, run, wait_until
from harness.blacklist import BlacklistJob, message, row
from harness.waiting import PATIENCE

TABLE = "[table t]\ntopic = t\n"


def test_version_names_the_libraries():
    versions = dict(line.split()[:2] for line in run("ktabled", "--version").stdout.splitlines())
    assert {"ktabled", "librdkafka", "LMDB", "msgpack-c", "yajl", "OpenSSL"} <= set(versions)
    assert all(re.match(r"\d+\.\d+\.\d+", version) for version in versions.values())


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "a command comes first"),
        (["chekc"], "did you mean check?"),
        (["run"], "-c FILE"),
        (["run", "-c"], "-c needs a value"),
        (["run", "-x"], "unknown option -x"),
        (["run", "--connect"], "unknown option --connect"),
        (["check", "-c", "a.ini", "b.ini"], "unexpected argument b.ini"),
        (["check", "-c", "/nonexistent"], "/nonexistent: No such file"),
    ],
)
def test_a_wrong_command_line_is_explained(arguments, cause):
    done = run("ktabled", *arguments, status=2)
    assert cause in done.stderr
    assert not done.stdout


def test_a_mistake_in_the_file_leaves_no_trace(new_server, new_port):
    server = new_server(TABLE + "min_row = 1\n", new_port())
    line = server.config_file.read_text().splitlines().index("min_row = 1") + 1
    cause = f"{server.config_file}:{line}: min_row: unknown setting; did you mean min_rows?"
    for command in ("check", "run"):
        assert server.ktabled(command, status=2).stderr == f"ktabled: {cause}\n"
    server.configure(TABLE)
    assert "is valid: 1 table, 0 streams" in server.ktabled("check").stdout
    assert not server.state_dir.exists()


def test_the_state_folder_is_private_and_has_one_server(new_server, new_port):
    server = new_server(TABLE, new_port())
    server.state_dir.mkdir(0o755)
    server.start()
    assert stat.S_IMODE(server.state_dir.stat().st_mode) == 0o700

    refusal = server.ktabled("run", status=1).stderr
    assert f"{server.state_dir} is in use by another ktabled, process {server.pid}" in refusal
    assert server.table("t")["state"] == "loading"
    server.kill()
    assert server.start().table("t")["state"] == "loading"


@pytest.mark.parametrize(("mode", "inside"), [(0o1777, "."), (0o755, "other")])
def test_a_shared_folder_is_not_taken_over(new_server, new_port, mode, inside):
    server = new_server(TABLE, new_port())
    (server.state_dir / inside).mkdir(parents=True)
    server.state_dir.chmod(mode)
    assert "a folder of its own" in server.ktabled("run", status=1).stderr
    assert stat.S_IMODE(server.state_dir.stat().st_mode) == mode


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a folder away")
@pytest.mark.parametrize(("owner", "named"), [("nobody", "nobody"), (54321, "'#54321'")])
def test_root_is_told_whose_state_folder_it_is(new_server, new_port, owner, named):
    server = new_server(TABLE, new_port())
    server.state_dir.mkdir(parents=True)
    shutil.chown(server.state_dir, owner)
    assert server.ktabled("run", status=1).stderr.endswith(f"sudo -u {named}\n")
    assert not any(server.state_dir.iterdir())


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_it_stops_without_a_broker(new_server, new_port, number):
    server = new_server(TABLE + "[stream s]\nfrom = a\nto = b\n", new_port()).start()
    server.send(signal.SIGPIPE)
    server.send(signal.SIGXFSZ)
    assert server.stream("s")["state"] == "waiting"
    began = time.monotonic()
    server.stop(number)
    assert time.monotonic() - began < 8
    assert not server.socket.exists()


@pytest.mark.slow
def test_a_second_signal_does_not_wait_for_the_broker(new_cluster, new_server):
    cluster = new_cluster()
    job = BlacklistJob(cluster)
    cluster.produce(job.table, [row("ann", "a")])
    patient, hurried = (new_server(job.config(group=group), cluster).start() for group in "ab")
    for server in (patient, hurried):
        server.wait_stream("messages", state="running", partitions=2)
    with cluster.frozen():
        began = time.monotonic()
        for server in (patient, hurried):
            server.send(signal.SIGTERM)
        wait_until(lambda: not hurried.socket.exists(), "the stop to begin")
        hurried.send(signal.SIGINT)
        assert hurried.wait_exit() == 128 + signal.SIGINT
        assert patient.wait_exit() == 0
        assert time.monotonic() - began < 8
    assert "without waiting any longer for Kafka" in patient.log


def test_a_healthy_server_is_quiet_and_logs_no_data(kafka, new_server):
    job = BlacklistJob(kafka)
    kafka.produce(job.table, [row("key-ann", "hash-a")])
    server = new_server(job.config(), server={"log_format": "json"}).start()
    for count in range(1, 21):
        kafka.produce(job.source, [message("key-ann", count, "hash-a"), message("key-bob", count)])
        server.wait_stream("messages", out=count)
    assert len(server.log.splitlines()) < 10
    assert {json.loads(line)["level"] for line in server.log.splitlines()} == {"info"}

    kafka.produce(job.source, [Record("key-ann", b"hash-a")])
    server.wait_stream("messages", dead_lettered=1)
    server.stop()
    for line in server.log.splitlines():
        assert set(json.loads(line)) == {"time", "level", "subject", "message"}
    assert not re.search("key-|hash-", server.log)


def test_librdkafka_speaks_through_the_log(new_server, new_port):
    down = new_port()
    server = new_server(TABLE, down, server={"log_format": "json"}).start()
    server.wait_log("Connection refused")
    server.stop()
    events = [json.loads(line) for line in server.log.splitlines()]
    assert any(e["level"] == "warning" and down.address in e["message"] for e in events)


@pytest.mark.parametrize("abstract", [False, True])
def test_systemd_is_told_how_it_is_doing(kafka, new_server, tmp_path, cleanup, abstract):
    path = f"@ktabled-test-{os.getpid()}" if abstract else str(tmp_path / "notify")
    supervisor = cleanup.enter_context(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM))
    supervisor.settimeout(PATIENCE)
    supervisor.bind(re.sub("^@", "\0", path))

    def hear(pattern):
        wait_until(lambda: re.search(pattern, supervisor.recv(4096).decode(), re.M), pattern)

    job = BlacklistJob(kafka)
    server = new_server(job.config(), env={"NOTIFY_SOCKET": path})
    server.spawn()
    assert supervisor.recv(4096) == b"READY=1"
    assert server.table("blacklist")["state"] == "loading"
    hear("^STATUS=table blacklist loading.*: .*never held")
    kafka.produce(job.table, [row("ann", "a")])
    hear("^WATCHDOG=1\nSTATUS=every table is ready, and every stream is running$")
    server.send(signal.SIGTERM)
    hear("^STOPPING=1$")
    assert server.wait_exit() == 0
