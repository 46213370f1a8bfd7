"""Results as JSON, and as Markdown that also reads well in a terminal."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from bench.suite import Figure


@dataclass(frozen=True)
class Result:
    workload: str
    summary: str
    machine: str
    figures: list[Figure]


def write_json(results: list[Result], path: Path) -> None:
    rounded = json.loads(
        json.dumps([asdict(result) for result in results]),
        parse_float=lambda digits: float(f"{float(digits):.4g}"),
    )
    path.write_text(json.dumps(rounded, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")


def read_json(path: Path) -> list[Result]:
    return [
        Result(**{**result, "figures": [Figure(**figure) for figure in result["figures"]]})
        for result in json.loads(path.read_text(encoding="utf-8"))
    ]


def amount(value: float, unit: str = "") -> str:
    """Three significant digits."""
    rounded = float(f"{value:.3g}")
    digits = f"{rounded:,.0f}" if rounded >= 100 else f"{rounded:g}"
    return f"{digits} {unit}".strip()


def times(ratio: float | None) -> str:
    return "" if ratio is None else f"{ratio:.{0 if ratio >= 20 else 2 if ratio < 3 else 1}f}x"


def table(result: Result) -> str:
    rivals = list(dict.fromkeys(name for figure in result.figures for name in figure.rivals))
    rows = [["figure", "ktabled", *rivals, "times better", "target"]]
    rows += [
        [
            figure.name,
            amount(figure.ours, figure.unit),
            *(amount(figure.rivals[r], figure.unit) if r in figure.rivals else "" for r in rivals),
            times(figure.ratio),
            times(figure.target) + (", missed" if figure.falls_short else ""),
        ]
        for figure in result.figures
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])])
    padded = (
        [name.ljust(widths[0]), *map(str.rjust, cells, widths[1:], strict=True)]
        for name, *cells in rows
    )
    return "".join(f"| {' | '.join(cells)} |\n" for cells in padded)


def markdown(result: Result) -> str:
    return f"### `{result.workload}`: {result.summary}\n\n{table(result)}"
