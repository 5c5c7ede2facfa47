"""Every number of each narrow type, from the OCP and IEEE definitions alone.

A *code* is the bits of an element as an unsigned integer. Rounding looks numbers
up in the table, so it shares no method with the compiler or the interpreter.
"""

import functools

import numpy as np
from by_value import Array, pack_bits, unpack_bits
from numpy.typing import ArrayLike

# The bits of each float's exponent and of its fraction.
FIELDS = {
    "f4E2M1FN": (2, 1),
    "f8E4M3FN": (4, 3),
    "f8E5M2": (5, 2),
    "f8E8M0FNU": (8, 0),
    "f16": (5, 10),
    "bf16": (8, 7),
}
SMALL_FLOATS = list(FIELDS)[:4]
NATIVE = {"f32": np.float32, "f64": np.float64}


def get_width(name: str) -> int:
    """Of a float, of a signed integer "i4", or of an unsigned one "u4"."""
    return int(name.strip("bfiu").split("E")[0])


@functools.cache
def get_table(name: str) -> Array:
    """The number of each code."""
    codes = np.arange(1 << get_width(name))
    if name[0] == "u":
        return codes.astype(float)
    if name[0] == "i":
        return np.where(codes < len(codes) // 2, codes, codes - len(codes)) * 1.0
    if name == "f8E8M0FNU":
        return np.append(2.0 ** (codes[:-1] - 127), np.nan)
    exponent_bits, fraction_bits = FIELDS[name]
    exponent, fraction = np.divmod(codes[: len(codes) // 2], 1 << fraction_bits)
    scale = 2.0 ** (np.maximum(exponent, 1) + 1 - (1 << exponent_bits - 1))
    numbers = ((exponent > 0) + fraction / (1 << fraction_bits)) * scale
    if name == "f8E4M3FN":
        numbers[-1] = np.nan
    elif name != "f4E2M1FN":
        numbers[-(1 << fraction_bits) :] = np.nan
        numbers[-(1 << fraction_bits)] = np.inf
    return np.concatenate([numbers, -numbers])


def decode(codes: Array, name: str) -> Array:
    if name in NATIVE:
        return codes.view(NATIVE[name]).astype(float)
    if get_width(name) > 16:
        return codes.view(f"{name[0]}{codes.itemsize}").astype(float)
    return np.asarray(get_table(name)[codes])


def _round(numbers: Array, name: str, mode: str) -> Array:
    table = get_table(name)
    is_signed = name != "f8E8M0FNU"
    steps = table[: len(table) >> is_signed]
    steps = steps[np.isfinite(steps)]
    last = len(steps) - 1
    # What rounds to the number after the last has overflowed.
    steps = np.append(steps, 2 * steps[-1] - steps[-2] * is_signed)
    size = np.clip(np.abs(np.nan_to_num(numbers)), steps[0], steps[-1])
    below = np.searchsorted(steps, size, "right") - 1
    above = np.searchsorted(steps, size, "left")
    excess = 2 * size - steps[below] - steps[above]
    is_negative = np.signbit(numbers) & is_signed
    # The one digit of a power of two is odd.
    is_odd = (below % 2 == 1) | (not is_signed)
    goes_out = {
        "to_nearest_even": (excess > 0) | ((excess == 0) & is_odd),
        "to_nearest_away": excess >= 0,
        "toward_zero": False,
        "upward": ~is_negative,
        "downward": is_negative,
    }[mode]
    codes = np.where(goes_out, above, below)
    if not mode.startswith("to_nearest"):
        codes = np.where(goes_out | np.isinf(numbers), codes, np.minimum(codes, last))
    top = (len(table) >> is_signed) - 1
    codes = np.minimum(codes, top) + is_negative * (top + 1)
    return np.where(np.isnan(numbers), top, codes)


def encode(values: ArrayLike, name: str, mode: str = "to_nearest_even") -> Array:
    """Rounds to a float type, or wraps to an integer one."""
    numbers, width = np.asarray(values, float), get_width(name)
    dtype = f"u{max(width // 8, 1)}"
    if name in NATIVE:
        with np.errstate(over="ignore"):
            return numbers.astype(NATIVE[name]).view(dtype)
    if name in FIELDS:
        return _round(numbers, name, mode).astype(dtype)
    codes = numbers.astype(np.int64)
    return (codes % (1 << width) if width < 8 else codes).astype(dtype)


def round_to(values: ArrayLike, name: str) -> Array:
    return decode(encode(values, name), name)


def pack(codes: Array, name: str) -> Array:
    """The array that tile-run takes for these codes."""
    if name in NATIVE:
        return codes.view(NATIVE[name])
    if name == "f16":
        return codes.view(np.float16)
    width = get_width(name)
    if width >= 8:
        return codes
    return pack_bits(codes, width)


def unpack(array: Array, name: str) -> Array:
    width = get_width(name)
    if width >= 8:
        return array.view(f"u{array.itemsize}")
    return unpack_bits(array, width)


def assert_same_numbers(actual: Array, expected: Array, what: str = "") -> None:
    """All NaNs are equal, and the two zeros are not."""
    np.testing.assert_array_equal(actual, expected, what)
    signs = [np.signbit(x) & ~np.isnan(x) for x in (actual, expected)]
    np.testing.assert_array_equal(signs[0], signs[1], f"the signs of {what}")
