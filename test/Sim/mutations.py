# RUN: %python %s
"""Deletes one barrier, fence or wait at a time from the lowered examples.

The simulator must report each deletion, as the fault that it causes, on one of the
example's inputs. The exceptions in NEEDLESS must all be needless at once.
"""

import re
import subprocess
from collections import Counter

from by_value import find_tool, get_example

# A reader that no longer waits may come before the writer.
FAULTS = {
    "barrier0": "race in|read of unwritten",
    "bar.warp.sync": "race in|lapped mbarrier",
    "fence.proxy": "missing proxy fence",
    "mbarrier.try_wait.parity": "missing wait|read of unwritten",
    "cp.async.wait.group": "missing wait",
    "cp.async.bulk.wait_group": "missing wait",
}
SYNCHRONIZATION = re.compile(rf" *nvvm\.({'|'.join(FAULTS)}) .*loc\(.*:(\d+):\d+\)")


def gemm(m: int, n: int, k: int) -> str:
    return f"random:{m}x{k} random:{n}x{k} zeros:{m}x{n}"


# A ragged loop that goes round its ring, then one trip and none. An empty matrix has
# no tensor map, so its copies take their fallback.
GEMMS = [gemm(100, 72, k) for k in (200, 64, 0)] + [gemm(0, 0, 200)]

INPUTS = {
    "gemm_bias_relu": [
        f"random:{m}x{k} random:{k}x{n} random:{n} zeros:{m}x{n}"
        for m, n, k in [(50, 56, 648), (50, 56, 0), (0, 0, 72)]
    ],
    "gemm_cp_async": GEMMS,
    "gemm_tma": GEMMS,
    "slice_copy": [gemm(200, 32, 128)],
    "softmax": ["random:1x1000 zeros:1x1000"],
    "tma_copy": [
        f"random:{source} zeros:{target}"
        for source in ("0x8", "50x72")
        for target in ("50x72", "0x8")
    ],
    "transpose": ["random:50x60 zeros:60x50"],
}

# By example, op of the source line and instruction: which of them, counted from 0.
NEEDLESS = {
    # A TMA copy's fallback ends in a fence and a barrier, so that what follows need
    # not know which path ran. Here the loop's own pair always comes before the next
    # use of the stage.
    ("gemm_tma", "tile.async_copy", "fence.proxy"): {1, 2, 3, 4, 6, 7},
    ("gemm_tma", "tile.async_copy", "barrier0"): {1, 2, 3, 4, 6, 7},
    # The pair of the first load of two, for which the second's stands in.
    ("gemm_bias_relu", "tile.load", "fence.proxy"): {0},
    ("gemm_bias_relu", "tile.load", "bar.warp.sync"): {1},
    # The release of the last stage, which no later load waits for.
    ("gemm_bias_relu", "tile.dot", "bar.warp.sync"): {1},
    # A store's fallback has such a pair on each side, and it is the only store.
    ("tma_copy", "tile.async_store", "fence.proxy"): {0, 1},
    ("tma_copy", "tile.async_store", "barrier0"): {0, 1},
    ("gemm_bias_relu", "tile.store", "fence.proxy"): {1, 2},
    ("gemm_cp_async", "tile.store", "fence.proxy"): {1, 2},
    ("gemm_cp_async", "tile.store", "barrier0"): {2, 3},
    ("gemm_tma", "tile.store", "fence.proxy"): {1, 2},
    ("gemm_tma", "tile.store", "barrier0"): {2, 3},
    # The drain of the last trip's two copies, which `%more` always skips. With no
    # trip they are the prologue's, but then the matrices are empty and TMA is unused.
    ("gemm_tma", "arith.truncf", "mbarrier.try_wait.parity"): {2, 3},
}


def lower(example: str) -> list[str]:
    command = [
        find_tool("tile-opt"),
        str(get_example(example)),
        "--tile-lower-to-nvvm=target=sm_90a",
        "--mlir-print-debuginfo",
        "--mlir-print-local-scope",
    ]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    return result.stdout.splitlines()


def find_fault(example: str, lines: list[str], deleted: set[int]) -> str:
    """The first fault on any input, or nothing."""
    text = "\n".join(line for index, line in enumerate(lines) if index not in deleted)
    for arguments in INPUTS[example]:
        command = [find_tool("tile-run"), "-", "--device", "sim"]
        command += [f"--arg={argument}" for argument in arguments.split()]
        result = subprocess.run(command, input=text, capture_output=True, text=True)
        if result.returncode:
            assert result.returncode == 1 and result.stderr, result
            return result.stderr
    return ""


seen: Counter[tuple[str, str, str]] = Counter()
for example in INPUTS:
    source, lines = get_example(example).read_text().splitlines(), lower(example)
    needless = set()
    for index, line in enumerate(lines):
        if not (match := SYNCHRONIZATION.match(line)):
            continue
        op = re.search(r"\b[a-z]+\.\w+", source[int(match[2]) - 1])
        key = example, op[0] if op else "", match[1]
        if seen[key] in NEEDLESS.get(key, ()):
            needless.add(index)
        else:
            fault = find_fault(example, lines, {index})
            is_expected = re.search(f"error: ({FAULTS[match[1]]})", fault)
            assert is_expected, (key, seen[key], fault or "survives")
        seen[key] += 1
    assert not (fault := find_fault(example, lines, needless)), fault

assert {key[0] for key in seen} == set(INPUTS), seen
assert {key[2] for key in seen} == set(FAULTS), seen
assert all(max(ordinals) < seen[key] for key, ordinals in NEEDLESS.items()), seen
