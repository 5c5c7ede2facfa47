# RUN: %python %s
"""tile.bitcast between any two widths, along any dimension, in any layouts."""

import itertools

import numpy as np
from layout_text import blocked, tensor
from narrow_kernels import Kernel, generator
from number_tables import get_width

TYPES = ["i2", "f4E2M1FN", "i8", "i16", "i32", "i64"]


def get_layout(per_thread, order):
    return blocked(per_thread, [4, 8], [2, 2], order)


def get_codes(bits, name, dim):
    """Groups the last dimension of `bits` into elements, and moves it to `dim`."""
    width = get_width(name)
    digits = bits.reshape(len(bits), -1, width).astype(np.uint64)
    codes = (digits << np.arange(width, dtype=np.uint64)).sum(-1)
    return np.moveaxis(codes, 1, dim).astype(f"u{max(width // 8, 1)}", order="C")


LAYOUTS = ["", "", get_layout([1, 1], [1, 0]), get_layout([4, 2], [0, 1])]
for source in TYPES:
    kernel = Kernel()
    for result, dim in itertools.product(TYPES, [0, 1]):
        bits = generator.integers(0, 2, (12, generator.choice([64, 192])))
        before, after = (get_codes(bits, name, dim) for name in (source, result))
        if any(
            codes.shape[1] * get_width(name) % 8
            for codes, name in [(before, source), (after, result)]
        ):
            continue
        tile = kernel.load(before, source, generator.choice(LAYOUTS))
        wanted = tensor(after.shape, result, generator.choice(LAYOUTS))
        kernel.expect(kernel.apply("bitcast", [tile], wanted), after, result)
    kernel.run(["sm_90a"])
