"""Put ktabled and Kafka Streams through the same faults of a table's topic, and say what each did.

examples:
  ops/faults transaction    the faults with that word in their title
  ops/faults --publish      all of them, written into docs/faults.md
"""

import argparse
import signal
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path

from faults.cases import FAULTS, Fault
from faults.programs import KafkaStreams, Ktabled, Program
from faults.trial import Trial
from harness import DEPS, ROOT, Cluster
from harness.pages import fill_page
from harness.programs import rdkafka_of
from harness.tables import QUICK_CLEANER

PROGRAMS: list[type[Program]] = [KafkaStreams, Ktabled]
AT_ONCE = 2  # of each program
BROKER = {**QUICK_CLEANER, "auto.create.topics.enable": "false"}
PAGE = ROOT / "docs/faults.md"

Outcomes = dict[tuple[Fault, type[Program]], str]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="ops/faults", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("words", nargs="*", metavar="TEXT", help="part of a fault's title")
    add("--patience", type=int, default=30, metavar="SECONDS", help="time to recover; default 30")
    add("--logs", type=Path, metavar="FOLDER", help="keep the logs in this new folder")
    add("--publish", action="store_true", help="write the table into docs/faults.md")
    args = parser.parse_args()
    if args.publish and args.words:
        parser.error("only full runs are published")
    if args.patience < 10:
        parser.error("--patience must be at least 10")
    if args.logs and args.logs.exists():
        parser.error(f"{args.logs} exists already")
    for word in args.words:
        if not any(word in fault.title for fault in FAULTS):
            parser.error(f"no fault has '{word}' in its title; docs/faults.md lists them")
    return args


def observe(faults: list[Fault], folder: Path, patience: int) -> Outcomes:
    def attempt(fault: Fault, kind: type[Program]) -> str:
        home = folder / f"{FAULTS.index(fault) + 1}-{kind.__name__}"
        with closing(Trial(kafka, kind, home, patience)) as trial:
            outcome = fault.run(trial)
        print(f"==> {fault.title}: {kind.name}: {outcome}", file=sys.stderr, flush=True)
        return outcome

    with ExitStack() as stack:
        kafka = stack.enter_context(closing(Cluster(folder / "kafka", properties=BROKER)))
        pools = {kind: ThreadPoolExecutor(AT_ONCE) for kind in PROGRAMS}
        for pool in pools.values():
            stack.callback(pool.shutdown, cancel_futures=True)
        trials = [(fault, kind) for fault in faults for kind in PROGRAMS]
        outcomes = {(f, k): attempt(f, k) for f, k in trials if f.alone}
        running = {(f, k): pools[k].submit(attempt, f, k) for f, k in trials if not f.alone}
        return outcomes | {trial: future.result() for trial, future in running.items()}


def markdown(faults: list[Fault], outcomes: Outcomes, patience: int) -> str:
    [jar] = DEPS.glob("peer/kafka-streams-*.jar")
    rows = [["fault", *(kind.name for kind in PROGRAMS)], ["---"] * (1 + len(PROGRAMS))]
    rows += [[fault.title, *(outcomes[fault, kind] for kind in PROGRAMS)] for fault in faults]
    return (
        f"Kafka Streams {jar.stem.rpartition('-')[2]}, and ktabled on {rdkafka_of()}, "
        f"each with {patience} s to recover.\n\n" + "".join(f"| {' | '.join(r)} |\n" for r in rows)
    )


def main() -> None:
    args = parse_arguments()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the broker is stopped
    faults = [fault for fault in FAULTS if any(word in fault.title for word in args.words or [""])]
    with tempfile.TemporaryDirectory(prefix="ktabled-faults-") as scratch:
        outcomes = observe(faults, (args.logs or Path(scratch)).resolve(), args.patience)
    print(table := markdown(faults, outcomes, args.patience))
    if args.publish:
        fill_page(PAGE, "ops/faults --publish", table)


if __name__ == "__main__":
    main()
