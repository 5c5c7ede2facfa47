# RUN: %python %s %t.mlir
"""Conversions that NVPTX gets wrong if it is left to itself."""

import sys
from pathlib import Path

import numpy as np
from by_value import assert_equal, get_devices

KERNEL = Path(sys.argv[1])


def check(op, source, result, values, expected):
    tile = f"tensor<{len(values)}x"
    KERNEL.write_text(f"""
    gpu.module @kernels {{
      gpu.func @convert(%in: memref<?x{source}>, %out: memref<?x{result}>) kernel {{
        %c0 = arith.constant 0 : index
        %a = tile.load %in[%c0] : memref<?x{source}> -> {tile}{source}>
        %b = arith.{op} %a : {tile}{source}> to {tile}{result}>
        tile.store %b, %out[%c0] : {tile}{result}> -> memref<?x{result}>
        gpu.return
      }}
    }}""")
    for device in get_devices():
        _, out = device.run(KERNEL, values, np.zeros_like(expected))
        assert_equal(out, expected)


floats = np.array([0, 0.9, 1, -1, 127.5, 300, -300, 1e30, -np.inf, np.nan])
for op, result, dtype in [
    ("fptosi", "i8", np.int8),
    ("fptoui", "i8", np.uint8),
    ("fptosi", "i32", np.int32),
]:
    limits = np.iinfo(dtype)
    expected = np.nan_to_num(floats).clip(limits.min, limits.max).astype(dtype)
    check(op, "f64", result, floats, expected)
check("fptoui", "f64", "i1", floats, floats >= 1)

# Just above the tie between 2^n and the next bf16, by less than f32 or f64 holds.
for source, dtype, n in [("i32", np.int32, 30), ("i64", np.int64, 62)]:
    tie = 2**n + 2 ** (n - 8)
    power = (127 + n) << 7
    values = np.array([tie, tie + 1, -tie, -tie - 1], dtype)
    expected = np.array([0, 1, 0x8000, 0x8001], np.uint16) + np.uint16(power)
    check("sitofp", source, "bf16", values, expected)
    check("uitofp", source, "bf16", values[:2], expected[:2])
