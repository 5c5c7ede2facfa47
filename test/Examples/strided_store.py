# RUN: %python %s
"""The strided stores against NumPy, and other ways to write them."""

import json
from pathlib import Path

import numpy as np
from by_value import (
    assert_equal,
    count_blocks,
    get_devices,
    get_example,
    make_random,
    to_bf16,
)
from inline_kernel import compile_kernel, write_kernel


def get_stores(kernel: Path) -> list[str]:
    """The report's notes on the stores, of which no thread does any."""
    steps = json.loads(compile_kernel(kernel, "--report", "json").stdout)["steps"]
    assert not any(step["instruction"].startswith("st.global") for step in steps)
    return [
        s["notes"][0] for s in steps if s["op"].endswith(("tma_store", "async_store"))
    ]


def check_small(kernel: Path, stores: int) -> None:
    assert len(get_stores(kernel)) == stores
    assert "multicast" not in compile_kernel(kernel).stdout
    src = make_random((4, 4), np.float32)
    for device in get_devices():
        assert_equal(device.run(kernel, src, np.zeros_like(src))[1], src)


check_small(get_example("strided_store"), 2)

# A store for each row. The compiler pads the rows, or copies them in bulk.
DENSE = ", #tile.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [1, 0]}>"
for layout, instruction in ("", "bulk.tensor.2d.global"), (DENSE, "bulk.global"):
    kernel = write_kernel(
        "%src: !array {tile.align = 16}, %dst: !array {tile.align = 16}",
        """
        %buffer = tile.alloc : !buffer
        %upper = tile.subview %buffer[0, 0] : !buffer -> !row
        %lower = tile.subview %buffer[1, 0] : !buffer -> !row
        scf.for %round = %c0 to %c2 step %c1 {
          %rows = memref.subview %src[%round, 0] [2, 4] [2, 1] : !array to !rows
          %half = tile.load %rows[%c0, %c0] : !rows -> tensor<2x4xf32>
          tile.local_store %half, %buffer : tensor<2x4xf32> -> !buffer
          %below = arith.addi %round, %c2 : index
          %first = tile.async_store %upper, %dst[%round, %c0] : !row -> !array
          %second = tile.async_store %lower, %dst[%below, %c0] : !row -> !array
          tile.async_wait %first, %second
        }
        """,
        "tile.num_warps = 8",
        array="memref<4x4xf32>",
        rows="memref<2x4xf32, strided<[8, 1], offset: ?>>",
        buffer=f"!tile.shared<2x4xf32{layout}>",
        row="!tile.shared<1x4xf32>",
    )
    assert f"cp.async.{instruction}" in compile_kernel(kernel).stdout
    check_small(kernel, 2)

gemm = get_example("gemm_strided_store")
notes = get_stores(gemm)
assert len(notes) == 2 and all("each of 2 warpgroups" in note for note in notes), notes
for m, n, k in (256, 128, 128), (144, 200, 72):
    a, b = (make_random((rows, k), np.int8) // 32 for rows in (m, n))
    expected = to_bf16(a.astype(np.float32) @ b.T).reshape(-1, 2, 8, n)
    grid = count_blocks(m, 128), count_blocks(n, 128)
    for device in get_devices(["sm_90a"]):
        *_, c = device.run(
            gemm, to_bf16(a), to_bf16(b), np.ones_like(expected), grid=grid
        )
        assert_equal(c, expected)

# Rounds that are no choice of registers are right too: every second row, and
# half of each warpgroup's rows with a store for each warpgroup.
ALTERNATE = """
  %half{r} = tile.extract_slice %sum[{r}, 0] step [2, 1] : !sum -> tensor<64x64xf32>
  %rows{r} = memref.subview %c[{r}, 0] [64, 64] [2, 1] : !array to {rows}
  tile.local_store %half{r}, %buffer : tensor<64x64xf32> -> !buffer
  %stored{r} = tile.async_store %buffer, %rows{r}[%c0, %c0] : !buffer -> {rows}
  tile.async_wait %stored{r}
"""
QUARTER = """
  %part{row} = tile.extract_slice %sum[{row}, 0] : !sum -> tensor<32x64xf32>
  %view{row} = tile.subview %buffer[{place}, 0] : !buffer -> !view
  tile.local_store %part{row}, %view{row} : tensor<32x64xf32> -> !view
  %stored{row} = tile.async_store %view{row}, %c[%c{row}, %c0] : !view -> !array
"""
for epilogue, stores in [
    (
        "".join(
            ALTERNATE.format(
                r=r, rows=f"memref<64x64xf32, strided<[128, 1], offset: {64 * r}>>"
            )
            for r in (0, 1)
        ),
        2,
    ),
    (
        "".join(
            QUARTER.format(row=row, place=0)
            + QUARTER.format(row=row + 64, place=32)
            + f"tile.async_wait %stored{row}, %stored{row + 64}"
            for row in (0, 32)
        ),
        4,
    ),
]:
    kernel = write_kernel(
        "%a: memref<128x32xf16> {tile.align = 16}, %b: memref<32x64xf16> "
        "{tile.align = 16}, %c: !array {tile.align = 16}",
        """
        %left = tile.load %a[%c0, %c0] : memref<128x32xf16> -> tensor<128x32xf16>
        %right = tile.load %b[%c0, %c0] : memref<32x64xf16> -> tensor<32x64xf16>
        %zero = arith.constant dense<0.0> : !sum
        %sum = tile.dot %left, %right, %zero : tensor<128x32xf16>, tensor<32x64xf16> -> !sum
        %buffer = tile.alloc : !buffer
        """
        + epilogue,
        "tile.num_warps = 8",
        array="memref<128x64xf32>",
        sum="tensor<128x64xf32>",
        buffer="!tile.shared<64x64xf32>",
        view="!tile.shared<32x64xf32>",
    )
    assert len(get_stores(kernel)) == stores
    a, b = (
        (make_random(shape, np.int8) // 32).astype(np.float16)
        for shape in ((128, 32), (32, 64))
    )
    for device in get_devices(["sm_90a"]):
        *_, c = device.run(kernel, a, b, np.zeros((128, 64), np.float32))
        assert_equal(c, a.astype(np.float32) @ b)
