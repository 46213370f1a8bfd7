"""Fixtures for the scenarios; tests/README.md shows them in use."""

import itertools
import os
from contextlib import ExitStack, closing

import pytest

from harness import Cluster, Kafka, Peer, Server
from harness.kafka import unique
from harness.listing import Listing
from harness.web import Port


@pytest.fixture(scope="session")
def kafka(tmp_path_factory):
    """The broker that all tests share. Leave it running, and use topics of your own."""
    if address := os.environ.get("KTABLED_KAFKA"):
        yield Kafka(address)
    else:
        with closing(Cluster(tmp_path_factory.mktemp("kafka"))) as shared:
            yield shared


@pytest.fixture
def cleanup():
    """An ExitStack that unwinds when the test ends."""
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def new_port(cleanup):
    """Reserve a loopback Port. As a `cluster`, it is one that is down."""
    return lambda: cleanup.enter_context(closing(Port()))


@pytest.fixture
def new_cluster(tmp_path, cleanup):
    """Start a private cluster. Takes the keywords of Cluster."""
    numbers = itertools.count(1)

    def start(**options):
        cluster = Cluster(tmp_path / f"kafka{next(numbers)}", **options)
        return cleanup.enter_context(closing(cluster))

    return start


@pytest.fixture
def new_server(request, tmp_path, cleanup):
    """Make a Server, not yet started, on the shared broker or on `cluster`.

    Takes the keywords of Server. One test's servers share their consumer groups, and each must stop
    cleanly at the end.
    """
    numbers = itertools.count(1)
    suffix = unique("")

    def make(config, cluster=None, **options):
        address = (cluster or request.getfixturevalue("kafka")).address
        folder = tmp_path / f"s{next(numbers)}"
        server = Server(folder, address, config, group_suffix=suffix, **options)
        return cleanup.enter_context(closing(server))

    return make


@pytest.fixture
def new_peer(request, tmp_path, cleanup):
    """Make a Kafka Streams Peer, not yet started. Takes `cluster` and the keywords of Peer."""
    numbers = itertools.count(1)

    def make(cluster=None, **options):
        address = (cluster or request.getfixturevalue("kafka")).address
        peer = Peer(tmp_path / f"peer{next(numbers)}", address, **options)
        return cleanup.enter_context(closing(peer))

    return make


@pytest.fixture
def new_listing(kafka, new_server, tmp_path):
    """Make a Listing, its server not yet started. `more` continues its [table list] section."""

    def make(more="", topic=None, partitions=3, config=None):
        topic = topic or kafka.topic("list", partitions, compact=True, config=config)
        server = new_server(f"[table list]\ntopic = {topic}\n{more}", env={"TMPDIR": str(tmp_path)})
        return Listing(kafka, topic, server)

    return make


@pytest.fixture
def serve_rows(kafka, new_server):
    """Start a server whose ready table `t` has these records; its topic is `server.topic`.

    Takes the keywords of new_server, and further `settings` of the table.
    """

    def serve(records, cluster=None, settings="", **options):
        broker = cluster or kafka
        topic = broker.topic("rows", compact=True)
        broker.produce(topic, records)
        server = new_server(f"[table t]\ntopic = {topic}\n{settings}", cluster, **options)
        server.topic = topic
        return server.start().wait_ready()

    return serve


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """Show the end of each log beside a failure."""
    report = yield
    if report.failed and (folder := (getattr(item, "funcargs", None) or {}).get("tmp_path")):
        for log in sorted(folder.glob("*/log")):
            report.sections.append((str(log), log.read_text(errors="replace")[-6000:]))
    return report
