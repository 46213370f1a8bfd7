"""Each fault, written once for both programs. It ends by saying which keys ought to be blocked."""

import itertools
import time
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from faults.trial import Trial
from harness import Record, wait_until
from harness.blacklist import row
from harness.daemon import away
from harness.gate import names
from harness.kafka import unique
from harness.tables import QUICK_COMPACTION

OLD = names("old", 20)
NOT_COMPACTED = {"cleanup.policy": "delete"}


def just_after_its_row(trial: Trial) -> str:
    trial.start_blocking(OLD)
    producer = trial.kafka.producer({"linger.ms": 0})
    ids: list[int] = []
    for key in names("new", 2000):
        trial.block([key], producer=producer)
        ids += trial.send([key], producer=producer)
    return trial.share_leaked(ids)


def after_a_load(trial: Trial) -> str:
    trial.start_blocking(OLD)
    keys = names("new", 200_000)
    with away(trial.program, "frozen"):
        trial.block(keys)
        ids = trial.send(keys[::200])
    return trial.share_leaked(ids)


def recreated(size: int, state: str, trial: Trial) -> str:
    trial.start_blocking(OLD)
    with away(trial.program, state):
        trial.recreate_table()
        trial.block(new := names("new", size))
    return trial.judge(blocked=new, free=OLD)


def cluster_replaced(state: str, trial: Trial) -> str:
    trial.start_blocking(OLD)
    with away(trial.program, state):
        trial.kafka.replace()
        trial.kafka.create_topic(trial.table, config={"cleanup.policy": "compact"})
        trial.block(new := names("new", 50))
        trial.kafka.create_topic(trial.job.source)
        trial.kafka.create_topic(trial.job.sink)
    return trial.judge(blocked=new, free=OLD)


def partitions_added(trial: Trial) -> str:
    trial.start_blocking(OLD)
    trial.kafka.grow_topic(trial.table, 4)
    trial.block(new := names("new", 20))
    trial.unblock(OLD)
    return trial.judge(blocked=new, free=OLD)


def split_keys(order: list[int], trial: Trial) -> str:
    """Partition 1 has the newer record of each key."""
    trial.recreate_table(partitions=2)
    trial.start_blocking(OLD)
    now = int(time.time() * 1000)
    records = [
        [Record("listed", None), row("deleted", "h")],
        [row("listed", "h"), Record("deleted", None)],
    ]
    for number in order:
        placed = [r._replace(partition=number, timestamp=now + number) for r in records[number]]
        trial.kafka.produce(trial.table, placed)
        time.sleep(2)  # so that they are read in this order too
    return trial.judge(blocked=["listed"], free=["deleted"])


def delete_purged(trial: Trial) -> str:
    trial.recreate_table(config=QUICK_COMPACTION)
    trial.start_blocking(["gone", "kept"])
    fillers = itertools.count()

    def purged() -> bool:
        trial.block([f"filler{next(fillers)}"])  # segments close only when written to
        return all(record.key != b"gone" for record in trial.kafka.consume(trial.table))

    with away(trial.program, "stopped"):
        trial.unblock(["gone"])
        wait_until(purged, "compaction to remove the delete")
    return trial.judge(blocked=["kept"], free=["gone"])


def retention_passed(trial: Trial) -> str:
    trial.recreate_table(config=NOT_COMPACTED)
    trial.start_blocking(OLD)
    with away(trial.program, "stopped"):
        trial.block(["unread"])
        trial.kafka.empty_partition(trial.table, 0)
        trial.block(["late"])
    return trial.judge(blocked=[*OLD, "unread", "late"])


def partition_emptied(trial: Trial) -> str:
    trial.recreate_table(partitions=2, config=NOT_COMPACTED)
    trial.start_blocking(OLD)
    with away(trial.program, "stopped"):
        trial.kafka.empty_partition(trial.table, 0)
    return trial.judge(blocked=[r.key.decode() for r in trial.kafka.consume(trial.table)])


def transaction(ending: str, trial: Trial) -> str:
    """It adds one row and deletes another, before the first start."""
    trial.block(["kept", "old"])
    loader = trial.kafka.producer({"transactional.id": unique("loader")})
    loader.begin_transaction()
    trial.block(["new"], producer=loader)
    trial.unblock(["old"], producer=loader)
    if ending == "commit":
        loader.commit_transaction()
    elif ending == "abort":
        loader.abort_transaction()
    trial.start()
    blocked, free = ("new", "old") if ending == "commit" else ("old", "new")
    return trial.judge(blocked=["kept", blocked], free=[free])


def unreadable_row(asked: str, trial: Trial) -> str:
    trial.start_blocking(OLD)
    trial.kafka.produce(trial.table, [("unreadable", '{"hashes": "h')])
    return trial.judge(blocked=[asked])


def topic_missing(trial: Trial) -> str:
    trial.kafka.delete_topic(trial.table)
    return not_loaded_yet(trial)


def not_loaded_yet(trial: Trial) -> str:
    trial.start()
    return trial.judge(blocked=OLD)


def half_loaded(trial: Trial) -> str:
    trial.block(OLD[:10])
    trial.start(min_rows=len(OLD))
    return trial.judge(blocked=OLD)


class Fault(NamedTuple):
    title: str
    run: Callable[[Trial], str]
    alone: bool = False  # it needs the broker, or the processors, to itself


FAULTS = [
    Fault("each message is written just after its row", just_after_its_row, alone=True),
    Fault("messages follow a 200,000-row load, while frozen", after_a_load, alone=True),
    *(
        Fault(f"topic recreated {length}, while {state}", partial(recreated, size, state))
        for length, size in (("shorter", 5), ("longer", 50))
        for state in ("stopped", "frozen", "running")
    ),
    *(
        Fault(f"cluster replaced, while {state}", partial(cluster_replaced, state), alone=True)
        for state in ("stopped", "running")
    ),
    Fault("partitions added, while running", partitions_added),
    Fault("a key in two partitions, the newer record read last", partial(split_keys, [0, 1])),
    Fault("a key in two partitions, the newer record read first", partial(split_keys, [1, 0])),
    Fault("a delete purged by compaction, while stopped", delete_purged),
    Fault("retention removed an unread row, while stopped", retention_passed),
    Fault("a partition emptied, while stopped", partition_emptied),
    Fault("a committed transaction, its marker last", partial(transaction, "commit")),
    Fault("an aborted transaction", partial(transaction, "abort")),
    Fault("a transaction left open", partial(transaction, "none")),
    Fault("an unreadable row, and messages for other keys", partial(unreadable_row, OLD[0])),
    Fault("an unreadable row, and a message for its key", partial(unreadable_row, "unreadable")),
    Fault("the topic is missing", topic_missing),
    Fault("the topic is not loaded yet", not_loaded_yet),
    Fault("the topic is half loaded, with `min_rows` set", half_loaded),
]
