# RUN: %python %s %t
"""Another dialect's ops and layouts, by value, in each place where they can stand."""

import subprocess
import sys
from pathlib import Path

import numpy as np
from by_value import assert_equal, get_devices, make_random

LOWERED = Path(sys.argv[1] + ".mlir")
SWIZZLED = (
    "#tile.swizzled_shared<{vec = 8, perPhase = 1, maxPhase = 4, order = [1, 0]}>"
)


def blocked(box: list[int], lanes: list[int], warps: list[int]) -> str:
    return (
        f"#tile.blocked<{{sizePerThread = {box}, threadsPerWarp = {lanes}, "
        f"warpsPerCTA = {warps}, order = [1, 0]}}>"
    )


ROWS = blocked([1, 8], [8, 4], [4, 1])
COLUMNS = blocked([4, 1], [2, 16], [2, 2])
WIDE = blocked([1, 4], [8, 8], [4, 1])


def tile(layout: str = "", shape: str = "48x32") -> str:
    return f"tensor<{shape}xi16{layout and ', ' + layout}>"


def add_index(operands: dict[str, str], result: str, dim: int, demand: str = "") -> str:
    return (
        f'"test.add_index"({", ".join(operands)}) '
        f"{{dim = {dim}{demand and ', layout = ' + demand}}} "
        f": ({', '.join(operands.values())}) -> {result}"
    )


def check(
    body: str, expected: np.ndarray, loaded: str, stored: str, lanes: int = 32
) -> None:
    kernel = f"""
      gpu.module @kernels {{
        gpu.func @k(%src: memref<48x32xi16>, %dst: memref<?x?xi16>) kernel
            attributes {{tile.warp_size = {lanes}}} {{
          %c0 = arith.constant 0 : index
          %c1 = arith.constant 1 : index
          %c3 = arith.constant 3 : index
          %a = tile.load %src[%c0, %c0] : memref<48x32xi16> -> {loaded}
          {body}
          tile.store %r, %dst[%c0, %c0] : {stored} -> memref<?x?xi16>
          gpu.return
        }}
      }}"""
    print(kernel, flush=True)
    subprocess.run(
        ["tile-foreign-opt", "--tile-lower-to-nvvm", "-o", LOWERED],
        input=kernel.encode(),
        check=True,
    )
    for device in get_devices(["sm_80"]):
        if device.name != "ref":
            _, actual = device.run(LOWERED, a, np.zeros_like(expected))
            assert_equal(actual, expected)


a = make_random((48, 32), np.int16)
row, column = np.indices(a.shape, np.int16)

# Whatever is written around the op, and whatever it demands.
for source, result, demand in [
    ("", "", ""),
    ("", "", COLUMNS),
    (ROWS, "", ""),
    ("", COLUMNS, ""),
    (ROWS, COLUMNS, ""),
    (ROWS, ROWS, f"[{COLUMNS}]"),
    (f"[{ROWS}]", f"[{COLUMNS}]", ROWS),
]:
    op = add_index({"%a": tile(source)}, tile(result), 1, demand)
    check(f"%r = {op}", a + column, tile(source), tile(result))

# Without operands, with a constant one, and in a loop.
check(f"%r = {add_index({}, tile(), 0)}", row, tile(), tile())
check(
    f"""%two = arith.constant dense<2> : {tile()}
    %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%t = %a) -> {tile()} {{
      %u = {add_index({"%t": tile(), "%two": tile()}, tile(), 0, COLUMNS)}
      %v = {add_index({"%u": tile(), "%a": tile()}, tile(), 1)}
      scf.yield %v : {tile()}
    }}""",
    a + 3 * (2 + row + column + a),
    tile(),
    tile(),
)

# Foreign layouts on a buffer, a slice and warps of 64 lanes.
buffer = f"!tile.shared<48x32xi16, [{SWIZZLED}]>"
whole, part = tile(f"[{ROWS}]"), tile(f"[{ROWS}]", "16x8")
check(
    f"""%b = tile.alloc : {buffer}
    tile.local_store %a, %b : {tile()} -> {buffer}
    %t = tile.local_load %b : {buffer} -> {whole}
    %r = tile.extract_slice %t[16, 8] : {whole} -> {part}""",
    a[16:32, 8:16].copy(),
    tile(),
    part,
)
wide = tile(f"[{WIDE}]")
check(f"%r = {add_index({'%a': wide}, wide, 0)}", a + row, wide, wide, lanes=64)
