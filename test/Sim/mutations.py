# RUN: %python %s
"""Deletes one barrier, fence or wait at a time from the lowered examples.

The simulator must report each deletion on one of the example's inputs. One that
survives is a missed check or a needless instruction, unless SURVIVORS says why not.
"""

import re
import subprocess
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from by_value import find_tool, get_example

SYNCHRONIZATION = re.compile(
    r"^ *nvvm\.(barrier0|bar\.warp\.sync|fence\.proxy|mbarrier\.try_wait\.parity"
    r"|cp\.async\.wait\.group|cp\.async\.bulk\.wait_group) .*loc\(.*:(\d+):\d+\)"
)
FAULT = re.compile(
    r"error: (race in|missing wait|missing proxy fence|read of unwritten|lapped"
    r"|deadlock|.* no initialisation)"
)


def gemm(m: int, n: int, k: int) -> str:
    return f"--arg random:{m}x{k} --arg random:{n}x{k} --arg zeros:{m}x{n}"


# A long and ragged loop, then one trip, two and none. An empty matrix has no tensor
# map, so its copies take their fallback.
GEMMS = [gemm(100, 72, k) for k in (328, 64, 128, 0)] + [gemm(0, 0, 328)]

INPUTS = {
    "gemm_bias_relu": [
        f"--arg random:{m}x{k} --arg random:{k}x{n} --arg random:{n} "
        f"--arg zeros:{m}x{n}"
        for m, n, k in [(50, 56, 648), (50, 56, 8), (50, 56, 0), (0, 0, 72)]
    ],
    "gemm_cp_async": GEMMS,
    "gemm_tma": GEMMS,
    "layer_norm": [
        "--arg random:1x1000 --arg random:1x1000 --arg random:1x1000 --arg zeros:1x1000"
    ],
    "slice_copy": [gemm(200, 32, 128)],
    "slice_copy_32": [gemm(200, 32, 128)],
    "slice_registers": ["--arg random:200x128 --arg zeros:200x128"],
    "softmax": ["--arg random:1x1000 --arg zeros:1x1000"],
    "tma_copy": [
        f"--arg random:{source} --arg zeros:{target}"
        for source in ("50x72", "0x8")
        for target in ("50x72", "0x8")
    ],
    "transpose": ["--arg random:50x60 --arg zeros:60x50"],
}

# How many deletions may survive, by example, instruction and op of the source line.
SURVIVORS = {
    # A TMA copy's fallback ends in a fence and a barrier, so that what follows need
    # not know which path ran. Here the loop's own pair always comes before the next
    # use of the stage.
    ("gemm_tma", "fence.proxy", "tile.async_copy"): 6,
    ("gemm_tma", "barrier0", "tile.async_copy"): 6,
    # The pair of the first load of two, for which the second's stands in.
    ("gemm_bias_relu", "fence.proxy", "tile.load"): 1,
    ("gemm_bias_relu", "bar.warp.sync", "tile.load"): 1,
    # The release of the last stage, which no later load waits for.
    ("gemm_bias_relu", "bar.warp.sync", "tile.dot"): 1,
    # A store's fallback has such a pair on each side, and it is the only store.
    ("tma_copy", "fence.proxy", "tile.async_store"): 2,
    ("tma_copy", "barrier0", "tile.async_store"): 2,
    ("gemm_bias_relu", "fence.proxy", "tile.store"): 2,
    ("gemm_cp_async", "fence.proxy", "tile.store"): 2,
    ("gemm_cp_async", "barrier0", "tile.store"): 2,
    ("gemm_tma", "fence.proxy", "tile.store"): 2,
    ("gemm_tma", "barrier0", "tile.store"): 2,
    # The drain of the last trip's two copies, which `%more` always skips. With no
    # trip they are the prologue's, but then the matrices are empty and TMA is unused.
    ("gemm_tma", "mbarrier.try_wait.parity", "arith.truncf"): 2,
}


@dataclass(frozen=True)
class Mutant:
    instruction: str
    source_op: str
    source_line: int
    text: str


def lower(example: str) -> str:
    command = [
        find_tool("tile-opt"),
        str(get_example(example)),
        "--tile-lower-to-nvvm=target=sm_90a",
        "--mlir-print-debuginfo",
        "--mlir-print-local-scope",
    ]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def simulate(text: str, arguments: str) -> str:
    """The fault, or nothing."""
    command = [find_tool("tile-run"), "-", "--device", "sim", *arguments.split()]
    result = subprocess.run(command, input=text, capture_output=True, text=True)
    assert result.returncode == (1 if FAULT.search(result.stderr) else 0), result.stderr
    return result.stderr if result.returncode else ""


def mutate(example: str, text: str) -> Iterator[Mutant]:
    source = get_example(example).read_text().splitlines()
    lines = text.splitlines(keepends=True)
    for index, line in enumerate(lines):
        if match := SYNCHRONIZATION.match(line):
            rest = "".join(lines[:index] + lines[index + 1 :])
            op = re.search(r"\b[a-z]+\.\w+", source[int(match[2]) - 1])
            yield Mutant(match[1], op[0] if op else "", int(match[2]), rest)


def main() -> None:
    caught = 0
    survivors: Counter[tuple[str, str, str]] = Counter()
    for example, inputs in INPUTS.items():
        text = lower(example)
        for arguments in inputs:
            assert not (fault := simulate(text, arguments)), fault
        for mutant in mutate(example, text):
            faults = (simulate(mutant.text, arguments) for arguments in inputs)
            if match := FAULT.search(next(filter(None, faults), "")):
                caught += 1
            else:
                survivors[example, mutant.instruction, mutant.source_op] += 1
            verdict = match[1] if match else "survives"
            print(f"{example}:{mutant.source_line}: {mutant.instruction}: {verdict}")
    print(f"{caught} caught, {survivors.total()} survive")
    unexplained = survivors - Counter(SURVIVORS)
    assert caught and not unexplained, unexplained


if __name__ == "__main__":
    main()
