"""Runs the benchmarks, and writes results.json, results.md and results.svg.

First, many processes compile every variant of every contender and check its result.
Then one process tunes each contender over the variants that passed, and times the
winners in turn. Last come the scripts that time themselves.

  python3 bench/run.py
  python3 bench/run.py 'gemm/*' 'attention/*x128*' --verbose
  python3 bench/run.py --quick
"""

import argparse
import fnmatch
import functools
import importlib
import json
import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import harness
import torch
import triton
from harness import Case, Contender, Variant
from results import Results, Row, Timing, format_figure, format_results
from torch import Tensor
from workers import run_jobs

# Each of these has a `get_cases`.
MODULES = ["gemm", "int4_gemm", "attention", "transpose", "rows"]
# Each of these prints Markdown. The arguments are those of a quick run.
SCRIPTS: dict[str, list[str]] = {
    "conversions": ["--count=1"],
    "compile_time": ["--runs=1", "--groups=10"],
    "launch": ["--rounds=2"],
    "simulator": ["--runs=1"],
    "tutorial": [],
}
QUICK_VARIANTS = 2
WORKER_BYTES = 6 << 30

# A case's id, a contender and a variant.
Job = tuple[str, str, str]


@functools.cache
def get_cases() -> dict[str, Case]:
    modules = map(importlib.import_module, MODULES)
    return {case.id: case for module in modules for case in module.get_cases()}


@functools.lru_cache(maxsize=1)
def prepare(case_id: str) -> tuple[Sequence[Tensor], Tensor]:
    """Arrays for a case, and the right result."""
    case = get_cases()[case_id]
    torch.cuda.empty_cache()
    torch.manual_seed(0)
    # tf32 holds the 16-bit inputs exactly.
    torch.set_float32_matmul_precision("high")
    arrays = case.make_arrays()
    return arrays, case.reference(*arrays)


def check(job: Job) -> str | None:
    case_id, contender, variant = job
    case = get_cases()[case_id]
    try:
        run = case.contenders[contender][variant]
        harness.check(run, *prepare(case_id), case.tolerance)
    except Exception as error:
        # After a fault on the GPU this raises, and the process is replaced.
        torch.cuda.synchronize()
        return " ".join(str(error).split())[:300] or repr(error)
    return None


def list_jobs(cases: Sequence[Case], is_quick: bool) -> Iterator[Job]:
    for case in cases:
        for contender, variants in case.contenders.items():
            for variant in list(variants)[: QUICK_VARIANTS if is_quick else None]:
                yield case.id, contender, variant


def check_all(jobs: Sequence[Job], timeout: float, path: Path) -> None:
    """Adds a line to `path` for each job, with its complaint or null."""
    memory = torch.cuda.get_device_properties(0).total_memory
    count = max(1, min(len(os.sched_getaffinity(0)), memory // WORKER_BYTES))
    print(f"Compiling and checking {len(jobs)} variants in {count} processes")
    with path.open("w") as log:
        for job, complaint in run_jobs(check, jobs, count, timeout):
            print(json.dumps([*job, complaint]), file=log, flush=True)
            if complaint:
                print(f"{': '.join(job)}: {complaint}", flush=True)


def read_verdicts(jobs: Sequence[Job], path: Path) -> dict[Job, str | None]:
    lines = path.read_text().splitlines() if path.exists() else []
    known = {tuple(line[:3]): line[3] for line in map(json.loads, lines)}
    return {job: known.get(job, "was not checked") for job in jobs}


def time_case(case: Case, jobs: Sequence[Job], rounds: int) -> Row:
    first, expected = prepare(case.id)
    copies = harness.count_copies(sum(array.nbytes for array in first))
    sets = [first, *(case.make_arrays() for _ in range(copies - 1))]

    def rotate(variant: Variant) -> Contender:
        return lambda run: variant(*sets[run % copies])

    trial = {f"{c}: {v}": rotate(case.contenders[c][v]) for _, c, v in jobs}
    runs = harness.count_runs(next(iter(trial.values())), copies)
    tried = harness.measure(trial, runs, rounds=3)
    tuning: dict[str, dict[str, float]] = {}
    for _, contender, variant in jobs:
        tuning.setdefault(contender, {})[variant] = tried[f"{contender}: {variant}"]

    # The winners are timed afresh, or each would keep the luck that made it win.
    best = {c: min(times, key=times.__getitem__) for c, times in tuning.items()}
    for contender, variant in best.items():
        run = case.contenders[contender][variant]
        harness.check(run, first, expected, case.tolerance)
    final = {c: trial[f"{c}: {v}"] for c, v in best.items()}
    timings = {
        contender: Timing(
            case.get_figure(seconds),
            seconds,
            best[contender],
            {v: case.get_figure(s) for v, s in tuning[contender].items()},
        )
        for contender, seconds in harness.measure(final, runs, rounds).items()
    }
    return Row(case.table, case.name, case.unit, timings)


def print_row(row: Row, is_verbose: bool) -> None:
    print(f"{row.table}/{row.name}, {row.unit}")
    for name, timing in row.timings.items():
        print(f"  {format_figure(timing.figure):>6} {name}", flush=True)
        for variant, figure in timing.tuning.items():
            if is_verbose and len(timing.tuning) > 1:
                print(f"      {format_figure(figure):>6} {variant}")


def run_script(name: str, is_quick: bool, results: Results) -> None:
    script = str(Path(__file__).with_name(f"{name}.py"))
    print(name, flush=True)
    command = [sys.executable, script, *(SCRIPTS[name] if is_quick else [])]
    result = subprocess.run(command, stdout=subprocess.PIPE, text=True)
    results.scripts[name] = result.stdout
    if result.returncode:
        results.failures[name] = f"exit status {result.returncode}"


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("filters", nargs="*", default=["*"], help="tables, cases or scripts, with *")
    add("--list", action="store_true", help="print the names that the filters match")
    add("--quick", action="store_true", help="try two variants and take few samples")
    add("--verbose", action="store_true", help="print the figure of every variant")
    add("--step", choices=["check", "time"], help="do only this; time follows check")
    add("--timeout", type=float, default=120, help="seconds to check one variant")
    add("--out", type=Path, default=harness.ROOT / "build" / "bench", help="a folder")
    options = parser.parse_args()
    if not torch.cuda.is_available():
        parser.error("PyTorch finds no GPU")

    names = [*get_cases(), *SCRIPTS]
    chosen = set()
    for pattern in options.filters:
        found = fnmatch.filter(names, pattern) or fnmatch.filter(names, pattern + "/*")
        chosen.update(found or parser.error(f"nothing matches {pattern}; see --list"))
    options.names = [name for name in names if name in chosen]
    return options


def main() -> int:
    options = parse_options()
    if options.list:
        print(*options.names, sep="\n")
        return 0
    cases = [get_cases()[name] for name in options.names if name not in SCRIPTS]
    jobs = list(list_jobs(cases, options.quick))
    options.out.mkdir(parents=True, exist_ok=True)
    if options.step != "time":
        check_all(jobs, options.timeout, options.out / "checks.jsonl")
    verdicts = read_verdicts(jobs, options.out / "checks.jsonl")
    failures = {": ".join(job): why for job, why in verdicts.items() if why}
    if options.step == "check":
        return int(bool(failures))

    machine = (
        f"{torch.cuda.get_device_name()}, CUDA {torch.version.cuda}, "
        f"PyTorch {torch.__version__}, Triton {triton.__version__}"
    )
    results = Results(machine, failures=failures)
    for case in cases:
        if passed := [job for job in jobs if job[0] == case.id and not verdicts[job]]:
            results.rows.append(time_case(case, passed, 5 if options.quick else 15))
            print_row(results.rows[-1], options.verbose)
            results.write(options.out)
    results.write(options.out)
    for name in filter(SCRIPTS.__contains__, options.names):
        run_script(name, options.quick, results)
        results.write(options.out)
    print(f"\n{format_results(results)}\nThe files are in {options.out}")
    return int(bool(results.failures))


if __name__ == "__main__":
    sys.exit(main())
