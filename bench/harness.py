"""What the GPU benchmarks share: compiling, timing and reporting."""

import json
import statistics
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import torch

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "python"))

from tilelayout._runtime import Kernel  # noqa: E402

# Queues one run on the current stream. The argument counts the runs, so that a
# contender can rotate its inputs.
Contender = Callable[[int], object]


def find_tool(name: str) -> Path:
    """The tool of a packed build or of a checkout."""
    for folder in ("bin", "build/bin"):
        if (ROOT / folder / name).exists():
            return ROOT / folder / name
    sys.exit(f"error: found no {name} under {ROOT}; run scripts/build")


def get_target() -> str:
    major, minor = torch.cuda.get_device_capability()
    return f"sm_{major}{minor}" + ("a" if major == 9 else "")


def compile_kernel(source: str, may_spill: bool = False) -> Kernel:
    """Compiles tile IR for this GPU. Spills are an error, unless `may_spill`."""
    command = [str(find_tool("tile-compile")), "-", "--target", get_target()]
    result = subprocess.run(
        [*command, "--emit", "bundle"],
        input=source.encode(),
        capture_output=True,
        check=False,
    )
    if result.returncode or (b"spills" in result.stderr and not may_spill):
        raise RuntimeError(result.stderr.decode())
    return Kernel(result.stdout)


def make_copy(src: torch.Tensor, dst: torch.Tensor) -> Contender:
    """A kernel that only reads and writes; a memcpy in a graph is slower."""
    words, out = src.view(torch.int32), dst.view(torch.int32)
    return lambda _: torch.bitwise_not(words, out=out)


def count_copies(footprint: int) -> int:
    """How many sets of `footprint` bytes it takes to turn L2 over twice."""
    cache: int = torch.cuda.get_device_properties(0).L2_cache_size
    return max(2, -(-2 * cache // footprint))


def measure(
    contenders: Mapping[str, Contender], runs: int = 10, rounds: int = 15
) -> dict[str, float]:
    """The median seconds of one run of each contender.

    Each is captured in a CUDA graph of `runs` runs. The graphs are replayed in
    turn, each round starting with the next, so that all meet the same clocks.
    """
    graphs = {}
    for name, contender in contenders.items():
        contender(0)
        torch.cuda.synchronize()
        graphs[name] = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graphs[name]):
            for run in range(runs):
                contender(run)

    names = list(graphs)
    samples: dict[str, list[float]] = {name: [] for name in names}
    for _ in range(rounds + 1):
        for name in names:
            start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
            start.record()
            graphs[name].replay()
            end.record()
            end.synchronize()
            samples[name].append(start.elapsed_time(end) / 1e3 / runs)
        names.append(names.pop(0))
    return {name: statistics.median(times[1:]) for name, times in samples.items()}


def report(rows: Sequence[Mapping[str, object]], path: Path | None) -> None:
    """Prints `rows` as a Markdown table, and writes them to `path` as JSON."""
    device = torch.cuda.get_device_name()
    print(f"{device}, PyTorch {torch.__version__}\n")
    print("|", " | ".join(rows[0]), "|")
    print("|---" * len(rows[0]) + "|")
    for row in rows:
        cells = (f"{x:.4g}" if isinstance(x, float) else str(x) for x in row.values())
        print("|", " | ".join(cells), "|")
    if path:
        path.write_text(json.dumps({"device": device, "rows": rows}, indent=1) + "\n")
