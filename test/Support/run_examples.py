"""Runs every example's by-value test without lit, as on a bare GPU machine."""

import argparse
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from by_value import ROOT, get_gpu_capability

SUPPORT = Path(__file__).resolve().parent
SHOWN_LINES = 25


def run_test(test: Path, devices: str, sanitizer: str) -> bool:
    settings = {"TILE_DEVICES": devices, "TILE_SANITIZER": sanitizer}
    result = subprocess.run(
        [sys.executable, test],
        env={**os.environ, **settings, "PYTHONPATH": str(SUPPORT)},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    )
    lines = result.stdout.splitlines()
    runs = sum(".mlir on " in line for line in lines)
    verdict = "FAIL" if result.returncode else "PASS" if runs else "SKIP"
    title = f"{verdict}: {test.stem}, {sanitizer or devices}, {runs} runs"
    details = lines[-SHOWN_LINES:] if result.returncode else []
    print("\n    ".join([title, *details]), flush=True)
    return result.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="tests in test/Examples; default: all")
    parser.add_argument("--devices", default="gpu", help="such as ref,sim,gpu")
    parser.add_argument(
        "--sanitize",
        action="store_true",
        help="run again under compute-sanitizer's memcheck and racecheck",
    )
    options = parser.parse_args()
    if not set(options.devices.split(",")) <= {"ref", "sim", "gpu"}:
        parser.error(f"expected ref, sim or gpu as devices, got {options.devices}")
    if ("gpu" in options.devices or options.sanitize) and not get_gpu_capability():
        parser.error("there is no GPU; use --devices ref,sim")

    folder = ROOT / "test" / "Examples"
    tests = [folder / f"{name}.py" for name in options.names]
    passes = [(options.devices, "")]
    if options.sanitize:
        passes += [("gpu", "memcheck"), ("gpu", "racecheck")]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = [
            pool.submit(run_test, test, devices, sanitizer)
            for devices, sanitizer in passes
            for test in tests or sorted(folder.glob("*.py"))
        ]
    return 0 if all(result.result() for result in results) else 1


if __name__ == "__main__":
    sys.exit(main())
