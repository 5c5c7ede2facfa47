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

ROOT = Path(__file__).resolve().parents[1]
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


def measure(example: str, m: int, n: int, k: int, threads: int, runs: int) -> None:
    command = [
        str(ROOT / "build" / "bin" / "tile-run"),
        str(ROOT / "examples" / f"{example}.mlir"),
        *f"--device sim --jobs {threads} --grid {m // TILE},{n // TILE}".split(),
        *f"--arg random:{m}x{k} --arg random:{n}x{k} --arg zeros:{m}x{n}".split(),
    ]
    costs = [run_once(command) for _ in range(runs)]
    cells = [
        f"`{example}`",
        f"{m}x{n}x{k}",
        m * n // TILE**2,
        threads,
        f"{statistics.median(cost.wall_seconds for cost in costs):.2f}",
        f"{statistics.median(cost.cpu_seconds for cost in costs):.2f}",
        f"{2 * (m * k + n * k + m * n) / MIB:.1f}",
        f"{statistics.median(cost.peak_bytes for cost in costs) / MIB:.0f}",
    ]
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3, help="of each case; default: 3")
    runs = parser.parse_args().runs
    if runs < 1:
        parser.error(f"expected at least one run, got {runs}")
    cores = len(os.sched_getaffinity(0))

    print(
        "| Kernel | MxNxK | Blocks | Threads | Wall s | CPU s | Arguments MiB "
        "| Peak MiB |"
    )
    print("|---" * 8 + "|")
    for m in (256, 2560, 25600):
        measure("gemm_cp_async", m, 256, 256, cores, runs)
    measure("gemm_cp_async", 25600, 256, 256, 1, runs)


if __name__ == "__main__":
    main()
