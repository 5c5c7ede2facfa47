# RUN: %python %s
"""Every cast from a type of at most 8 bits, on all its values."""

import numpy as np
from layout_text import blocked, tensor
from narrow_kernels import Kernel
from number_tables import SMALL_FLOATS, encode, get_table, get_width

FLOATS = [*SMALL_FLOATS, "f16", "bf16", "f32", "f64"]
INTEGERS = ["i2", "i4", "i8", "i16", "i32", "i64"]


def get_casts(source, numbers):
    """Each op, the type of its result and the numbers that it should give."""
    width = get_width(source)
    if source[0] == "f":
        for result in FLOATS:
            if get_width(result) != width:
                yield "extf" if get_width(result) > width else "truncf", result, numbers
        whole = np.trunc(np.nan_to_num(numbers))
        yield "fptosi", "i4", whole.clip(-8, 7)
        yield "fptoui", "u8", whole.clip(0, 255)
        yield "fptosi", "i32", whole.clip(-(2**31), 2**31 - 1)
        return
    sign = source[0].replace("i", "s")
    for result in FLOATS:
        yield f"{sign}itofp", result, numbers
    for result in INTEGERS:
        if get_width(result) != width:
            op = f"ext{sign}i" if get_width(result) > width else "trunci"
            yield op, result, numbers


def check(source):
    kernel = Kernel()
    count, per_word = 1 << get_width(source), 32 // get_width(source)
    # Each value takes each place in a word, and then a word of its own.
    for size, per_thread in [(count * per_word, per_word), (count, 1)]:
        index = np.arange(size)
        codes = (index // per_thread + index % per_thread * 5) % count
        layout = blocked([per_thread], [32], [4], [0])
        tile = kernel.load(codes.astype(np.uint8), source, layout)
        for op, result, numbers in get_casts(source, get_table(source)[codes]):
            cast = kernel.cast(op, tile, tensor([size], result, layout))
            kernel.expect(cast, encode(numbers, result), result)
    kernel.run()


for source in ["i2", "u2", "i4", "u4", "i8", "u8", *SMALL_FLOATS]:
    check(source)
