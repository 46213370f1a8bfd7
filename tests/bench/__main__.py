"""Measure ktabled beside its peers, in one run on one machine, and check everyone's output.

examples:
  ops/bench                          the main workload, in 10 to 20 minutes
  ops/bench --scale 0.2 lz4 zstd     a quick trial of two others
  ops/bench --publish '*'            everything, written into docs/benchmarks.md
"""

import argparse
import os
import re
import shutil
import signal
import subprocess
import tempfile
from contextlib import ExitStack
from fnmatch import fnmatch
from pathlib import Path

from bench import lookups, snapshots, streams
from bench.publish import publish
from bench.results import Result, markdown, write_json
from bench.suite import Bench, Workload, say
from harness.programs import rdkafka_of

SUITES = [streams, lookups, snapshots]
WORKLOADS: dict[str, Workload] = {w.name: w for suite in SUITES for w in suite.WORKLOADS}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="ops/bench",
        description=__doc__,
        epilog="workloads:\n" + "".join(f"  {n:22} {w.summary}\n" for n, w in WORKLOADS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("names", nargs="*", default=["main"], metavar="WORKLOAD", help="a name or a glob pattern")
    add("--scale", type=float, default=1.0, help="multiplies the numbers of rows and messages")
    add("--alone", action="store_true", help="measure only ktabled")
    add("--profile", type=Path, metavar="FILE", help="have perf record ktabled at work")
    add("--json", type=Path, metavar="FILE", help="also write the results there")
    add("--publish", action="store_true", help="merge the results into docs/benchmarks.md")
    args = parser.parse_args()
    if args.publish and (args.scale != 1 or args.alone or args.profile):
        parser.error("only full, undisturbed runs are published")
    if args.profile and not shutil.which("perf"):
        parser.error("--profile needs perf, which Debian has in linux-perf")
    for pattern in args.names:
        if not any(fnmatch(name, pattern) for name in WORKLOADS):
            parser.error(f"no workload is named {pattern}; --help lists them")
    return args


def describe_machine(build: Path) -> str:
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    java = subprocess.check_output(["java", "--version"], text=True).split()[1].split("-")[0]
    gcc = subprocess.check_output(["cc", "-dumpversion"], text=True).strip()
    cores = f"{os.process_cpu_count()} cores of {processor[1] if processor else 'a CPU'}"
    return ", ".join([cores, f"{memory:.0f} GiB", f"GCC {gcc}", f"Java {java}", rdkafka_of(build)])


def measure(workload: Workload, args: argparse.Namespace) -> Result:
    say(f"{workload.name}: {workload.summary}")
    with tempfile.TemporaryDirectory(prefix="ktabled-bench-") as folder, ExitStack() as cleanup:
        bench = Bench(Path(folder), cleanup, args.scale, args.alone, args.profile)
        figures = workload.run(bench)
    return Result(workload.name, workload.summary, describe_machine(bench.build), list(figures))


def main() -> None:
    args = parse_arguments()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the broker is stopped
    results = []
    for name, workload in WORKLOADS.items():
        if any(fnmatch(name, pattern) for pattern in args.names):
            results.append(measure(workload, args))
            print(markdown(results[-1]), flush=True)
            if args.json:
                write_json(results, args.json)
            if args.publish:
                publish(results, list(WORKLOADS))


if __name__ == "__main__":
    main()
