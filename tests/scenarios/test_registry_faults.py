"""Avro while the registry is away, slow, wrong or guarded."""

import base64
import shutil
import ssl
import time
from contextlib import closing

import pytest

from harness import run
from harness.certificates import make_certificate
from harness.registry import StandInRegistry, avro_record, frame
from harness.wire import Wire, request

ROW, MESSAGE = avro_record("Row", blocked="boolean"), avro_record("Message", id="long")


@pytest.fixture
def registry():
    with closing(StandInRegistry()) as stand_in:
        yield stand_in


class Job:
    def __init__(self, kafka, registry, new_server):
        self.rows, self.source, self.sink, self.dead = (kafka.topic() for _ in range(4))
        kafka.produce(self.rows, [("ann", registry.encode(ROW, {"blocked": True}))])
        self.server = new_server(f"""
            [registry]
            url = {registry.url}/
            [table rows]
            topic = {self.rows}
            value_format = avro
            [stream job]
            from = {self.source}
            value_format = avro
            join = rows on kafka.key
            drop_if = rows.blocked
            select = id
            to = {self.sink}
            dead_letter = {self.dead}
        """)


@pytest.fixture
def job(kafka, registry, new_server):
    return Job(kafka, registry, new_server)


def test_only_a_load_runs_nicer(registry, job):
    registry.trouble = (503, b"")  # which keeps the load going
    job.server.start().wait_reason("rows", "cannot get schema")
    niceness = job.server.niceness()
    assert niceness["table-writer"] == niceness["registry"] == niceness["ktabled"]
    assert niceness["table-loader"] == min(19, niceness["ktabled"] + 10)


@pytest.mark.threads
def test_everything_waits_while_the_registry_is_away(kafka, registry, job):
    server = job.server
    registry.trouble = (503, b"")
    server.start()
    server.wait_reason("rows", "cannot get schema 1 from the registry")
    assert server.table("rows")["state"] == "loading"
    registry.trouble = None
    server.wait_table("rows", state="ready", rows=1, bad_rows=0)

    registry.trouble = (404, b"<h1>Not Found</h1>")
    kafka.produce(job.source, [(k, registry.encode(MESSAGE, {"id": 1})) for k in ("ann", "bob")])
    server.wait_reason("job", "HTTP 404 and no schema; check url")
    registry.trouble = None
    server.wait_stream("job", state="running", out=1, dropped=1, dead_lettered=0)


def test_a_restart_needs_no_registry_unless_the_cache_is_damaged(kafka, registry, job):
    server = job.server
    message = ("bob", registry.encode(MESSAGE, {"id": 1}))
    kafka.produce(job.source, [message])
    server.start().wait_stream("job", out=1)
    server.stop()

    registry.trouble = (503, b"")
    kafka.produce(job.rows, [("cat", registry.encode(ROW, {"blocked": False}))])
    kafka.produce(job.source, [message])
    server.start().wait_stream("job", out=1)
    assert server.get("rows", "cat") == {"blocked": False}
    assert len(registry.requests) == 2
    server.stop()

    registry.trouble = None
    [cached] = server.state_dir.glob("schemas/*/2")
    cached.write_bytes(cached.read_bytes().replace(b'"id"', b'"ie"'))
    kafka.produce(job.source, [message])
    server.start()
    assert [output.json for output in kafka.consume(job.sink, 3)] == [{"id": 1}] * 3


@pytest.mark.threads
def test_unknown_ids_fail_their_records_and_do_not_flood_the_registry(kafka, registry, job):
    ids = [*[500] * 1000, *range(1000, 1040)]
    kafka.produce(job.source, [("bob", frame(number, b"\2")) for number in ids])
    began = time.monotonic()
    job.server.start().wait_stream("job", dead_lettered=len(ids), out=0)

    assert len(registry.requests) == 1 + len(set(ids))
    assert len(registry.requests) < 23 + 10 * (time.monotonic() - began)
    cause = dict(kafka.consume(job.dead)[0].headers)["__streams.errors.message"]
    assert b"schema id 500, which the registry does not have" in cause


def test_the_tools_work_on_avro(registry, job):
    server = job.server.start().wait_ready()
    message = registry.encode(MESSAGE, {"id": 5})
    explained = server.ktable("explain", "job", "ann", "-", stdin=message)
    assert b"dropped by drop_if" in explained.stdout
    assert "value_format = avro" in server.ktabled("sync", "rows", "-", status=1).stderr

    snapshot = server.folder / "snapshot"
    server.ktable("snapshot", "rows", snapshot)
    server.stop()
    shutil.rmtree(server.state_dir)
    server.ktabled("restore", "rows", snapshot)
    registry.trouble = (503, b"")
    assert server.start().wait_ready().get("rows", "ann") == {"blocked": True}


@pytest.mark.threads
def test_an_explain_that_waits_for_the_registry_holds_up_no_control(registry, job):
    server = job.server.start().wait_ready()
    registry.answering.clear()
    explain = request(1, "explain", "job", "ann", registry.encode(MESSAGE, {"id": 5}))
    with Wire(server) as wire:
        wire.send(explain * 100)
        assert wire.reply() == (1, "not_ready", None)
        server.ktable("pause", "job", "--timeout=10s")
    server.wait_stream("job", state="paused")


def test_a_hanging_registry_does_not_hold_up_a_stop(registry, job):
    registry.answering.clear()
    job.server.start()
    job.server.wait_reason("rows", "the registry has not yet given schema 1")
    began = time.monotonic()
    job.server.stop()
    assert time.monotonic() - began < 10


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({}, None),
        ({"password": "wrong-words"}, "HTTP 401 and no schema; check username and password"),
        ({"ca_file": None}, "check ca_file"),
        ({"cert_file": None, "key_file": None}, "cannot get schema 1"),
        ({"url": "https://user:right:words@127.0.0.1:1"}, "not in the URL"),
        ({"url": "localhost:8081"}, "expected one URL"),
    ],
)
def test_tls_and_basic_authentication(tmp_path, cleanup, change, complaint):
    tls = ssl.create_default_context(
        ssl.Purpose.CLIENT_AUTH, cafile=make_certificate(tmp_path, "client")
    )
    tls.verify_mode = ssl.CERT_REQUIRED
    tls.load_cert_chain(make_certificate(tmp_path, "registry"), tmp_path / "registry.key")
    login = "Basic " + base64.b64encode(b"user:right:words").decode()
    registry = cleanup.enter_context(closing(StandInRegistry(tls, login)))
    settings = {
        "url": registry.url,
        "username": "user",
        "password": "right:words",
        "ca_file": tmp_path / "registry.crt",
        "cert_file": tmp_path / "client.crt",
        "key_file": tmp_path / "client.key",
    } | change
    config = tmp_path / "job.ini"
    config.write_text(
        "[stream job]\nfrom = a\nto = b\nvalue_format = avro\nselect = id\n[registry]\n"
        + "".join(f"{name} = {value}\n" for name, value in settings.items() if value)
    )

    line = b"k|" + registry.encode(MESSAGE, {"id": 300})
    done = run("ktabled", "try", "-c", config, stdin=line, status=None)
    assert done.stdout == (b"" if complaint else b'k|{"id":300}\n')
    assert bool(done.returncode) == bool(complaint)
    assert (complaint or "") in done.stderr
    assert "words" not in done.stderr
