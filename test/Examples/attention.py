# RUN: %python %s
"""The attention example against NumPy, full and causal, at each head size."""

import re
import tempfile
from pathlib import Path

import numpy as np
from by_value import (
    Array,
    count_blocks,
    from_bf16,
    get_devices,
    get_example,
    make_random,
    to_bf16,
)


def write_kernel(size: int, folder: str) -> Path:
    """The example with `size` as the head's extent, as its comment says."""
    text = get_example("attention").read_text()
    text = re.sub(r"(!(queries|keys|output) = tensor<\d+x)128", rf"\g<1>{size}", text)
    text = text.replace("!keys_t = tensor<128", f"!keys_t = tensor<{size}")
    kernel = Path(folder) / f"attention_{size}.mlir"
    kernel.write_text(text)
    return kernel


def weigh(q: Array, k: Array, scale: float, is_causal: bool) -> Array:
    scores = scale * q.astype(np.float64) @ k.swapaxes(1, 2)
    if is_causal:
        scores = np.where(np.tri(*scores.shape[1:]), scores, -np.inf)
    powers = np.exp(scores - scores.max(2, keepdims=True))
    weights: Array = powers / powers.sum(2, keepdims=True)
    return weights


# The tile's head size and the arrays', heads, queries, keys, the scale, the mask.
# With a scale of 8, most weights underflow and the maximum rises steeply.
CASES = [
    (128, 128, 1, 100, 600, 0.088, False),
    (128, 128, 1, 300, 300, 0.088, True),
    (128, 40, 2, 1, 1, 0.5, True),
    (96, 96, 1, 200, 130, 0.1, True),
    (96, 96, 1, 20, 256, 8, False),
    (64, 64, 2, 130, 200, 0.125, True),
    (64, 64, 1, 128, 129, 0.125, False),
]

with tempfile.TemporaryDirectory() as folder:
    for tile, size, heads, queries, keys, scale, is_causal in CASES:
        lengths = queries, keys, keys, queries
        arrays = [to_bf16(make_random((heads, n, size), np.float32)) for n in lengths]
        q, k, v, _ = map(from_bf16, arrays)
        weights = weigh(q, k, scale, is_causal)
        # The weights and the result are each rounded to bf16.
        bound = 2**-7 * (weights @ np.abs(v))
        for device in get_devices():
            *_, out = device.run(
                write_kernel(tile, folder),
                *arrays,
                scale,
                int(is_causal),
                grid=(count_blocks(queries, 128), heads),
            )
            np.testing.assert_array_less(np.abs(from_bf16(out) - weights @ v), bound)
