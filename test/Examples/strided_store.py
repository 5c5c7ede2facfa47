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
    return [s["notes"][0] for s in steps if s["op"].endswith(("tma_store", "async_store"))]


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
        *_, c = device.run(gemm, to_bf16(a), to_bf16(b), np.ones_like(expected), grid=grid)
        assert_equal(c, expected)
