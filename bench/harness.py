"""What the GPU benchmarks share: describing a case, compiling, checking, timing."""

import functools
import json
import math
import re
import statistics
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from results import format_table
from torch import Tensor

ROOT = Path(__file__).resolve().parents[1]
# A checkout has its package in its packed build.
sys.path[:0] = [str(ROOT / "build/pack/tilelayout/python"), str(ROOT / "python")]

import tilelayout  # noqa: E402

# Queues one run on the current stream. The argument counts the runs, so that a
# contender can rotate its inputs.
Contender = Callable[[int], object]

# One configuration of a contender. It queues one run on a case's arrays and returns
# the array that gets the result. It compiles on its first call, and not before.
Variant = Callable[..., Tensor]

# Under a sustained load an H100 reaches its power limit, and its clock then depends
# on what ran before. So a replay is short, and a longer rest follows it.
REPLAY_SECONDS = 2e-3
REST_FACTOR = 3


@dataclass(frozen=True)
class Case:
    """One row of a table."""

    table: str
    name: str
    unit: str
    # The figure is this over the seconds of a run; if None, it is microseconds.
    work: float | None
    # A fresh set of random arrays, the last of which is for the result.
    make_arrays: Callable[[], Sequence[Tensor]]
    reference: Callable[..., Tensor]
    # How far an element may be off, as a part of the largest in its row.
    tolerance: float
    # The variants of each contender. A name is "side" or "side, detail".
    contenders: Mapping[str, Mapping[str, Variant]]

    @property
    def id(self) -> str:
        return f"{self.table}/{self.name}"

    def get_figure(self, seconds: float) -> float:
        return 1e6 * seconds if self.work is None else self.work / seconds


def get_target() -> str:
    major, minor = torch.cuda.get_device_capability()
    return f"sm_{major}{minor}" + ("a" if major == 9 else "")


def count_multiprocessors() -> int:
    return int(torch.cuda.get_device_properties(0).multi_processor_count)


def edit(source: str, pattern: str, replacement: str) -> str:
    """Like `re.sub`, but the pattern must occur."""
    edited, count = re.subn(pattern, replacement, source)
    if not count:
        raise ValueError(f"the example no longer has {pattern!r}")
    return edited


def read_source(name: str) -> str:
    return (ROOT / "examples" / f"{name}.mlir").read_text()


def describe_choice(
    tile: Sequence[int], warps: int, stages: int, *details: str | bool
) -> str:
    """The name of a variant. A detail that is False is left out."""
    words = ["x".join(map(str, tile)), f"{warps} warps", f"{stages} stages"]
    return ", ".join(words + [detail for detail in details if isinstance(detail, str)])


def add_cluster(source: str, blocks: int) -> str:
    size = f"known_cluster_size = array<i32: {blocks}, 1, 1>, "
    return edit(source, "(?=tile.num_warps)", size) if blocks > 1 else source


def read_example(
    name: str,
    warps: int,
    shapes: Mapping[str, tuple[int, ...]],
    constants: Mapping[str, int],
    stages: int | None = None,
    specializes: bool = True,
) -> str:
    """An example with other shapes for its type aliases, other values for its
    constants, and `stages` on its loops over tiles."""
    source = read_source(name)
    for alias, shape in shapes.items():
        extents = "".join(f"{extent}x" for extent in shape)
        source = edit(source, rf"(!{alias} = tensor<)(\d+x)+", rf"\g<1>{extents}")
    for constant, value in constants.items():
        source = edit(source, rf"(%{constant} = arith.constant )\d+", rf"\g<1>{value}")
    if stages:
        loop = r"(?ms)^( +)%\S+ = scf\.for .*?^\1\}"
        source = edit(source, loop, rf"\g<0> {{tile.stages = {stages}}}")
    switch = "" if specializes else ", tile.specialize_warps = false"
    return edit(source, r"tile.num_warps = \d+", f"tile.num_warps = {warps}{switch}")


@functools.cache
def compile_kernel(
    source: str, may_spill: bool = False, target: str | None = None
) -> tilelayout.Kernel:
    """Compiles tile IR, by default for this GPU, through the package's disk cache.

    A warning is an error, and so is a spill unless `may_spill`.
    """
    kernel = tilelayout.compile(source, target or get_target())
    faults = "warning" + ("" if may_spill else "|remark(?=.* spills)")
    if fault := re.search(rf"\b({faults}): .*", kernel.remarks):
        raise RuntimeError(fault[0])
    return kernel


def copy(*arrays: Tensor) -> Tensor:
    """Only reads the first array and writes the last; a memcpy in a graph is slower."""
    torch.bitwise_not(arrays[0].view(torch.int32), out=arrays[-1].view(torch.int32))
    return arrays[-1]


def check(
    variant: Variant, arrays: Sequence[Tensor], expected: Tensor, tolerance: float
) -> None:
    """Raises an error unless `variant` gives `expected`. A plain copy always passes."""
    arrays[-1].view(torch.uint8).fill_(0xFF)
    actual = variant(*arrays)
    torch.cuda.synchronize()
    if variant is copy:
        return
    if actual.shape != expected.shape:
        raise RuntimeError(f"expected the shape {expected.shape}, got {actual.shape}")
    # In pieces, since many processes check at once.
    rows = max(1, 2**25 // expected.shape[-1])
    pieces = (x.flatten(0, -2).split(rows) for x in (actual, expected))
    for have, want in zip(*pieces, strict=True):
        bound = tolerance * want.float().abs().amax(1, keepdim=True)
        if wrong := int((~((have.float() - want).abs_() <= bound)).sum()):
            raise RuntimeError(f"{wrong} of {want.numel()} elements are wrong")


def count_copies(footprint: int) -> int:
    """How many sets of `footprint` bytes it takes to turn L2 over twice."""
    cache: int = torch.cuda.get_device_properties(0).L2_cache_size
    return max(2, -(-2 * cache // footprint))


def capture(contender: Contender, runs: int) -> Callable[[], float]:
    """A function that replays `runs` runs as a graph, and gives the seconds of one."""
    contender(0)
    torch.cuda.synchronize()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.stream(torch.cuda.Stream()):
        graph.capture_begin()
        for run in range(runs):
            contender(run)
        graph.capture_end()
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))

    def replay() -> float:
        # The GPU spins while the host queues the graph, which is thus not timed.
        torch.cuda._sleep(400_000)
        start.record()
        graph.replay()
        end.record()
        end.synchronize()
        seconds: float = start.elapsed_time(end) / 1e3
        time.sleep(REST_FACTOR * seconds)
        return seconds / runs

    return replay


def count_runs(contender: Contender, copies: int) -> int:
    """Whole turns through `copies` sets of inputs that about fill a replay."""
    replay = capture(contender, copies)
    turn = copies * min(replay(), replay())
    return copies * min(math.ceil(REPLAY_SECONDS / turn), math.ceil(64 / copies))


def measure(
    contenders: Mapping[str, Contender], runs: int = 10, rounds: int = 15
) -> dict[str, float]:
    """The median seconds of one run of each contender.

    Each is captured in a CUDA graph of `runs` runs. The graphs are replayed in
    turn, each round starting with the next, so that all meet the same clocks.
    """
    replays = {name: capture(contender, runs) for name, contender in contenders.items()}
    names = list(replays)
    samples: dict[str, list[float]] = {name: [] for name in names}
    for _ in range(rounds + 1):
        for name in names:
            samples[name].append(replays[name]())
        names.append(names.pop(0))
    return {name: statistics.median(times[1:]) for name, times in samples.items()}


def report(rows: Sequence[Mapping[str, object]], path: Path | None) -> None:
    """Prints `rows` as a Markdown table, and writes them to `path` as JSON."""
    device = torch.cuda.get_device_name()
    print(f"{device}, PyTorch {torch.__version__}\n\n{format_table(rows)}")
    if path:
        path.write_text(json.dumps({"device": device, "rows": rows}, indent=1) + "\n")
