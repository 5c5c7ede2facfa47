# RUN: %python %s
"""Arithmetic on floats of at most 8 bits is exact, and then rounded once."""

import numpy as np
from layout_text import tensor
from narrow_kernels import Kernel, generator
from number_tables import SMALL_FLOATS, decode, encode, get_table, get_width, round_to

SHAPE = [1024]
np.seterr(all="ignore")


def check_arithmetic(kernel, name):
    codes = generator.integers(0, 1 << get_width(name), [3, *SHAPE], np.uint8)
    a, b, c = (kernel.load(row, name) for row in codes)
    x, y, z = decode(codes, name)
    tile = kernel.types[a]
    for text, numbers in [
        (f"arith.addf {a}, {b}", x + y),
        (f"arith.subf {a}, {b}", x - y),
        (f"arith.mulf {a}, {b}", x * y),
        (f"arith.divf {a}, {b}", x / y),
        (f"arith.negf {a}", -x),
        (f"math.sqrt {a}", np.sqrt(x)),
        (f"math.fma {a}, {b}, {c}", x * y + z),
    ]:
        kernel.expect(kernel.add(f"{text} : {tile}", tile), encode(numbers, name), name)

    least = {"f4E2M1FN": 1, "f8E4M3FN": 2**-6, "f8E5M2": 2**-14}.get(name, 0)
    for text, truths in [
        (f"arith.cmpf olt, {a}, {b}", x < y),
        (f"arith.cmpf une, {a}, {b}", x != y),
        (f"math.isnormal {a}", np.isfinite(x) & (np.abs(x) >= least)),
    ]:
        test = kernel.add(f"{text} : {tile}", tensor(SHAPE, "i1"))
        flags = kernel.cast("extui", test, tensor(SHAPE, "i8"))
        kernel.expect(flags, encode(truths, "i8"), "i8")


def check_scalars(kernel, name):
    """A combiner casts scalars. The greatest of a pair does not hang on order."""
    table = get_table(name)
    codes = generator.choice(np.flatnonzero(table != 0), (128, 2)).astype(np.uint8)
    pairs, result = kernel.load(codes, name), tensor([128], name)
    greatest = kernel.add(
        f"""tile.reduce {pairs} along 1 : {kernel.types[pairs]} -> {result} {{
        ^bb0(%x: {name}, %y: {name}):
          %z = arith.maximumf %x, %y : {name}
          tile.yield %z : {name}
        }}""",
        result,
    )
    kernel.expect(greatest, encode(table[codes].max(1), name), name)


def check_scaling(kernel, small, wide):
    """A scale counts by its exponent alone."""
    exponents = generator.integers(0, 256, SHAPE, np.uint8)
    powers = round_to(decode(exponents, "f8E8M0FNU"), wide)
    codes = generator.integers(0, 1 << get_width(small), SHAPE, np.uint8)
    narrow, x = kernel.load(codes, small), decode(codes, small)
    numbers = round_to(generator.normal(0, 3, SHAPE) * powers, wide)
    source = kernel.load(encode(numbers, wide), wide)
    for scale in [
        kernel.load(exponents, "f8E8M0FNU"),
        kernel.load(encode(1.75 * decode(exponents, "f8E8M0FNU"), "f32"), "f32"),
    ]:
        for op, value, name, expected in [
            ("scaling_extf", narrow, wide, x * powers),
            ("scaling_truncf", source, small, round_to(numbers / powers, wide)),
        ]:
            types = f"{kernel.types[value]}, {kernel.types[scale]}"
            result = tensor(SHAPE, name)
            text = f"arith.{op} {value}, {scale} : {types} to {result}"
            kernel.expect(kernel.add(text, result), encode(expected, name), name)


for name in SMALL_FLOATS:
    kernel = Kernel(num_warps=16)
    check_arithmetic(kernel, name)
    check_scalars(kernel, name)
    kernel.run()

kernel = Kernel(num_warps=16)
for small, wide in [("f4E2M1FN", "bf16"), ("f4E2M1FN", "f16"), ("f8E4M3FN", "f32")]:
    check_scaling(kernel, small, wide)
kernel.run()
