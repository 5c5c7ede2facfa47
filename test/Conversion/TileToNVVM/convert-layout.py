# RUN: %python %s
# RUN: %if reference %{ %python %s --pairs %reference/triton_conversions.jsonl %}
"""Converts tiles between layouts by value, and compares the counts with the plan's."""

import argparse
import json
import random
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from by_value import TARGETS, assert_equal, find_tool, get_devices, make_random
from case_check import SHARED
from layout_text import blocked, mma, operand

DTYPES = {
    "i1": np.bool_,
    "i8": np.int8,
    "f16": np.float16,
    "i16": np.int16,
    "f32": np.float32,
    "i64": np.int64,
    "f64": np.float64,
}

KERNEL = """
gpu.module @kernels {{
  gpu.func @convert(%in: memref<{tile}>, %out: memref<{tile}>)
      kernel attributes {{tile.num_warps = {warps}}} {{
    %c0 = arith.constant 0 : index
    %x = tile.load %in[{zeros}] {{tile.keep}} : memref<{tile}> -> tensor<{tile}, {src}>
    %y = tile.convert_layout %x {{tile.keep}}
        : tensor<{tile}, {src}> -> tensor<{tile}, {dst}>
    tile.store %y, %out[{zeros}] {{tile.keep}} : tensor<{tile}, {dst}> -> memref<{tile}>
    gpu.return
  }}
}}"""


def ask(tool: str, *arguments: object) -> Any:
    return json.loads(subprocess.check_output([find_tool(tool), *map(str, arguments)]))


def check(
    src: str,
    dst: str,
    shape: list[int],
    dtype: str,
    warps: int,
    target: str = "sm_90a",
) -> Any:
    """Returns the plan."""
    extents = "x".join(map(str, shape))
    print(extents, dtype, src, dst)
    values = make_random(shape, np.int8) > 0
    if dtype != "i1":
        values = make_random(shape, DTYPES[dtype])
    with tempfile.TemporaryDirectory() as folder:
        kernel = Path(folder, "convert.mlir")
        zeros = ", ".join(["%c0"] * len(shape))
        tile = f"{extents}x{dtype}"
        kernel.write_text(
            KERNEL.format(tile=tile, zeros=zeros, src=src, dst=dst, warps=warps)
        )
        for device in get_devices([target]):
            if device.name != "ref":
                _, converted = device.run(kernel, values, np.zeros_like(values))
                assert_equal(converted, values)
        array = ["--arg", f"zeros:{extents}"]
        options = ["--device", "sim", "--target", target, "--stats=json"]
        counts = ask("tile-run", kernel, *options, *array, *array)["total"]

    options = ["--shape", extents, "--dtype", dtype, "--target", target]
    plan = ask("tile-layout", "convert", src, dst, *options, "--format", "json")

    def count(key: str, *families: str) -> int:
        return sum(row[key] for row in counts if row["family"].startswith(families))

    assert count("instructions", "shfl") == warps * plan["shuffles"], (counts, plan)
    assert count("wavefronts", *SHARED) == count("ideal_wavefronts", *SHARED), counts
    # Warps that hold only replicas do not store.
    bases = ask("tile-layout", "show", src, *options[:2], "--format", "json")["bases"]
    all_store = all(any(basis) for basis in bases["warp"])
    for key, planned in [
        ("instructions", plan["shared_instructions"]),
        ("wavefronts", plan["wavefronts"]),
    ]:
        assert planned <= count(key, *SHARED) <= warps * planned, (counts, plan)
        assert count(key, *SHARED) == warps * planned or not all_store, (counts, plan)
    return plan


def check_known_pitfalls() -> None:
    # Bytes change places within words, and between lanes.
    check(mma([4, 1]), operand(0, mma([4, 1]), 4), [64, 64], "i8", 4)
    plan = check(mma([4, 1]), operand(0, mma([4, 1]), 2), [64, 64], "f16", 4)
    assert plan["strategy"] in ("none", "registers")

    # No register direction is common, so warps take turns.
    rows = blocked([1, 4], [1, 32], [8, 1], [1, 0])
    columns = blocked([4, 1], [32, 1], [1, 8], [0, 1])
    assert check(rows, columns, [64, 128], "f64", 8)["shared_bytes"] <= 32768
    rows = blocked([1, 128], [32, 1], [4, 1], [1, 0])
    columns = blocked([128, 1], [1, 32], [1, 4], [0, 1])
    assert check(rows, columns, [128, 128], "f32", 4)["rounds"] == 2


def check_own_scratch() -> None:
    """So little scratch that warps take turns on both sides."""
    src = blocked([1, 4], [4, 8], [4, 1], [1, 0])
    kernel = KERNEL.format(
        tile="48x64xi8", zeros="%c0, %c0", src=src, dst=mma([2, 2]), warps=4
    ).replace(
        "%y = tile.convert_layout %x",
        """%bytes = tile.alloc : !tile.shared<1024xi8>
    %y = tile.convert_layout %x scratch(%bytes : !tile.shared<1024xi8>)""",
    )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "scratch.mlir")
        for dtype in ("i8", "f32"):
            path.write_text(kernel.replace("64xi8", f"64x{dtype}"))
            values = make_random([48, 64], DTYPES[dtype])
            for device in get_devices():
                assert_equal(device.run(path, values, np.zeros_like(values))[1], values)


def split(generator: random.Random, rank: int, total: int) -> list[int]:
    counts = [1] * rank
    for _ in range(total.bit_length() - 1):
        counts[generator.randrange(rank)] *= 2
    return counts


def draw_layout(generator: random.Random, rank: int, warps: list[int]) -> str:
    kind = generator.randrange(4 if rank == 2 else 2)
    if kind == 2:
        return mma(warps)
    if kind == 3:
        return operand(generator.randrange(2), mma(warps), generator.choice([1, 2, 4]))
    size = split(generator, rank, generator.choice([1, 2, 4, 8, 16]))
    order = generator.sample(range(rank), rank)
    return blocked(size, split(generator, rank, 32), warps, order)


def check_random_pair(generator: random.Random) -> None:
    rank = generator.choice([1, 2, 2, 2, 3])
    num_warps = generator.choice([1, 1, 2, 4, 8])
    shape = split(generator, rank, num_warps << generator.randrange(4, 11))
    if generator.randrange(3) == 0:
        shape = [extent - generator.randrange(extent) // 2 for extent in shape]
    src, dst = (
        draw_layout(generator, rank, split(generator, rank, num_warps))
        for _ in range(2)
    )
    dtype = generator.choice([*DTYPES, "i8"])
    check(src, dst, shape, dtype, num_warps, generator.choice([*TARGETS, "sm_90a"]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=30, help="of random pairs")
    parser.add_argument("--pairs", type=Path, help="pairs to check instead")
    options = parser.parse_args()
    if options.pairs:
        for line in options.pairs.read_text().replace("#ttg.", "#tile.").splitlines():
            pair = json.loads(line)
            check(*(pair[key] for key in ("src", "dst", "shape", "dtype", "num_warps")))
        return
    check_known_pitfalls()
    check_own_scratch()
    generator = random.Random(0)
    for _ in range(options.count):
        check_random_pair(generator)


if __name__ == "__main__":
    main()
