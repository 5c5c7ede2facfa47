"""Compares Nsight Compute's shared wavefronts with tile-compile's report.

Runs one block of each example under ncu. The report gives the wavefronts of an
instruction and the simulator how often it runs; the profiler's figure is summed
over the SASS of each family. The hardware's own counter is shown as well: it has
no families, leaves cp.async.cg out, and includes traffic such as barriers'.
"""

import argparse
import csv
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "test" / "Support"))

from by_value import find_tool, get_example
from report_check import EXAMPLE_SHAPES, count_wavefronts, get_run_command

COUNTER = "l1tex__data_pipe_lsu_wavefronts_mem_shared.sum"
COLUMN = "L1 Wavefronts Shared"
FAMILIES = {
    "LDS": "ld.shared",
    "STS": "st.shared",
    "LDSM": "ldmatrix",
    "STSM": "stmatrix",
    "LDGSTS": "cp.async.ca",
}
ESTIMATED = "cp.async.cg"
ROW = "{:20} {:18} {:>8} {:>8}  {}"


def read_page(profile: Path, page: str, column: str) -> list[dict[str, str]]:
    """The rows of the table that has `column`. The page is kept beside `profile`."""
    options = ["--page", page, "--csv", "--print-units", "base"]
    text = subprocess.check_output(
        [find_tool("ncu"), "-i", profile, *options], text=True
    )
    saved = profile.with_suffix(f".{page}.csv")
    saved.write_text(text)
    rows = list(csv.reader(text.splitlines()))
    for index, header in enumerate(rows):
        if column in header:
            return [
                dict(zip(header, row, strict=True))
                for row in rows[index + 1 :]
                if len(row) == len(header)
            ]
    return []


def to_integer(text: str) -> int:
    return round(float(text.replace(",", "").strip("-") or 0))


def get_family(sass: str) -> str | None:
    """The family of a line such as "@P0 LDSM.16.M88.4 R4, [R2]"."""
    words = [word for word in sass.split() if not word.startswith("@")]
    opcode, *modifiers = words[0].split(".") if words else [""]
    if opcode == "LDGSTS" and "BYPASS" in modifiers:
        return ESTIMATED
    return FAMILIES.get(opcode)


def measure(name: str, target: str, folder: Path) -> tuple[Counter[str], int]:
    """The profiler's wavefronts by family, and the hardware's in all."""
    profile = folder / f"{name}.ncu-rep"
    ncu = [find_tool("ncu"), "--clock-control", "none", "-f", "-o", str(profile)]
    ncu += ["--section", "SourceCounters", "--metrics", COUNTER, "--launch-count", "1"]
    run = get_run_command(get_example(name), target, EXAMPLE_SHAPES[name], folder)
    run += ["--device=gpu", "--no-guards"]
    result = subprocess.run([*ncu, *run], capture_output=True, text=True)
    if result.returncode or not profile.exists():
        sys.exit(f"error: ncu failed on {name}:\n{result.stdout}{result.stderr}")

    measured: Counter[str] = Counter()
    for row in read_page(profile, "source", COLUMN):
        if family := get_family(row["Source"]):
            measured[family] += to_integer(row[COLUMN])
    totals = read_page(profile, "raw", COUNTER)
    if not totals:
        sys.exit(f"error: ncu gave no {COUNTER} for {name}")
    return measured, to_integer(totals[-1][COUNTER])


def compare(name: str, target: str, folder: Path) -> bool:
    reported: Counter[str] = Counter()
    for count in count_wavefronts(get_example(name), target, EXAMPLE_SHAPES[name]):
        reported[count.family] += round(count.reported or 0)
    measured, hardware = measure(name, target, folder)

    agrees = True
    for family in sorted(reported | measured):
        is_equal = reported[family] == measured[family]
        agrees &= is_equal or family == ESTIMATED
        verdict = "equal" if is_equal else "DIFFERENT"
        verdict += " (an estimate)" if family == ESTIMATED else ""
        print(ROW.format(name, family, reported[family], measured[family], verdict))
    total = reported.total() - reported[ESTIMATED]
    print(ROW.format(name, "hardware counter", total, hardware, ""), flush=True)
    return agrees


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="examples; by default all")
    parser.add_argument("--target", default="sm_90a")
    parser.add_argument("--keep", type=Path, help="a folder for ncu's own output")
    options = parser.parse_args()
    if unknown := set(options.names) - set(EXAMPLE_SHAPES):
        parser.error(f"expected some of {list(EXAMPLE_SHAPES)}, got {sorted(unknown)}")

    print(ROW.format("example", "family", "report", "ncu", ""))
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        names = options.names or EXAMPLE_SHAPES
        results = [compare(name, options.target, folder) for name in names]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
