"""Times layout conversions against Triton's Gluon, on the same pairs of layouts.

A block loads a tile, converts it there and back many times, and stores it. The
loop hides global memory, so what is timed is the two conversions.
"""

import argparse
import json
import random
import re
import statistics
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import harness
import torch
from triton.experimental import gluon
from triton.experimental.gluon import language as gl

BLOCKS_PER_MULTIPROCESSOR = 16
# Each trip of the loop goes there and back UNROLL times. Triton carries elements
# through a loop one by one, and unrolling keeps that out of its time.
TRIPS = 16
UNROLL = 4
BITS = {"i8": 8, "f16": 16, "f32": 32}
DTYPES = {"i8": torch.int8, "f16": torch.float16, "f32": torch.float32}


@dataclass(frozen=True)
class Pair:
    id: str
    src: str
    dst: str
    shape: tuple[int, int]
    dtype: str
    num_warps: int


def split(generator: random.Random, total: int) -> list[int]:
    first = 1 << generator.randrange(total.bit_length())
    return [first, total // first]


def blocked(size: list[int], lanes: list[int], warps: list[int], fast: int) -> str:
    return (
        f"#tile.blocked<{{sizePerThread = {size}, threadsPerWarp = {lanes}, "
        f"warpsPerCTA = {warps}, order = {[fast, 1 - fast]}}}>"
    )


def coalesced(shape: tuple[int, int], bits: int, num_warps: int, fast: int) -> str:
    """The layout that a load would get from an array contiguous along `fast`."""
    size = min(128 // bits, shape[0] * shape[1] // (32 * num_warps), shape[fast])
    lanes = min(32, shape[fast] // size)
    step = 1 if fast == 1 else -1
    return blocked(
        [1, size][::step], [32 // lanes, lanes][::step], [num_warps, 1][::step], fast
    )


def draw_pairs(count: int) -> Iterator[Pair]:
    """`count` seeded pairs of each family."""
    generator = random.Random(0)
    for index in range(count):
        dtype = list(BITS)[index % len(BITS)]
        shape = (generator.choice([32, 64, 128]), generator.choice([32, 64, 128]))
        num_warps = generator.choice([4, 8])
        rows, columns = (coalesced(shape, BITS[dtype], num_warps, d) for d in (1, 0))
        first, second = (
            blocked(
                split(generator, generator.choice([1, 2, 4, 8])),
                split(generator, 32),
                split(generator, num_warps),
                generator.randrange(2),
            )
            for _ in range(2)
        )
        mma = (
            "#tile.nvidia_mma<{versionMajor = 2, versionMinor = 0, "
            f"warpsPerCTA = {split(generator, num_warps)}, instrShape = [16, 8]}}>"
        )
        operand = (
            f"#tile.dot_op<{{opIdx = {generator.randrange(2)}, parent = {mma}, "
            f"kWidth = {32 // BITS[dtype]}}}>"
        )
        tall = generator.choice([2, 4])
        families = {
            "transpose": (rows, columns),
            "blocked_blocked": (first, second),
            "same_warps": (
                blocked([1, 4], [4, 8], [num_warps, 1], 1),
                blocked([tall, 4 // tall], [4 // tall, 8 * tall], [num_warps, 1], 1),
            ),
            "mma_blocked": (mma, rows),
            "mma_dot_op": (mma, operand),
            "blocked_dot_op": (rows, operand),
        }
        for family, (src, dst) in families.items():
            yield Pair(f"{family}-{index}", src, dst, shape, dtype, num_warps)


def read_pairs(path: Path) -> Iterator[Pair]:
    for line in path.read_text().splitlines():
        entry = json.loads(line.replace("#ttg.", "#tile."))
        entry["shape"] = tuple(entry["shape"])
        yield Pair(**{name: entry[name] for name in Pair.__dataclass_fields__})


def write_kernel(pair: Pair) -> str:
    rows, columns = pair.shape
    array = f"memref<?x{columns}x{pair.dtype}>"
    src, dst = (f"tensor<{rows}x{columns}x{pair.dtype}, #{x}>" for x in ("src", "dst"))
    body = "".join(
        f"""
      %y{i} = tile.convert_layout %x{i} {{tile.keep}} : {src} -> {dst}
      %x{i + 1} = tile.convert_layout %y{i} {{tile.keep}} : {dst} -> {src}"""
        for i in range(UNROLL)
    )
    return f"""
#src = {pair.src}
#dst = {pair.dst}
gpu.module @kernels {{
  gpu.func @convert(%in: {array} {{tile.align = 16}}, %out: {array} {{tile.align = 16}},
                    %trips: i32)
      kernel attributes {{tile.num_warps = {pair.num_warps}}} {{
    %c0 = arith.constant 0 : index
    %zero = arith.constant 0 : i32
    %one = arith.constant 1 : i32
    %rows = arith.constant {rows} : index
    %block = gpu.block_id x
    %row = arith.muli %block, %rows : index
    %first = tile.load %in[%row, %c0] {{tile.keep}} : {array} -> {src}
    %last = scf.for %i = %zero to %trips step %one iter_args(%x0 = %first)
        -> {src} : i32 {{{body}
      scf.yield %x{UNROLL} : {src}
    }}
    tile.store %last, %out[%row, %c0] {{tile.keep}} : {src} -> {array}
    gpu.return
  }}
}}"""


def to_gluon(layout: str) -> Any:
    def build(fields: dict[str, Any]) -> Any:
        if fields["kind"] == "blocked":
            names = ["sizePerThread", "threadsPerWarp", "warpsPerCTA", "order"]
            return gl.BlockedLayout(*(fields[name] for name in names))
        if fields["kind"] == "nvidia_mma":
            version = [fields["versionMajor"], fields["versionMinor"]]
            return gl.NVMMADistributedLayout(
                version, fields["warpsPerCTA"], fields["instrShape"]
            )
        return gl.DotOperandLayout(fields["opIdx"], fields["parent"], fields["kWidth"])

    text = re.sub(r"#tile\.(\w+)<\{", r'{"kind": "\1", ', layout).replace("}>", "}")
    return json.loads(re.sub(r"(\w+) =", r'"\1":', text), object_hook=build)


@gluon.jit  # type: ignore[untyped-decorator]
def convert_and_keep(x: gl.tensor, layout: gl.constexpr) -> gl.tensor:
    """Ends in the same opaque moves as a conversion with `tile.keep`, so that
    neither compiler cancels the way back against the way there."""
    pack: gl.constexpr = 32 // x.dtype.primitive_bitwidth
    y = gl.convert_layout(x, layout)
    return gl.inline_asm_elementwise(
        "mov.b32 $0, $1;", "=r,r", [y], x.dtype, False, pack
    )


@gluon.jit  # type: ignore[untyped-decorator]
def gluon_kernel(
    source: gl.tensor,
    destination: gl.tensor,
    trips: gl.tensor,
    rows: gl.constexpr,
    columns: gl.constexpr,
    src: gl.constexpr,
    dst: gl.constexpr,
    unroll: gl.constexpr,
) -> None:
    row = gl.program_id(0) * rows + gl.arange(0, rows, gl.SliceLayout(1, src))
    column = gl.arange(0, columns, gl.SliceLayout(0, src))
    offsets = row[:, None] * columns + column[None, :]
    x = gl.load(source + offsets)
    for _ in range(trips):
        for _step in gl.static_range(unroll):
            x = convert_and_keep(convert_and_keep(x, dst), src)
    gl.store(destination + offsets, x)


def time_pair(pair: Pair) -> dict[str, Any] | None:
    """None if Triton moves no data between threads, which leaves nothing to time."""
    grid = (BLOCKS_PER_MULTIPROCESSOR * harness.count_multiprocessors(),)
    shape = (grid[0] * pair.shape[0], pair.shape[1])
    source = torch.randint(-128, 128, shape, device="cuda").to(DTYPES[pair.dtype])
    ours, theirs = torch.zeros_like(source), torch.zeros_like(source)
    constants = (*pair.shape, to_gluon(pair.src), to_gluon(pair.dst), UNROLL)

    def run_triton(_: int) -> Any:
        launch = gluon_kernel[grid]
        return launch(source, theirs, TRIPS, *constants, num_warps=pair.num_warps)

    peer = run_triton(0)
    if not peer.metadata.shared and "shfl" not in peer.asm["ptx"]:
        return None
    # Some pairs give a thread more elements than it has registers.
    kernel = harness.compile_kernel(write_kernel(pair), may_spill=True)

    def run_ours(_: int) -> None:
        kernel.launch(source, ours, TRIPS, grid=grid)

    contenders = {"ours": run_ours, "triton": run_triton}
    seconds = harness.measure(contenders, runs=2, rounds=7)
    if not (torch.equal(ours, source) and torch.equal(theirs, source)):
        raise RuntimeError("the output differs from the input")
    return {
        "pair": pair.id,
        "tile": f"{pair.shape[0]}x{pair.shape[1]}x{pair.dtype}",
        "warps": pair.num_warps,
        "TileLayout us": seconds["ours"] * 1e6,
        "Triton us": seconds["triton"] * 1e6,
        "speed-up": seconds["triton"] / seconds["ours"],
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=9, help="pairs of each family")
    parser.add_argument(
        "--pairs",
        type=Path,
        help="take them from a JSON line each: id, src, dst, shape, dtype, num_warps",
    )
    parser.add_argument("--json", type=Path, help="also write the table to this file")
    options = parser.parse_args()

    pairs = read_pairs(options.pairs) if options.pairs else draw_pairs(options.count)
    rows, failed = [], False
    for pair in pairs:
        try:
            if row := time_pair(pair):
                rows.append(row)
        except RuntimeError as error:
            print(f"error: {pair.id}: {error}", file=sys.stderr)
            failed = True
    if rows:
        harness.report(rows, options.json)
        ratios = [row["speed-up"] for row in rows]
        print(
            f"\nSpeed-up on {len(rows)} pairs: geometric mean "
            f"{statistics.geometric_mean(ratios):.2f}, least {min(ratios):.2f}"
        )
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
