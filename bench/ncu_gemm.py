"""Profiles our best GEMM beside cuBLAS with Nsight Compute, which must be on PATH.

It takes the variants that won in the last bench/run.py, from its results.json.
"""

import argparse
import csv
import subprocess
import sys
from pathlib import Path

import gemm
import harness
import torch
from results import OURS, Results, format_table

METRICS = {
    "gpu__time_duration.sum": ("µs", 1e-3),
    "sm__cycles_elapsed.avg.per_second": ("Clock, MHz", 1e-6),
    "sm__pipe_tensor_cycles_active.avg.pct_of_peak_sustained_elapsed": ("Tensor %", 1),
    "lts__t_bytes.sum": ("L2, MB", 1e-6),
    "lts__throughput.avg.pct_of_peak_sustained_elapsed": ("L2 %", 1),
    "dram__bytes.sum": ("DRAM, MB", 1e-6),
}


def run_winners(results: Results, shapes: list[str]) -> None:
    """For each shape, one profiled launch of ours and then one of cuBLAS."""
    cases = {case.id: case for case in gemm.get_cases()}
    rows = {f"{row.table}/{row.name}": row for row in results.rows}
    for shape in shapes:
        case, timings = cases[f"gemm/{shape}"], rows[f"gemm/{shape}"].timings
        ours = [name for name in timings if name.startswith(OURS)]
        arrays = case.make_arrays()
        for name in [min(ours, key=lambda name: timings[name].seconds), "cuBLAS"]:
            run = case.contenders[name][timings[name].variant]
            run(*arrays)
            with torch.cuda.profiler.profile():
                run(*arrays)
                torch.cuda.synchronize()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="+", metavar="MxNxK")
    default = harness.ROOT / "build" / "bench" / "results.json"
    parser.add_argument("--results", type=Path, default=default)
    parser.add_argument("--profiled", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.profiled:
        run_winners(Results.read(options.results), options.shapes)
        return

    ncu = ["ncu", "--csv", "--print-units=base", "--clock-control=none"]
    ncu += ["--profile-from-start=off", f"--metrics={','.join(METRICS)}"]
    command = [*ncu, sys.executable, *sys.argv, "--profiled"]
    result = subprocess.run(command, stdout=subprocess.PIPE, text=True)
    lines = [line for line in result.stdout.splitlines() if line.startswith('"')]
    if result.returncode or not lines:
        sys.exit(f"error: ncu failed:\n{result.stdout}")
    launches: dict[str, dict[str, object]] = {}
    for line in csv.DictReader(lines):
        row = launches.setdefault(line["ID"], {"Kernel": line["Kernel Name"][:60]})
        row["Grid"] = line["Grid Size"]
        column, factor = METRICS[line["Metric Name"]]
        value = line["Metric Value"].replace(",", "")
        row[column] = value if value == "n/a" else factor * float(value)
    print(format_table(list(launches.values())))


if __name__ == "__main__":
    main()
