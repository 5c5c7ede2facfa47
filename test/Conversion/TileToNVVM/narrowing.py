# RUN: %python %s %t.mlir
"""Conversions that NVPTX or ptxas gets wrong if left to itself."""

import sys
from pathlib import Path

import numpy as np
from by_value import assert_equal, get_devices

KERNEL = Path(sys.argv[1])


def check(source, steps, values, expected):
    """Each step is a cast, or an op on %a, and the type of its result."""
    size, last, body = len(values), source, ""
    for index, (op, result) in enumerate(steps):
        text = op if "%a" in op else f"{op} %a"
        cast = "" if "%a" in op else f" to tensor<{size}x{result}>"
        body += f"%t{index + 1} = arith.{text.replace('%a', f'%t{index}')}"
        body += f" : tensor<{size}x{last}>{cast}\n"
        last = result
    into, out = f"{size}x{source}", f"{size}x{last}"
    KERNEL.write_text(f"""
    gpu.module @kernels {{
      gpu.func @convert(%in: memref<{into}>, %out: memref<{out}>) kernel {{
        %c0 = arith.constant 0 : index
        %t0 = tile.load %in[%c0] : memref<{into}> -> tensor<{into}>
        {body}
        tile.store %t{len(steps)}, %out[%c0] : tensor<{out}> -> memref<{out}>
        gpu.return
      }}
    }}""")
    for device in get_devices():
        _, actual = device.run(KERNEL, values, np.zeros_like(expected))
        assert_equal(actual, expected)


floats = np.array([0, 0.9, 1, -1, 127.5, 300, -300, 1e30, -np.inf, np.nan])
for op, result, dtype in [
    ("fptosi", "i8", np.int8),
    ("fptoui", "i8", np.uint8),
    ("fptosi", "i32", np.int32),
]:
    limits = np.iinfo(dtype)
    expected = np.nan_to_num(floats).clip(limits.min, limits.max).astype(dtype)
    check("f64", [(op, result)], floats, expected)
check("f64", [("fptoui", "i1")], floats, floats >= 1)

# Just above the tie between 2^n and the next bf16, by less than f32 or f64 holds.
for source, dtype, n in [("i32", np.int32, 30), ("i64", np.int64, 62)]:
    tie = 2**n + 2 ** (n - 8)
    power = (127 + n) << 7
    values = np.array([tie, tie + 1, -tie, -tie - 1], dtype)
    expected = np.array([0, 1, 0x8000, 0x8001], np.uint16) + np.uint16(power)
    check(source, [("sitofp", "bf16")], values, expected)
    check(source, [("uitofp", "bf16")], values[:2], expected[:2])

# ptxas would convert a float whose low bits are stored, and lose a zero's sign.
for source, dtype, bits, result, narrow in [
    ("f64", np.float64, "i64", "i32", np.uint32),
    ("f32", np.float32, "i32", "i16", np.uint16),
    ("f16", np.float16, "i16", "i8", np.uint8),
]:
    values = (np.arange(128) / 3).astype(dtype)
    steps = [("addf %a, %a", source), ("bitcast", bits), ("trunci", result)]
    expected = (2 * values).view(f"u{values.itemsize}").astype(narrow)
    check(source, steps, values, expected)
truths = np.arange(128) % 3 == 0
steps = [("uitofp", "bf16"), ("negf %a", "bf16")]
check("i1", steps, truths, np.where(truths, 0xBF80, 0x8000).astype(np.uint16))
for steps in [("sitofp", "bf16")], [("extsi", "i16"), ("sitofp", "bf16")]:
    check("i1", steps, truths, np.where(truths, 0xBF80, 0).astype(np.uint16))
