"""What snapshots, restore, sync and a nightly reload cost."""

from bench.snapshots.copies import Copies
from bench.snapshots.reloads import Reloads

WORKLOADS = [
    Copies("snapshot", "snapshot, restore and sync of 1M rows", 1_000_000),
    Copies("snapshot-10m", "snapshot, restore and sync of 10M rows", 10_000_000),
    Reloads("reload", "full reloads of 1M rows while running", 1_000_000),
    Reloads("reload-10m", "full reloads of 10M rows while running", 10_000_000),
]
