"""What the socket answers."""

import json
import random

import msgpack
import pytest

from harness import RpcError, wait_until
from harness.kafka import unique
from harness.wire import Wire, request


def refusal(server, method, *params):
    with pytest.raises(RpcError) as caught:
        server.call(method, *params)
    return caught.value


def pages(server, prefix, **options):
    after = None
    while True:
        page = server.call("scan", "t", prefix, {**options, "after": after})
        yield page["rows"]
        if (after := page["next"]) is None:
            return


def test_any_bytes_are_a_key(serve_rows):
    keys = [b"", b"\0", b"\xff\xfe", b"k" * 600, b"k" * 100_000, "é".encode()]
    server = serve_rows([(key, number) for number, key in enumerate(keys)])
    assert server.call("mget", "t", [*keys, "é", b"k" * 601]) == [0, 1, 2, 3, 4, 5, 5, None]
    assert sorted(key for page in pages(server, None, limit=1) for key, _ in page) == sorted(keys)


def test_a_bad_row_is_an_error_for_its_key_alone(serve_rows):
    server = serve_rows([("a", 1), ("b", 2), ("secret-key", "{secret-value")])
    for method, keys in [("get", "secret-key"), ("mget", ["a", "secret-key"]), ("scan", "")]:
        error = refusal(server, method, "t", keys)
        assert error.code == "bad_row"
        assert "offset 2" in error.message
        assert "secret" not in error.message
    good, bad, absent = server.call("mget", "t", ["a", "secret-key", "c"], {"partial": True})
    assert (good, bad.code, absent) == (1, 1, None)
    assert server.get("t", "b") == 2


def test_a_table_that_is_not_ready_never_says_not_found(new_server):
    server = new_server(f"[table t]\ntopic = {unique('missing')}").start()
    for options in [{}, {"stale": True}, {"fresh": True}]:
        for method, keys in [("get", "a"), ("mget", ["a"]), ("mget", []), ("scan", "")]:
            assert refusal(server, method, "t", keys, options).code == "not_ready"
    assert server.table("t")["lookups"]["not_ready"] == 6


def test_wrong_requests_are_named_and_cost_nothing_else(serve_rows):
    server = serve_rows([("a", 1)])
    for call, cause in [
        (["put", "t", "a"], "no such method; there are: get mget"),
        (["get", "t"], "[table, key, options?]"),
        (["get", "t", 7], "a key must be a str or a bin"),
        (["get", "t", None], "a key must be"),
        (["mget", "t", "a"], "must be an array"),
        (["get", "t", "a", {"frsh": True}], "no such option"),
        (["get", "t", "a", {"fresh": 1}], "true or false"),
        (["get", "t", "a", ["fresh"]], "must be a map"),
        (["scan", "t", "", {"limit": 0}], "from 1 to 10000"),
        (["pause", "t"], "no such stream"),
    ]:
        error = refusal(server, *call)
        assert (error.code, cause in error.message) == ("bad_request", True), error
    assert refusal(server, "get", "T", "a").message == "no such table; did you mean t?"
    with Wire(server) as wire:
        wire.send(msgpack.packb([0, 5, "get"]) + request(6, "get", "t", "a"))
        assert [wire.reply(), wire.reply()] == [(5, "bad_request", None), (6, None, 1)]


def test_a_long_run_of_deleted_keys_does_not_hold_the_server_for_one_page(serve_rows):
    server = serve_rows([("a", 1), *((f"m{number}", None) for number in range(25_000)), ("z", 2)])
    assert list(pages(server, "")) == [[[b"a", 1]], [], [[b"z", 2]]]
    assert len(server.ktable("scan", "t").stdout.splitlines()) == 2


def test_a_scan_pages_by_rows_and_by_bytes(serve_rows, kafka):
    small = [(f"s{number:04}".encode(), number) for number in range(2500)]
    large = [(f"l{number}", json.dumps("x" * 600_000)) for number in range(5)]
    server = serve_rows([*small, *large, ("s0007", None)])
    del small[7]
    found = list(pages(server, "s"))
    assert [len(page) for page in found] == [1000, 1000, 499]
    assert [tuple(row) for page in found for row in page] == small
    assert [len(page) for page in pages(server, "l")] == [2, 2, 1]
    assert list(pages(server, "none")) == [[]]

    scan = pages(server, "s249", limit=9, fresh=True)
    assert len(next(scan)) == 9
    kafka.produce(server.topic, [("s2498", None), ("s2499", "-1")])
    assert list(scan) == [[[b"s2499", -1]]]


@pytest.mark.threads
def test_fresh_sees_what_was_just_written(serve_rows, kafka):
    server = serve_rows([("a", 0)])
    producer = kafka.producer({"linger.ms": 0})
    for number in range(1, 100):
        kafka.produce(server.topic, [("a", number)], producer)
        assert server.get("t", "a", fresh=True) == number


def test_pipelined_requests_are_all_answered_before_the_close(serve_rows):
    server = serve_rows([("a", 1)])
    with Wire(server) as wire:
        asked = range(5000)
        wire.send(b"".join(request(n, "get", "t", "a", {"fresh": n % 3 == 0}) for n in asked))
        wire.finish_sending()
        assert sorted(iter(wire.reply, None)) == [(n, None, 1) for n in asked]
    assert server.table("t")["lookups"]["found"] == len(asked)


def test_looking_ahead_at_pipelined_requests_changes_no_answer(serve_rows):
    rows = {f"key{n}": n for n in range(0, 200, 2)} | {"long" * 200: -1}
    server = serve_rows(rows.items())
    rng = random.Random(1)
    sent, due = b"", []
    for number in range(3000):
        keys = rng.choices([*rows, *(f"key{n}" for n in range(1, 200, 2))], k=rng.randrange(1, 70))
        found = [rows.get(key) for key in keys]
        usual = (("get", "t", keys[0]), None, found[0])
        others = [
            (("get", "t", keys[0], {"stale": True}), None, found[0]),
            (("mget", "t", keys), None, found),
            (("get", "other", keys[0]), "no_table", None),
            (("get", "t"), "bad_request", None),
            (("get", "t", keys[0], {}, "more"), "bad_request", None),
        ]
        call, *reply = usual if rng.random() < 0.9 else rng.choice(others)
        sent += request(number, *call)
        due.append((number, *reply))
    with Wire(server) as wire:
        wire.send(sent)
        assert [wire.reply() for _ in due] == due


@pytest.mark.slow
def test_without_a_broker_fresh_waits_alone_and_stale_is_a_choice(serve_rows, new_cluster):
    cluster = new_cluster()
    server = serve_rows([("a", 1)], cluster, "max_staleness = 2s")
    cluster.kill()
    with Wire(server) as wire:
        with Wire(server) as vanishing:
            vanishing.send(request(1, "get", "t", "a", {"fresh": True}))
        wire.send(request(1, "get", "t", "a", {"fresh": True, "stale": True}))
        wire.send(request(2, "get", "t", "a", {"stale": True}))
        assert wire.reply() == (2, None, 1)
        server.wait_table("t", state="stale")
        wire.send(request(3, "get", "t", "a", {"stale": True}) + request(4, "get", "t", "a"))
        assert [wire.reply(), wire.reply()] == [(3, None, 1), (4, "stale", None)]
        assert wire.reply() == (1, "not_ready", None)

    cluster.start()
    wait_until(lambda: server.ktable("get", "t", "a", "--fresh", status=None).stdout == "1\n")
