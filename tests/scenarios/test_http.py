"""/healthz, /readyz and /metrics, and the bounds on the port that serves them."""

import contextlib
import time
from pathlib import Path

import pytest

from harness import Record, RpcError, run, wait_until
from harness.blacklist import BlacklistJob, message, row
from harness.web import PROMTOOL

TABLE = "[table t]\ntopic = t\n"


@pytest.fixture
def web(new_port):
    return new_port()


@pytest.fixture
def lonely(new_server, new_port, web):
    """A server whose broker is down."""
    return new_server(TABLE, new_port(), server={"http": web.address}).start()


def listening_ports(server):
    links = set()
    for descriptor in Path(f"/proc/{server.pid}/fd").iterdir():
        with contextlib.suppress(FileNotFoundError):
            links.add(str(descriptor.readlink()))
    tables = [Path(f"/proc/{server.pid}/net/{name}") for name in ("tcp", "tcp6")]
    rows = [line.split() for t in tables if t.exists() for line in t.read_text().splitlines()]
    return [int(r[1][-4:], 16) for r in rows if r[3] == "0A" and f"socket:[{r[9]}]" in links]


def is_hung_up(connection):
    try:
        return connection.recv(4096) == b""
    except ConnectionError:
        return True


def test_a_port_is_opened_only_when_asked_for(lonely, web, new_server, new_port):
    assert listening_ports(lonely) == [web.number]
    assert listening_ports(new_server(TABLE, new_port()).start()) == []


def test_a_port_in_use_is_named(lonely, web, new_server, new_port):
    second = new_server(TABLE, new_port(), server={"http": web.address})
    said = second.ktabled("run", status=1).stderr
    assert f"cannot listen on {web.address}: Address already in use" in said
    assert not second.socket.exists()


def test_health_ignores_kafka(lonely, web):
    assert web.get("/healthz") == (200, "ok\n")
    assert web.get("/healthz?probe=1", "HEAD") == (200, "")
    assert web.get("/readyz")[0] == 503
    run(PROMTOOL, "check", "metrics", stdin=web.get("/metrics")[1])
    assert 'ktabled_table_confirmed_age_seconds{table="t"}' not in web.metrics()


def test_readiness_says_which_table_and_why(kafka, new_server, web):
    full, empty = kafka.topic("full"), kafka.topic("empty")
    kafka.produce(full, [row("ann", "a")])
    config = f"[table full]\ntopic = {full}\n[table empty]\ntopic = {empty}\n"
    server = new_server(config, server={"http": web.address}).start()
    server.wait_table("full", state="ready")
    wait_until(lambda: "never held" in server.table("empty")["reason"])
    assert web.get("/readyz") == (
        503,
        f"table empty is loading: {server.table('empty')['reason']}\n",
    )
    kafka.produce(empty, [row("ann", "a")])
    server.wait_ready()
    assert web.get("/readyz") == (200, "ready\n")


def test_metrics_count_what_happened_and_hold_no_data(kafka, new_server, web):
    job = BlacklistJob(kafka)
    hour_ago = int(time.time() - 3600) * 1000
    rows = [row("key-ann", "hash-a"), row("key-bob", "hash-b"), Record("key-bad", b"{")]
    kafka.produce(job.table, [record._replace(timestamp=hour_ago) for record in rows])
    kafka.produce(
        job.source,
        [message("key-ann", 1, "hash-a")] * 2
        + [message("key-ann", 2)] * 4
        + [message("key-ann", 3, amount=0), Record("key-ann", b"{")]
        + [Record("key-ann", {"id": 4})] * 2,
    )
    server = new_server(job.config(), server={"http": web.address}).start()
    server.wait_stream("messages", in_=10, out=4, dead_lettered=1, lag=0)
    server.call("mget", "blacklist", ["key-ann", "key-bob", "key-cat"])
    with pytest.raises(RpcError):
        server.call("mget", "blacklist", ["key-ann", "key-bad", "key-cat"])

    text, metrics = web.get("/metrics")[1], web.metrics()
    run(PROMTOOL, "check", "metrics", stdin=text)
    assert "key-" not in text
    assert "hash-" not in text
    line = server.config_file.read_text().split("keep_if")[0].count("\n") + 1
    table, stream = 'table="blacklist"', 'stream="messages"'
    expected = {
        f'ktabled_table_state{{{table},state="ready"}}': 1,
        f'ktabled_table_state{{{table},state="loading"}}': 0,
        f"ktabled_table_rows{{{table}}}": 3,
        f"ktabled_table_bad_rows{{{table}}}": 1,
        f"ktabled_table_newest_row_age_seconds{{{table}}}": pytest.approx(3660, abs=60),
        f'ktabled_stream_state{{{stream},state="running"}}': 1,
        f"ktabled_stream_in_total{{{stream}}}": 10,
        f"ktabled_stream_out_total{{{stream}}}": 4,
        f"ktabled_stream_filtered_total{{{stream}}}": 3,
        f"ktabled_stream_dropped_total{{{stream}}}": 2,
        f"ktabled_stream_dead_lettered_total{{{stream}}}": 1,
        f'ktabled_stream_unknowns_total{{{stream},step="keep_if line {line}"}}': 2,
        f'ktabled_lookups_total{{{table},result="found"}}': 2,
        f'ktabled_lookups_total{{{table},result="not_found"}}': 1,
        f'ktabled_lookups_total{{{table},result="bad_row"}}': 1,
        f'ktabled_lookups_total{{{table},result="error"}}': 2,
        'ktabled_lookup_duration_seconds_bucket{le="+Inf"}': 2,
        "ktabled_lookup_duration_seconds_count": 2,
    }
    assert {name: metrics.get(name) for name in expected} == expected


@pytest.mark.parametrize(
    ("request_", "status"),
    [
        (b"GET /<script> HTTP/1.1\r\n\r\n", 404),
        (b"DELETE /metrics HTTP/1.1\r\n\r\n", 501),
        (b"\x00\xff nonsense\r\n\r\n", 400),
        (b"GET /healthz HTTP/1.1\r\nX: " + b"x" * 20_000, 400),
        (b"GET /healthz HTTP/1.1\r\nContent-Length: 9999999999\r\n\r\n", 413),
    ],
    ids=["path", "method", "garbage", "header", "body"],
)
def test_a_bad_request_is_refused(lonely, web, request_, status):
    with web.connect() as connection:
        connection.sendall(request_)
        answer = connection.makefile("rb").read()
    assert int(answer.split()[1]) == status
    assert b"<script>" not in answer
    assert web.get("/healthz")[0] == 200


def test_idle_connections_neither_pile_up_nor_shut_out_a_probe(lonely, web, cleanup):
    idle = [cleanup.enter_context(web.connect()) for _ in range(400)]
    assert web.get("/healthz")[0] == 200
    assert all(is_hung_up(connection) for connection in idle[:272])
    wait_until(lambda: len(list(Path(f"/proc/{lonely.pid}/fd").iterdir())) < 200, timeout=5)


@pytest.mark.slow
def test_a_client_that_trickles_is_cut_off(lonely, web):
    with web.connect() as connection:
        connection.sendall(b"GET /healthz HTTP/1.1\r\nX: ")

        def refuses_a_byte():
            try:
                connection.sendall(b"x")
            except ConnectionError:
                return True
            return False

        wait_until(refuses_a_byte, "the server to hang up", timeout=20)
