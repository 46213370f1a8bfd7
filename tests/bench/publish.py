"""Merges results into docs/: the JSON that remembers them, the page's tables, and its chart."""

import math
from html import escape

from bench.results import Result, markdown, read_json, times, write_json
from harness import ROOT
from harness.pages import fill_page

PAGE = ROOT / "docs/benchmarks.md"

LABEL_WIDTH, BAR_WIDTH, ROW_HEIGHT, MARGIN = 400, 340, 20, 50
AXIS = (0.5, 1, 2, 4, 8, 16, 32, 64)


def publish(fresh: list[Result], order: list[str]) -> None:
    """`order` names every workload; the results of any other are forgotten."""
    remembered = PAGE.with_suffix(".json")
    earlier = read_json(remembered) if remembered.exists() else []
    by_name = {result.workload: result for result in earlier + fresh}
    write_json([by_name[name] for name in order if name in by_name], remembered)
    results = read_json(remembered)

    PAGE.with_suffix(".svg").write_text(chart(results), encoding="utf-8")
    parts = [
        "![How many times better ktabled is than the best rival](benchmarks.svg)\n",
        machines(results),
        *map(markdown, results),
    ]
    fill_page(PAGE, "ops/bench --publish", "\n".join(parts))


def machines(results: list[Result]) -> str:
    workloads: dict[str, list[str]] = {}
    for result in results:
        workloads.setdefault(result.machine, []).append(f"`{result.workload}`")
    return "".join(f"- On {machine}: {', '.join(names)}.\n" for machine, names in workloads.items())


def position(ratio: float) -> float:
    """Where a ratio lies on the logarithmic axis."""
    share = math.log(ratio / AXIS[0], AXIS[-1] / AXIS[0])
    return round(LABEL_WIDTH + BAR_WIDTH * min(1, max(0, share)), 1)


def text(x: float, y: float, words: str, anchor: str) -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{escape(words)}</text>'


def chart(results: list[Result]) -> str:
    """A bar for every ratio of the first workload, and for the leading one of each other."""
    bars = [
        (f"{result.workload}: {figure.name}", figure.ratio, figure.falls_short)
        for result in results
        for figure in result.figures[: None if result is results[0] else 1]
        if figure.ratio is not None
    ]
    width, bottom = LABEL_WIDTH + BAR_WIDTH + MARGIN, MARGIN + ROW_HEIGHT * len(bars)
    shapes = [
        f'<rect width="{width}" height="{bottom + ROW_HEIGHT}" fill="white"/>',
        text(position(1), 20, "times better than the best rival", "start"),
    ]
    for mark in AXIS:
        colour = "black" if mark == 1 else "#ddd"
        shapes.append(f'<path d="M{position(mark)} {MARGIN - 4}V{bottom}" stroke="{colour}"/>')
        shapes.append(text(position(mark), MARGIN - 10, f"{mark:g}x", "middle"))
    for row, (label, ratio, falls_short) in enumerate(bars):
        middle, colour = MARGIN + ROW_HEIGHT * (row + 0.5), "#d9822b" if falls_short else "#2b6cb0"
        path = f"M{position(1)} {middle}H{position(ratio)}"
        shapes.append(f'<path d="{path}" stroke="{colour}" stroke-width="13"/>')
        shapes.append(text(LABEL_WIDTH - 8, middle + 4, label, "end"))
        shapes.append(text(position(max(1, ratio)) + 5, middle + 4, times(ratio), "start"))
    frame = f'viewBox="0 0 {width} {bottom + ROW_HEIGHT}" font-family="sans-serif" font-size="12"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {frame}>', *shapes, "</svg>\n"])
