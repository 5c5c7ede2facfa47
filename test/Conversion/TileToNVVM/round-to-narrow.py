# RUN: %python %s
"""Rounding to each narrow type: at, and next to, each of its numbers and ties."""

import numpy as np
from layout_text import tensor
from narrow_kernels import Kernel, generator
from number_tables import SMALL_FLOATS, decode, encode, get_table, get_width

MODES = ["to_nearest_away", "toward_zero", "upward", "downward"]


def get_hard_cases(source, result):
    table = get_table(result)
    steps = np.unique(np.abs(table[np.isfinite(table)]))
    steps = np.append(steps, [2 * steps[-1] - steps[-2], 2 * steps[-1]])
    ends = [0, 1e-42, 1e-300, 1e38, 1e300, np.inf, np.nan]
    codes = encode([*steps, *(steps[1:] + steps[:-1]) / 2, *ends], source)
    one, sign = np.array([1, 1 << get_width(source) - 1], codes.dtype)
    codes = np.concatenate([codes, codes + one, codes - one])
    codes = np.concatenate([codes, codes ^ sign])
    return np.resize(codes, 1 << (len(codes) - 1).bit_length())


for result in SMALL_FLOATS:
    kernel = Kernel(num_warps=32)
    for source in ["f16", "bf16", "f32", "f64"]:
        codes = get_hard_cases(source, result)
        tile = kernel.load(codes, source)
        with np.errstate(invalid="ignore"):
            numbers = decode(codes, source)
        for mode in ["to_nearest_even", *MODES * (source == "f32")]:
            cast = kernel.cast("truncf", tile, tensor(codes.shape, result), mode)
            kernel.expect(cast, encode(numbers, result, mode), result)
    kernel.run()

# Constants, which upstream's folders would get wrong.
kernel = Kernel()
for op, source, bits, result, number in [
    ("extf", "f8E8M0FNU", "0xFF", "f32", np.nan),
    ("truncf", "f64", "-1.0", "f8E8M0FNU", 1),
    ("truncf", "f32", "0x7FC00000", "f4E2M1FN", 6),
    ("truncf", "f32", "0xFF800000", "f4E2M1FN", -6),
]:
    tile = tensor([8], source)
    constant = kernel.add(f"arith.constant dense<{bits}> : {tile}", tile)
    cast = kernel.cast(op, constant, tensor([8], result))
    kernel.expect(cast, encode([number] * 8, result), result)

for source in ["i8", "i16", "i32", "i64"]:
    numbers = generator.integers(-(2**15), 2**15, 2048) >> np.arange(2048) % 16
    codes = encode(numbers, source)
    tile = kernel.load(codes, source)
    for result in ["i2", "i4", *SMALL_FLOATS]:
        op = "trunci" if result[0] == "i" else "sitofp"
        cast = kernel.cast(op, tile, tensor(codes.shape, result))
        kernel.expect(cast, encode(decode(codes, source), result), result)
kernel.run()
