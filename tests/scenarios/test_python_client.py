"""The package in client/python."""

import asyncio
import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import ktable
from harness import ROOT, run

NUMBERS = [(f"n{number:04}", number) for number in range(2500)]


@pytest.fixture
def server(serve_rows):
    return serve_rows([*NUMBERS, ("bad", "{"), (b"x\xff", [])])


@pytest.fixture
def client(server):
    with ktable.Client(server.socket) as client:
        yield client


def test_lookups(client):
    assert (client.get("t", "n0007"), client.get("t", b"none")) == (7, None)
    assert client.get("t", "n0007", meta=True, fresh=True)["offset"] == 7
    assert client.mget("t", (f"n{n:04}" for n in range(25_000))) == [*range(2500), *[None] * 22_500]
    assert list(client.scan("t", "n", fresh=True)) == NUMBERS
    assert list(client.scan("t", "x")) == [(b"x\xff", [])]
    assert list(client.scan("t", b"n0001")) == [(b"n0001", 1)]
    assert client.status()["tables"]["t"]["bad_rows"] == 1


def test_errors_are_never_answers(client):
    with pytest.raises(ktable.BadRowError, match="key 2 of 2"):
        client.mget("t", ["n0001", "bad"])
    good, bad = client.mget("t", ["n0001", "bad"], partial=True)
    assert (good, type(bad)) == (1, ktable.BadRowError)
    with pytest.raises(ktable.NoTableError):
        client.mget("u", [])
    with pytest.raises(ktable.TooLargeError):
        client.get("t", "k" * (16 << 20))
    assert client.get("t", "n0002") == 2


def test_a_programming_mistake_is_not_taken_for_trouble_at_the_server(client):
    with pytest.raises(TypeError, match="list of keys"):
        client.mget("t", "n0001")
    with pytest.raises(TypeError, match="'frsh'"):
        client.mget("t", ["n0001"], frsh=True)
    with pytest.raises(TypeError, match="'partial'"):
        client.get("t", "bad", partial=True)
    for kind in (ktable.Client, ktable.AsyncClient):
        with pytest.raises(ValueError, match="None to wait for ever"):
            kind(timeout=0)


def test_a_late_reply_answers_nothing_else_and_a_restart_is_survived(server):
    with ktable.Client(server.socket, timeout=1) as client:
        server.freeze()
        with pytest.raises(ktable.TimedOutError):
            client.get("t", "n0001")
        server.thaw()
        assert client.get("t", "n0002") == 2
        server.restart()
        server.wait_ready()
        assert client.get("t", "n0003") == 3
        server.stop()
        with pytest.raises(ktable.UnreachableError, match=f"{server.socket}: there is no such"):
            client.status()


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_threads_and_forked_children_get_their_own_answers(client):
    def all_right(start):
        return all(client.get("t", key) == number for key, number in NUMBERS[start::4])

    with ThreadPoolExecutor(4) as threads:
        assert all(threads.map(all_right, range(4)))
    if (child := os.fork()) == 0:
        right = False
        try:
            right = all_right(1)
        finally:
            os._exit(not right)
    assert all_right(2)
    assert os.waitpid(child, 0)[1] == 0


def test_asyncio_tasks_share_a_connection(server):
    async def session():
        async with ktable.AsyncClient(server.socket, timeout=5) as client:
            gets = [client.get("t", key, fresh=number % 2 == 0) for key, number in NUMBERS]
            assert await asyncio.gather(*gets) == [*range(2500)]
            assert [row async for row in client.scan("t", "n")] == NUMBERS

            server.freeze()
            with pytest.raises(asyncio.TimeoutError):
                await asyncio.wait_for(client.get("t", "n0001"), 0.05)
            server.thaw()
            assert await client.mget("t", ["n0002", "none"]) == [2, None]

            server.restart()
            server.wait_ready()
            assert (await client.status())["tables"]["t"]["state"] == "ready"

        server.freeze()
        connecting = asyncio.create_task(client.get("t", "n0001"))
        await asyncio.sleep(0)
        await client.close()
        with pytest.raises(ktable.UnreachableError, match="closed"):
            await connecting
        server.thaw()

        async with ktable.AsyncClient(server.socket, timeout=0.05) as impatient:
            server.freeze()
            with pytest.raises(ktable.TimedOutError):
                await impatient.status()

    asyncio.run(session())


def pip(*arguments):
    run(sys.executable, "-m", "pip", "--quiet", *arguments, timeout=300)


def wheel_of(checkout):
    pip("wheel", "--no-deps", "--wheel-dir", checkout, checkout / "client/python")
    return next(checkout.glob("ktable-*.whl"))


def git_url_of(checkout):
    git = ["/usr/bin/env", "git", "-C", checkout, "-c", "user.name=test", "-c", "user.email=test"]
    for command in [["init"], ["add", "."], ["commit", "--message=test"]]:
        run(*git, *command)
    return f"git+{checkout.as_uri()}#subdirectory=client/python"


@pytest.mark.slow
@pytest.mark.parametrize("source_of", [wheel_of, git_url_of])
def test_it_installs_and_works_outside_the_checkout(server, tmp_path, source_of):
    checkout, installed = tmp_path / "checkout", tmp_path / "installed"
    shutil.copytree(ROOT / "client/python", checkout / "client/python")
    pip("install", "--target", installed, source_of(checkout))
    shutil.rmtree(checkout)
    assert (installed / "ktable/py.typed").exists()
    program = "import ktable; print(ktable.__file__, ktable.Client().get('t', 'n0042'))"
    env = {"PYTHONPATH": str(installed), "KTABLE_SOCKET": str(server.socket)}
    done = run(sys.executable, "-S", "-c", program, env=env)
    assert done.stdout == f"{installed}/ktable/__init__.py 42\n"
