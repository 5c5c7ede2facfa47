# RUN: %python %s
"""Buffers start where TMA needs them to."""

import json

import numpy as np
from by_value import assert_equal, get_devices, make_random
from case_check import check_kernel
from inline_kernel import compile_kernel, write_kernel

SWIZZLE = (
    "#tile.nvmma_shared<{swizzlingByteWidth = 128, transposed = false, "
    "elementBitWidth = 16}>"
)

# A swizzle acts on the address, so a small buffer must not shift its phase.
kernel = write_kernel(
    "%src: !array {tile.align = 16}, %dst: !array {tile.align = 16}",
    """
    %small = tile.alloc : !small
    %swizzled = tile.alloc : !swizzled
    %first = tile.async_copy %src[%c16, %c0], %small {via = "tma"} : !array -> !small
    %second = tile.async_copy %src[%c0, %c0], %swizzled {via = "tma"} : !array -> !swizzled
    tile.async_wait %first, %second
    %row = tile.local_load %small : !small -> tensor<1x64xf16>
    %rows = tile.local_load %swizzled : !swizzled -> tensor<16x64xf16>
    tile.store %row, %dst[%c16, %c0] : tensor<1x64xf16> -> !array
    tile.store %rows, %dst[%c0, %c0] : tensor<16x64xf16> -> !array
    """,
    array="memref<17x64xf16>",
    small="!tile.shared<1x64xf16>",
    swizzled=f"!tile.shared<16x64xf16, {SWIZZLE}>",
)
report = json.loads(compile_kernel(kernel, "--report", "json").stdout)
assert [b["offset"] % 1024 for b in report["buffers"] if b["bytes"] == 2048] == [0]
src = make_random((17, 64), np.float16)
for device in get_devices(["sm_90a"]):
    assert_equal(device.run(kernel, src, np.zeros_like(src))[1], src)

# Stages of 16 bytes.
kernel = write_kernel(
    "%src: !array, %dst: !array",
    """
    %ring = tile.alloc : !ring
    scf.for %i = %c0 to %c3 step %c1 {
      %stage = tile.stage %ring[%i] : !ring -> !stage
      %in = tile.async_copy %src[%i, %c0], %stage {via = "tma"} : !array -> !stage
      tile.async_wait %in
    }
    scf.for %i = %c0 to %c3 step %c1 {
      %stage = tile.stage %ring[%i] : !ring -> !stage
      %out = tile.async_store %stage, %dst[%i, %c0] {via = "tma"} : !stage -> !array
    }
    """,
    array="memref<3x4xf32>",
    ring="!tile.shared<3x4xf32>",
    stage="!tile.shared<4xf32>",
)
src = make_random((3, 4), np.float32)
for device in get_devices(["sm_90a"]):
    assert_equal(device.run(kernel, src, np.zeros_like(src))[1], src)

# The same as the stages of a pipelined loop, and stages of half a swizzle's period.
for shape, element, layout in [
    ((1, 4), "f32", ""),
    ((4, 64), "f16", f", {SWIZZLE}"),
]:
    rows, columns = shape
    kernel = write_kernel(
        "%src: !array, %dst: !array",
        f"""scf.for %i = %c0 to %c{7 * rows} step %c{rows} {{
          %stage = tile.alloc : !stage
          %in = tile.async_copy %src[%i, %c0], %stage {{via = "tma"}} : !array -> !stage
          tile.async_wait %in
          %tile = tile.local_load %stage : !stage -> !piece
          tile.store %tile, %dst[%i, %c0] : !piece -> !array
        }} {{tile.stages = 3}}""",
        array=f"memref<?x{columns}x{element}>",
        stage=f"!tile.shared<{rows}x{columns}x{element}{layout}>",
        piece=f"tensor<{rows}x{columns}x{element}>",
    )
    src = make_random((7 * rows, columns), f"float{element[1:]}")
    for run in check_kernel(kernel, [src], [src], ["sm_90a"]):
        assert run.count("cp.async.bulk") == 7 and "pipelined" not in run.remarks, run
