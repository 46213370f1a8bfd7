"""Real brokers and real binaries, for the scenarios and the benchmark."""

from harness.cluster import Cluster
from harness.kafka import Kafka, Record
from harness.peer import Peer
from harness.programs import BUILD, DEPS, ROOT, run
from harness.server import RpcError, Server
from harness.waiting import wait_until

__all__ = [
    "BUILD",
    "DEPS",
    "ROOT",
    "Cluster",
    "Kafka",
    "Peer",
    "Record",
    "RpcError",
    "Server",
    "run",
    "wait_until",
]
