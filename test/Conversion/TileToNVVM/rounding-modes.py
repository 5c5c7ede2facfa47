# RUN: %python %s
"""`arith.truncf` to f16, bf16 and f32 in each mode, around numbers and ties."""

import numpy as np
from layout_text import tensor
from narrow_kernels import Kernel, generator
from number_tables import decode, encode, get_width

MODES = ["to_nearest_even", "to_nearest_away", "toward_zero", "upward", "downward"]
COUNT = 1024


def get_hard_cases(steps, source):
    """`steps` has pairs of neighbours in the result's type."""
    ends = [0, 1e-42, 1e-300, 1e38, 1e300, np.inf, np.nan]
    codes = encode([*ends, *steps[:, 0], *steps.mean(axis=1)], source)
    one, sign = np.array([1, 1 << get_width(source) - 1], codes.dtype)
    codes = np.concatenate([codes, codes + one, codes - one])
    codes = np.resize(np.concatenate([codes, codes ^ sign]), COUNT)
    with np.errstate(invalid="ignore"):
        return codes, decode(codes, source)


def pick_neighbours(name):
    """Zero, the greatest number and others, each with the next in magnitude."""
    last = int(encode([np.inf], name)[0]) - 1
    codes = np.array([0, 1, last - 1, *generator.integers(0, last, 70)])
    codes = codes.astype(f"u{get_width(name) // 8}")
    pairs = np.stack([decode(codes, name), decode(codes + 1, name)], axis=1)
    below, greatest = pairs[2]
    return np.append(pairs, [[greatest, 2 * greatest - below]], axis=0)


def round_to_f32(numbers, mode):
    """f32 has no table, so this cuts the 29 further bits of an f64 by hand."""
    with np.errstate(all="ignore"):
        size = np.abs(numbers)
        unit = 2.0 ** (np.maximum(np.frexp(size)[1], -125) - 24)
        goes_out = np.signbit(numbers) == (mode == "downward")
        whole = {
            "to_nearest_even": np.rint(size / unit),
            "to_nearest_away": np.floor(size / unit) + (size / unit % 1 >= 0.5),
            "toward_zero": np.floor(size / unit),
        }.get(mode, np.where(goes_out, np.ceil(size / unit), np.floor(size / unit)))
        rounded = np.where((size > 0) & np.isfinite(size), whole * unit, size)
        if not mode.startswith("to_nearest"):
            stays_finite = np.isfinite(size) & (~goes_out | (mode == "toward_zero"))
            limit = np.where(stays_finite, float(np.finfo(np.float32).max), np.inf)
            rounded = np.minimum(rounded, limit)
        return encode(np.copysign(rounded, numbers), "f32")


kernel = Kernel(num_warps=32)
for source, result in [
    ("f32", "f16"),
    ("f32", "bf16"),
    ("f64", "f16"),
    ("f64", "bf16"),
    ("f64", "f32"),
]:
    codes, numbers = get_hard_cases(pick_neighbours(result), source)
    tile = kernel.load(codes, source)
    for mode in MODES:
        cast = kernel.cast("truncf", tile, tensor([COUNT], result), mode)
        if result == "f32":
            kernel.expect(cast, round_to_f32(numbers, mode), result)
        else:
            kernel.expect(cast, encode(numbers, result, mode), result)
kernel.run()
