"""What a running process costs."""

import re
import signal
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Usage:
    cpu_seconds: float
    heap_mb: float  # anonymous resident memory
    mapped_mb: float  # resident pages of files, which the kernel can take back


def usage_of(pid: int) -> Usage:
    status = Path(f"/proc/{pid}/status").read_text()
    mb = {kind: int(kib) * 1024 / 1e6 for kind, kib in re.findall(r"Rss(\w+):\s+(\d+)", status)}
    # As clock_getcpuclockid(3) numbers it; /proc counts only in hundredths of a second.
    cpu_clock = ~pid << 3 | 2
    return Usage(time.clock_gettime(cpu_clock), mb["Anon"], mb["File"] + mb["Shmem"])


@contextmanager
def profiling(pid: int, output: Path | None) -> Iterator[None]:
    """Have perf record the process meanwhile, if an output is given."""
    if output is None:
        yield
        return
    with subprocess.Popen(["perf", "record", "-q", "-o", output, "-p", str(pid)]) as perf:
        try:
            yield
        finally:
            perf.send_signal(signal.SIGINT)
