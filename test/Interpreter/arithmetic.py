# RUN: %python %s %t.mlir
"""Every device's arithmetic against Python's and NumPy's, on edge values."""

import itertools
import math
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from by_value import Array, assert_equal, get_devices

KERNEL = Path(sys.argv[1])
DEVICES = get_devices(["sm_80"])


def check(ops: dict[str, Array], a: Array, b: Array, types: Sequence[str]) -> None:
    """Each op makes a tile of type !r from tiles %a and %b of type !t."""
    source, result = types
    size = len(a)
    body = "".join(
        f"""
        %r{row} = {op}
        %c{row + 1} = arith.constant {row + 1} : index
        tile.store %r{row}, %out[%c{row}, %c0] : !r -> memref<?x?x{result}>"""
        for row, op in enumerate(ops)
    )
    KERNEL.write_text(f"""
    !t = tensor<{size}x{source}>
    !r = tensor<{size}x{result}>
    gpu.module @kernels {{
      gpu.func @ops(%as: memref<?x{source}>, %bs: memref<?x{source}>,
                    %out: memref<?x?x{result}>) kernel {{
        %c0 = arith.constant 0 : index
        %a = tile.load %as[%c0] : memref<?x{source}> -> !t
        %b = tile.load %bs[%c0] : memref<?x{source}> -> !t
        {body}
        gpu.return
      }}
    }}""")
    expected = np.stack(list(ops.values()))
    for device in DEVICES:
        *_, actual = device.run(KERNEL, a, b, np.zeros_like(expected))
        for op, got, want in zip(ops, actual, expected, strict=True):
            print(op)
            assert_equal(got, want)


def check_integers(bits: int) -> None:
    least, mask = -(1 << bits - 1), (1 << bits) - 1
    edges = [least, least + 1, -7, -2, -1, 0, 1, 2, 7, bits - 1, bits, -least - 1]
    pairs = list(itertools.product(edges, edges))

    def divisor(x: int, y: int) -> int:
        return 1 if y == 0 or (x, y) == (least, -1) else y

    def truncate(x: int, y: int) -> int:
        return abs(x) // abs(y) * (1 if (x < 0) == (y < 0) else -1)

    rules: dict[str, Callable[[int, int], int]] = {
        "muli": lambda x, y: x * y,
        "divsi": lambda x, y: truncate(x, divisor(x, y)),
        "remsi": lambda x, y: x - divisor(x, y) * truncate(x, divisor(x, y)),
        "floordivsi": lambda x, y: x // divisor(x, y),
        "ceildivsi": lambda x, y: -(-x // divisor(x, y)),
        "divui": lambda x, y: (x & mask) // (y & mask or 1),
        "remui": lambda x, y: (x & mask) % (y & mask or 1),
        "ceildivui": lambda x, y: -(-(x & mask) // (y & mask or 1)),
        "shli": lambda x, y: x << min(y & mask, bits),
        "shrsi": lambda x, y: x >> min(y & mask, bits),
        "shrui": lambda x, y: (x & mask) >> min(y & mask, bits),
        "maxsi": max,
        "minui": lambda x, y: min(x & mask, y & mask),
    }

    def pack(values: Sequence[int]) -> Array:
        return np.array([value & mask for value in values], f"uint{bits}")

    ops = {
        f"arith.{op} %a, %b : !t": pack([rule(x, y) for x, y in pairs])
        for op, rule in rules.items()
    }
    a, b = zip(*pairs, strict=True)
    check(ops, pack(a), pack(b), [f"i{bits}"] * 2)


def check_floats(bits: int) -> None:
    dtype = np.dtype(f"float{bits}")
    info = np.finfo(dtype)
    edges = [0.0, -0.0, 0.1, 1.5, -2.5, 3.0, -200.7, 300.0, math.inf, math.nan]
    edges += [float(info.max), float(info.smallest_subnormal)]
    a, b = np.array(list(itertools.product(edges, edges)), dtype).T.copy()
    ops = {
        "arith.addf %a, %b : !t": a + b,
        "arith.mulf %a, %b : !t": a * b,
        "arith.divf %a, %b : !t": a / b,
        "arith.remf %a, %b : !t": np.fmod(a, b),
        "arith.maximumf %a, %b : !t": np.where(
            (a == 0) & (b == 0), a + b, np.maximum(a, b)
        ),
        "arith.maxnumf %a, %b : !t": np.where(
            (a == 0) & (b == 0), a + b, np.fmax(a, b)
        ),
        "math.sqrt %a : !t": np.sqrt(a),
        "math.roundeven %a : !t": np.rint(a),
    }
    check(ops, a, b, [f"f{bits}"] * 2)

    finite = np.nan_to_num(a.astype(np.float64))
    casts = {
        "arith.fptosi %a : !t to !r": finite.clip(-128, 127).astype(np.int8),
        "arith.fptoui %a : !t to !r": finite.clip(0, 255).astype(np.uint8).view("i1"),
    }
    check(casts, a, b, [f"f{bits}", "i8"])


np.seterr(all="ignore")
for width in (8, 32, 64):
    check_integers(width)
for width in (16, 32, 64):
    check_floats(width)

# These lie just past a tie, which rounding twice would turn into one.
doubles = np.array([1 + 2**-11 + 2**-40, 2**-25 + 2**-60])
halves = doubles.astype(np.float16)
check({"arith.truncf %a : !t to !r": halves}, doubles, doubles, ["f64", "f16"])
integers = np.array([2**60 + 2**36 + 1, -(2**62) - 2**38 - 1])
singles = np.array([2**60 + 2**37, -(2**62) - 2**39], np.float32)
check({"arith.sitofp %a : !t to !r": singles}, integers, integers, ["i64", "f32"])
