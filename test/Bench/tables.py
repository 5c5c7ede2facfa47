# RUN: env PYTHONPATH=%root/bench %python %s %t
"""The benchmarks' tables, chart and JSON, from made-up timings."""

import sys
from pathlib import Path
from xml.etree import ElementTree

from results import Results, Row, Timing


def make_row(name, *seconds):
    names = ["TileLayout", "TileLayout, persistent", "Peer, a", "Peer, b"]
    timings = {
        contender: Timing(800 / time, time, "wide", {"wide": 2.0, "tall": 1.0})
        for contender, time in zip(names, seconds, strict=True)
        if time
    }
    return Row("gemm", name, "TFLOP/s", timings)


folder = Path(sys.argv[1])
results = Results(
    "A card", [make_row("<b> & c", 4, 2, 16, 8), make_row("d", 1, 0, 1, 2)]
)
results.failures["gemm/d: TileLayout, persistent: wide"] = "crashed"
results.write(folder)
assert Results.read(folder / "results.json") == results

# A ratio sets the best of one side against the best of the other.
table = (folder / "results.md").read_text()
assert "| <b> & c | 200 | 400 | 50.0 | 100 | 4.00 |" in table, table
assert "| d | 800 |  | 800 | 400 | 1.00 |" in table, table
assert "| Geometric mean |  |  |  |  | 2.00 |" in table, table
assert "- gemm/d: TileLayout, persistent: wide: crashed" in table, table

# Names stay text, and bars are in proportion.
chart = ElementTree.parse(folder / "results.svg").getroot()
assert "<b> & c" in [text.text for text in chart.iterfind("{*}text")]
bars = [float(bar.get("height")) for bar in chart.iterfind("{*}rect")][-7:]
assert [round(16 * bar / max(bars)) for bar in bars] == [4, 8, 1, 2, 16, 16, 8], bars

# With no result of ours there is no ratio.
assert make_row("e", 0, 0, 1, 2).compare() == {}
