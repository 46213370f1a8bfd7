"""The vectors of proto/, run by the server and by both clients, and a stock client."""

import asyncio
import json
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import aio_msgpack_rpc
import msgpack
import pytest

import ktable
from harness import ROOT, Record, run

VECTORS = json.loads((ROOT / "proto/vectors.json").read_text(encoding="utf-8"))
FOR_CLIENTS = VECTORS["exchanges"] + [
    {**failure, "call": ["get", "t", "ann"]} for failure in VECTORS["failures"]
]


@pytest.fixture
def server(serve_rows):
    return serve_rows([Record(*pair, 0, VECTORS["timestamp"]) for pair in VECTORS["records"]])


def test_the_server_gives_the_vectors_replies(server):
    with server.connect() as connection:
        for vector in VECTORS["exchanges"]:
            connection.sendall(bytes.fromhex(vector["request"]))
            reply = connection.recv(1000)
            if "error" in vector:
                assert msgpack.unpackb(reply)[2][0] == vector["error"], vector["name"]
            else:
                assert reply.hex() == vector["reply"], vector["name"]


def test_a_stock_client_needs_nothing_special(server):
    async def session():
        client = aio_msgpack_rpc.Client(*await asyncio.open_unix_connection(server.socket))
        with pytest.raises(aio_msgpack_rpc.error.RPCResponseError, match="no_table"):
            await client.call("get", "missing", "ann")
        await client.notify("get", "t", "ann")
        answers = await asyncio.gather(
            client.call("get", "t", "ann", {"fresh": True}),
            client.call("mget", "t", [b"falsy", "bob"]),
            client.call("status"),
        )
        client.close()
        return answers

    row, rows, status = asyncio.run(session())
    assert (row, rows) == ({"hashes": "h1,h2"}, [False, None])
    assert status["tables"]["t"]["state"] == "ready"


@contextmanager
def scripted_server(path, reply):
    """Answers one request, a byte at a time. Yields the future of that request."""

    def answer():
        with listener.accept()[0] as connection:
            request = msgpack.unpackb(connection.recv(1000))
            with suppress(ConnectionError):
                for byte in reply:
                    connection.send(bytes([byte]))
            return request

    with socket.socket(socket.AF_UNIX) as listener, ThreadPoolExecutor(1) as thread:
        listener.bind(str(path))
        listener.listen()
        listener.settimeout(30)
        yield thread.submit(answer)


def through_c(path, method, table, keys, options):
    arguments = ["scan" if method == "scan" else "get", *(f"--{name}" for name in options), table]
    done = run("ktable", "-s", path, *arguments, *keys if method == "mget" else [keys], status=None)
    if done.returncode == 2:
        return {"error": done.stderr.rpartition("(")[2].rstrip(")\n")}
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    if method == "get":
        return {"result": lines[0] if lines else None}
    return {"result": [x["value"] if method == "mget" else [x["key"], x["value"]] for x in lines]}


def through_python(path, method, table, keys, options):
    with ktable.Client(path) as client:
        result = getattr(client, method)(table, keys, **options)
        return {"result": [list(row) for row in result] if method == "scan" else result}


def through_asyncio(path, method, table, keys, options):
    async def ask():
        async with ktable.AsyncClient(path, timeout=2) as client:
            asked = getattr(client, method)(table, keys, **options)
            return [list(row) async for row in asked] if method == "scan" else await asked

    return {"result": asyncio.run(ask())}


def meaning(request):
    """A str and a bin are the same key, and a client may add `partial`."""
    kind, id_, method, (table, keys, *options) = request
    keys = [
        k if isinstance(k, bytes) else k.encode() for k in (keys if method == "mget" else [keys])
    ]
    return kind, id_, method, table, keys, {*((options and options[0]) or ())} - {"partial"}


@pytest.mark.parametrize("through", [through_c, through_python, through_asyncio])
@pytest.mark.parametrize("vector", FOR_CLIENTS, ids=lambda vector: vector["name"])
def test_a_client_runs_the_vectors(tmp_path_factory, through, vector):
    path = tmp_path_factory.mktemp("v") / "sock"
    method, table, keys, *options = vector["call"]
    with scripted_server(path, bytes.fromhex(vector["reply"])) as request:
        try:
            outcome = through(path, method, table, keys, options[0] if options else {})
        except ktable.Error as error:
            outcome = {"error": error.code}
    expected = {name: vector[name] for name in ("result", "error") if name in vector}
    assert json.dumps(outcome, sort_keys=True) == json.dumps(expected, sort_keys=True)
    if "request" in vector:
        assert meaning(request.result()) == meaning(
            msgpack.unpackb(bytes.fromhex(vector["request"]))
        )
