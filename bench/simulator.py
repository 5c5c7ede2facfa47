"""Times the simulator: a 256^3 GEMM from source, and how it scales with the grid.

Needs no GPU. Each figure is the median over runs of a whole tile-run process, so it
includes start-up, compiling and making the arguments.
"""

import argparse
import os
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from results import format_table

ROOT = Path(__file__).resolve().parents[1]
# A packed build has its tools beside bench/.
TOOLS = ROOT / "bin" if (ROOT / "bin").is_dir() else ROOT / "build" / "bin"
EXAMPLE = "gemm_cp_async"
TILE = 128
MIB = 1 << 20


@dataclass(frozen=True)
class Cost:
    wall_seconds: float
    cpu_seconds: float
    peak_bytes: float


def run_once(command: list[str]) -> Cost:
    start = time.perf_counter()
    _, status, usage = os.wait4(subprocess.Popen(command).pid, 0)
    wall = time.perf_counter() - start
    if status:
        sys.exit(f"error: this failed: {' '.join(command)}")
    return Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024)


def measure(m: int, n: int, k: int, threads: int, runs: int) -> dict[str, object]:
    command = [
        str(TOOLS / "tile-run"),
        str(ROOT / "examples" / f"{EXAMPLE}.mlir"),
        *f"--device sim --jobs {threads} --grid {m // TILE},{n // TILE}".split(),
        *f"--arg random:{m}x{k} --arg random:{n}x{k} --arg zeros:{m}x{n}".split(),
    ]
    costs = [run_once(command) for _ in range(runs)]
    wall = statistics.median(cost.wall_seconds for cost in costs)
    cpu = statistics.median(cost.cpu_seconds for cost in costs)
    return {
        "Kernel": f"`{EXAMPLE}`",
        "MxNxK": f"{m}x{n}x{k}",
        "Blocks": m * n // TILE**2,
        "Threads": threads,
        "Wall s": f"{wall:.2f}",
        "CPU s": f"{cpu:.2f}",
        "Arguments MiB": f"{2 * (m * k + n * k + m * n) / MIB:.1f}",
        "Peak MiB": round(statistics.median(cost.peak_bytes for cost in costs) / MIB),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3, help="of each case; default: 3")
    runs = parser.parse_args().runs
    if runs < 1:
        parser.error(f"expected at least one run, got {runs}")
    cores = len(os.sched_getaffinity(0))
    cases = [(256, cores), (2560, cores), (25600, cores), (25600, 1)]
    print(format_table([measure(m, 256, 256, jobs, runs) for m, jobs in cases]))


if __name__ == "__main__":
    main()
