# RUN: %python %s %t
"""Another dialect's ops and layouts, by value, in each place where they can stand."""

import subprocess
import sys
from pathlib import Path

import numpy as np
from by_value import assert_equal, get_devices, make_random
from layout_text import blocked, swizzled

LOWERED = Path(sys.argv[1] + ".mlir")
SWIZZLED = swizzled(8, 1, 4, [1, 0])
ROWS = blocked([1, 8], [8, 4], [4, 1], [1, 0])
COLUMNS = blocked([4, 1], [2, 16], [2, 2], [1, 0])
WIDE = blocked([1, 4], [8, 8], [4, 1], [1, 0])


def tile(layout: str = "", shape: str = "48x32") -> str:
    return f"tensor<{shape}xi16{layout and ', ' + layout}>"


def add_index(operands: dict[str, str], result: str, dim: int, demand: str = "") -> str:
    return (
        f'"test.add_index"({", ".join(operands)}) '
        f"{{dim = {dim}{demand and ', layout = ' + demand}}} "
        f": ({', '.join(operands.values())}) -> {result}"
    )


def run(kernel: str, target: str, *arrays: np.ndarray, expected: np.ndarray) -> None:
    print(kernel, flush=True)
    subprocess.run(
        ["tile-foreign-opt", f"--tile-lower-to-nvvm=target={target}", "-o", LOWERED],
        input=kernel.encode(),
        check=True,
    )
    for device in get_devices([target]):
        if device.name != "ref":
            results = device.run(LOWERED, *arrays, np.zeros_like(expected))
            assert_equal(results[-1], expected)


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
    run(kernel, "sm_80", a, expected=expected)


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

# An op without tiles is converted to the llvm dialect by its own dialect.
check(
    f"""%nine = "test.square"(%c3) : (index) -> index
    %r = tile.load %src[%nine, %c0] : memref<48x32xi16> -> {tile()}""",
    np.pad(a[9:], [(0, 9), (0, 0)]),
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

# On the way to a dot, in a loop that is pipelined.
square, array = "tensor<64x64xi8>", "memref<64x256xi8>"
gemm = f"""
  gpu.module @kernels {{
    gpu.func @k(%a: {array} {{tile.align = 16}}, %c: memref<64x64xi32>) kernel {{
      %c0 = arith.constant 0 : index
      %c64 = arith.constant 64 : index
      %c256 = arith.constant 256 : index
      %zero = arith.constant dense<0> : tensor<64x64xi32>
      %r = scf.for %k = %c0 to %c256 step %c64 iter_args(%sum = %zero)
          -> tensor<64x64xi32> {{
        %t = tile.load %a[%c0, %k] : {array} -> {square}
        %left = {add_index({"%t": square}, square, 1)}
        %u = tile.load %a[%c0, %k] : {array} -> {square}
        %right = tile.transpose %u : {square} -> {square}
        %more = tile.dot %left, %right, %sum : {square}, {square} -> tensor<64x64xi32>
        scf.yield %more : tensor<64x64xi32>
      }} {{tile.stages = 3}}
      tile.store %r, %c[%c0, %c0] : tensor<64x64xi32> -> memref<64x64xi32>
      gpu.return
    }}
  }}"""
matrix = make_random((64, 256), np.int8)
left = matrix + (np.arange(256) % 64).astype(np.int8)
for target in ["sm_80", "sm_90a"]:
    run(gemm, target, matrix, expected=left.astype(np.int32) @ matrix.T)
