"""Where the binaries are, and how they are run."""

import os
import re
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from harness.waiting import PATIENCE

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / os.environ.get("KTABLED_BUILD", "build")
DEPS = ROOT / os.environ.get("KTABLED_DEPS", ".deps")

SANITIZER_REPORT = re.compile(r"(ERROR|WARNING|FATAL|SUMMARY): \w+Sanitizer|:\d+: runtime error: ")


def environment(extra: Mapping[str, str] | None = None) -> dict[str, str]:
    return {"UBSAN_OPTIONS": "print_stacktrace=1", **os.environ, **(extra or {})}


def assert_no_sanitizer_report(output: str) -> None:
    if report := SANITIZER_REPORT.search(output):
        raise AssertionError(f"sanitizer report:\n{output[max(0, report.start() - 200) :][:8000]}")


def run(
    program: str | Path,
    *arguments: object,
    stdin: str | bytes = "",
    env: Mapping[str, str] | None = None,
    status: int | None = 0,
    timeout: float = PATIENCE,
) -> subprocess.CompletedProcess[Any]:
    """Run a program of the build by name, or any other by its absolute path.

    It must exit with `status`, unless that is None. Standard output is bytes if `stdin` is, and
    otherwise text; standard error is always text.
    """
    __tracebackhide__ = True
    done: subprocess.CompletedProcess[Any] = subprocess.run(
        [BUILD / program, *map(str, arguments)],
        input=stdin if isinstance(stdin, bytes) else stdin.encode(),
        capture_output=True,
        env=environment(env),
        timeout=timeout,
        check=False,
    )
    done.stderr = done.stderr.decode(errors="replace")
    if isinstance(stdin, str):
        done.stdout = done.stdout.decode()
    assert_no_sanitizer_report(done.stderr)
    if status not in (None, done.returncode):
        raise AssertionError(
            f"{program} exited with {done.returncode}, not {status}:\n{done.stdout}{done.stderr}"
        )
    return done


def rdkafka_of(build: Path = BUILD) -> str:
    """Such as "librdkafka 2.0.2"."""
    [name] = re.findall(r"librdkafka [\d.]+", run(build / "ktabled", "--version").stdout)
    return str(name)
