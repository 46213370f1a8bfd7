"""Fails if an include points up or across the server's layers, or a library leaves its part."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

# A part may include itself and any part on an earlier line.
LAYERS = [
    ["base"],
    ["value"],
    ["format", "expr", "store", "kafka"],
    ["registry"],
    ["pipeline", "snapshot"],
    ["table"],
    ["stream", "reload"],
    ["service"],
    ["rpc", "http"],
    ["config"],
    ["commands"],
    ["main.c"],
]
HEIGHT = {part: height for height, parts in enumerate(LAYERS) for part in parts}
LIBRARY_OWNERS = {
    "yajl": "format",
    "lmdb": "store",
    "rdkafka": "kafka",
    "librdkafka": "kafka",
    "curl": "registry",
}
INCLUDE = re.compile(r'\s*#\s*include\s*[<"](?P<header>(?P<first>\.\.|\w+)(?P<folder>/)?[^>"]*)')


def fault_in(include: re.Match[str], part: str | None) -> str | None:
    """`part` is None outside the server."""
    first = include["first"]
    if first == "..":
        return "includes are written from the top folder"
    if first in LIBRARY_OWNERS and part != LIBRARY_OWNERS[first]:
        return f"only server/{LIBRARY_OWNERS[first]} may use this library"
    if include["folder"] and first in HEIGHT and first != part:
        if part is None:
            return "outside the server, only its base may be used" if HEIGHT[first] else None
        if HEIGHT[first] >= HEIGHT[part]:
            return f"{first} is not below {part}"
    return None


def faults(path: Path) -> Iterator[str]:
    part = path.parts[1] if path.parts[0] == "server" else None
    if part and part not in HEIGHT:
        yield f"{path}: {part} has no layer in tests/layers.py"
        return
    for number, line in enumerate((ROOT / path).read_text(encoding="utf-8").splitlines(), 1):
        if (include := INCLUDE.match(line)) and (fault := fault_in(include, part)):
            yield f"{path}:{number}: {include['header']}: {fault}"


if __name__ == "__main__":
    folders = ["server", "client", "proto", "include"]
    paths = [path.relative_to(ROOT) for top in folders for path in (ROOT / top).rglob("*.[ch]")]
    sys.exit("\n".join(fault for path in sorted(paths) for fault in faults(path)) or 0)
