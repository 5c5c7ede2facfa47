# REQUIRES: python-package
# RUN: %python %s
"""Indices and extents past 2^31 and 2^32, where TMA's coordinates end.

The arrays are never touched but for a few windows, so they take little memory,
except on a GPU.
"""

import importlib.util
import mmap
from typing import Any

import numpy as np
from by_value import assert_equal, get_devices, get_gpu_bytes, make_random
from inline_kernel import write_kernel

import tilelayout

WIDTH = 256
# Without it Linux refuses a mapping that is larger than its memory.
MAP_NORESERVE = 0x4000
COPY = """
  %buffer = tile.alloc : !buffer
  %in = tile.async_copy %src[%c0, %at], %buffer VIA : !array -> !buffer
  tile.async_wait %in
  %out = tile.async_store %buffer, %dst[%c0, %at] OUT : !buffer -> !array
"""
PATHS = {
    "load": """
      %t = tile.load %src[%c0, %at] : !array -> tensor<2x256xi8>
      tile.store %t, %dst[%c0, %at] : tensor<2x256xi8> -> !array
    """,
    "pipelined": """
      %end = arith.addi %at, %c256 : index
      scf.for %k = %at to %end step %c64 {
        %t = tile.load %src[%c0, %k] : !array -> tensor<2x64xi8>
        tile.store %t, %dst[%c0, %k] : tensor<2x64xi8> -> !array
      } {tile.stages = 3}
    """,
    # Each element of the row is a row of its own, chosen by a 64-bit number.
    "rows": """
      %length = memref.dim %src, %c1 : !array
      %from = memref.reinterpret_cast %src to offset: [0], sizes: [%length, 1],
          strides: [1, 1] : !array to memref<?x1xi8>
      %to = memref.reinterpret_cast %dst to offset: [0], sizes: [%length, 1],
          strides: [1, 1] : !array to memref<?x1xi8>
      %at64 = arith.index_cast %at : index to i64
      %firsts = tensor.splat %at64 : !rows
      %steps = tile.iota along 0 : !rows
      %rows = arith.addi %firsts, %steps : !rows
      %t = tile.gather %from[%c0, %c0] rows(%rows : !rows)
          : memref<?x1xi8> -> tensor<256x1xi8>
      tile.scatter %t, %to[%c0, %c0] rows(%rows : !rows)
          : tensor<256x1xi8> -> memref<?x1xi8>
    """,
    "cp_async": COPY.replace("VIA", '{via = "cp_async"}').replace("OUT", ""),
    "tma": COPY.replace("VIA", '{via = "tma"}').replace("OUT", '{via = "tma"}'),
}

# The block's share of the index is an unsigned 32-bit product.
START = """
  %block = gpu.block_id x
  %block32 = arith.index_cast %block : index to i32
  %product = arith.muli %block32, %step : i32
  %share = arith.index_castui %product : i32 to index
  %at = arith.addi %first, %share : index
"""


def make_row(length: int, is_on_gpu: bool) -> Any:
    if is_on_gpu:
        import torch

        return torch.zeros(1, length, dtype=torch.int8, device="cuda")
    pages = mmap.mmap(-1, length, mmap.MAP_PRIVATE | MAP_NORESERVE)
    return np.frombuffer(pages, np.int8).reshape(1, length)


def check(kernel: tilelayout.Kernel, length: int, first: int, is_on_gpu: bool) -> None:
    """Two blocks move a window each: at `first`, and across the end of the row."""
    step = (length - first - WIDTH // 2) // 16 * 16
    src, dst = make_row(length, is_on_gpu), make_row(length, is_on_gpu)
    windows = [np.s_[0, at : at + WIDTH] for at in (first, first + step)]
    values = [make_random(src[window].shape, np.int8) for window in windows]
    for window, value in zip(windows, values, strict=True):
        src[window] = src.new_tensor(value) if is_on_gpu else value
    kernel.launch(src, dst, first, step, grid=(2,))
    for window, value in zip(windows, values, strict=True):
        assert_equal(dst[window].cpu().numpy() if is_on_gpu else dst[window], value)


for device in get_devices(["sm_90a"]):
    if device.name == "ref":
        continue
    if device.name == "gpu" and (
        get_gpu_bytes() < 10 << 30 or not importlib.util.find_spec("torch")
    ):
        print("skipped: a GPU needs PyTorch, and room for two arrays of 4.3 GB")
        continue
    for name, path in PATHS.items():
        print(name, "on", device, flush=True)
        source = write_kernel(
            "%src: !array, %dst: !array, %first: index, %step: i32",
            START + path,
            array="memref<?x?xi8>",
            rows=f"tensor<{WIDTH}xi64>",
            buffer=f"!tile.shared<2x{WIDTH}xi8>",
        )
        kernel = tilelayout.compile(source.read_text(), device.target)
        # The longest row that a tensor map describes, and two that none does.
        for length, first in [
            (2**31 - 16, 0),
            (3_270_680_000, 0),
            (2**32 + 4096, 2**31 - WIDTH // 2),
        ]:
            check(kernel, length, first, device.name == "gpu")
