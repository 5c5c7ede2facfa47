"""Measured rows as Markdown tables and as an SVG chart. Needs no GPU.

Run on the results.json of bench/run.py, it writes the other two files again.
"""

import argparse
import json
import statistics
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from html import escape
from pathlib import Path
from typing import Self

OURS = "TileLayout"
OUR_COLORS = ["#0b5cad", "#5aa2e8"]
PEER_COLORS = ["#d9822b", "#f0bd7e", "#6f7780", "#b4bac1"]


@dataclass
class Timing:
    """A contender's best variant, and the figure that each had in tuning."""

    figure: float
    seconds: float
    variant: str
    tuning: dict[str, float]


@dataclass
class Row:
    table: str
    name: str
    unit: str
    timings: dict[str, Timing]

    def compare(self) -> dict[str, float]:
        """How many times faster our best is than the best of each other side."""
        best: dict[str, float] = {}
        for name, timing in self.timings.items():
            side = name.partition(",")[0]
            best[side] = min(best.get(side, timing.seconds), timing.seconds)
        ours = best.pop(OURS, None)
        return {side: seconds / ours for side, seconds in best.items()} if ours else {}


@dataclass
class Results:
    machine: str
    rows: list[Row] = field(default_factory=list)
    # What each script that times itself printed.
    scripts: dict[str, str] = field(default_factory=dict)
    # Why a variant was left out, by "case: contender: variant".
    failures: dict[str, str] = field(default_factory=dict)

    @classmethod
    def read(cls, path: Path) -> Self:
        fields = json.loads(path.read_text())
        for row in fields["rows"]:
            row["timings"] = {n: Timing(**t) for n, t in row["timings"].items()}
        return cls(**{**fields, "rows": [Row(**row) for row in fields["rows"]]})

    def get_tables(self) -> dict[str, list[Row]]:
        tables: dict[str, list[Row]] = {}
        for row in self.rows:
            tables.setdefault(f"{row.table}, {row.unit}", []).append(row)
        return tables

    def write(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "results.json").write_text(json.dumps(asdict(self), indent=1) + "\n")
        (folder / "results.md").write_text(format_results(self))
        (folder / "results.svg").write_text(draw_chart(self))


def format_figure(figure: float) -> str:
    return f"{figure:,.0f}" if figure >= 100 else f"{figure:#.3g}"


def format_table(rows: Sequence[Mapping[str, object]]) -> str:
    """A column for each key of any row."""
    columns = list({column: None for row in rows for column in row})
    lines = [columns, ["---"] * len(columns)]
    for row in rows:
        cells = (row.get(column, "") for column in columns)
        lines.append(
            [format_figure(x) if isinstance(x, float) else str(x) for x in cells]
        )
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def format_rows(rows: Sequence[Row]) -> str:
    ratios = [{f"Against {s}": x for s, x in row.compare().items()} for row in rows]
    table: list[dict[str, object]] = [
        {
            "Case": row.name,
            **{name: timing.figure for name, timing in row.timings.items()},
            **{column: f"{x:.2f}" for column, x in ratio.items()},
        }
        for row, ratio in zip(rows, ratios, strict=True)
    ]
    if len(rows) > 1:
        means = {
            column: f"{statistics.geometric_mean(r[column] for r in ratios):.2f}"
            for column in ratios[0]
            if all(column in ratio for ratio in ratios)
        }
        table.append({"Case": "Geometric mean", **means})
    return format_table(table)


def format_choices(rows: Sequence[Row]) -> str:
    return format_table(
        [
            {"Case": row.name}
            | {n: t.variant for n, t in row.timings.items() if len(t.tuning) > 1}
            for row in rows
        ]
    )


def format_results(results: Results) -> str:
    parts = [results.machine]
    for title, rows in results.get_tables().items():
        parts += [f"## {title}", format_rows(rows), format_choices(rows)]
    for name, printed in results.scripts.items():
        parts += [f"## {name}", printed.strip()]
    if results.failures:
        lines = (f"- {what}: {why}" for what, why in results.failures.items())
        parts += ["## Left out", "\n".join(lines)]
    return "\n\n".join(parts) + "\n"


def draw_text(x: float, y: float, text: str, attributes: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {attributes}>{escape(text)}</text>'


def draw_box(x: float, y: float, width: float, height: float, color: str) -> str:
    place = f'x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}"'
    return f'<rect {place} fill="{color}"/>'


def draw_table(title: str, rows: Sequence[Row], top: int, width: int) -> list[str]:
    """A group of bars for each row, from zero, in a panel 220 high."""
    names = list({name: None for row in rows for name in row.timings})
    ours, peers = iter(OUR_COLORS * len(names)), iter(PEER_COLORS * len(names))
    colors = {name: next(ours if name.startswith(OURS) else peers) for name in names}
    shapes = [draw_text(10, top + 16, title, 'font-size="14" font-weight="bold"')]
    x = 10.0
    for name, color in colors.items():
        shapes += [draw_box(x, top + 26, 10, 10, color)]
        shapes += [draw_text(x + 14, top + 35, name)]
        x += 30 + 6.2 * len(name)

    base, centred = top + 195, 'text-anchor="middle"'
    scale = 135 / max(t.figure for row in rows for t in row.timings.values())
    pitch = (width - 20) / max(len(rows), 3)
    bar = min(pitch / (len(names) + 0.6), 44)
    for index, row in enumerate(rows):
        middle = 10 + (index + 0.5) * pitch
        shapes.append(draw_text(middle, base + 14, row.name, centred))
        for name, timing in row.timings.items():
            x = middle + (names.index(name) - len(names) / 2) * bar
            height, label = scale * timing.figure, format_figure(timing.figure)
            shapes.append(draw_box(x + 1, base - height, bar - 2, height, colors[name]))
            shapes.append(draw_text(x + bar / 2, base - height - 3, label, centred))
    return shapes


def draw_chart(results: Results) -> str:
    tables = results.get_tables()
    width, height = 860, 220 * len(tables) + 24
    shapes = [draw_box(0, 0, width, height, "white")]
    for index, (title, rows) in enumerate(tables.items()):
        shapes += draw_table(title, rows, 220 * index, width)
    shapes.append(draw_text(10, height - 8, results.machine, 'fill="#555"'))
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" '
        f'width="{width}" font-family="sans-serif" font-size="11">'
    )
    return "\n".join([head, *shapes, "</svg>\n"])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="a results.json")
    path = parser.parse_args().results
    Results.read(path).write(path.parent)
