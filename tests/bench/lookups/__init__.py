"""Lookups over the socket, beside Redis."""

from bench.lookups.workload import Lookups

WORKLOADS = [
    Lookups("lookups", "lookups in 1M rows", 1_000_000),
    Lookups("lookups-10m", "lookups in 10M rows", 10_000_000),
]
