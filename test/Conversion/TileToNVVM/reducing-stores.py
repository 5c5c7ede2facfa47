# RUN: %python %s
"""Each reduction of each type: by TMA, by its fallback, and by plain atomics."""

import numpy as np
from by_value import Array, assert_equal, get_devices, make_random, to_bf16
from inline_kernel import compile_kernel, write_kernel

INTEGER = ["add", "min", "max", "umin", "umax", "and", "or", "xor"]
FLOAT = INTEGER[:3]
BLOCKS, ROWS = 3, 4
# The second tile of a row ends within a chunk.
WIDTH, PITCH = 29, 32


def combine(name: str, a: Array, b: Array) -> Array:
    if a.dtype.kind == "f" and name != "add":
        # NumPy does not order the zeros.
        pick_a = np.where(a == b, np.signbit(a), a < b) == (name == "min")
        return np.where(np.isnan(b) | (pick_a & ~np.isnan(a)), a, b)
    kind = f"u{a.itemsize}" if name[0] == "u" else a.dtype
    function = {"add": "add", "min": "minimum", "max": "maximum"}.get(
        name.removeprefix("u"), f"bitwise_{name}"
    )
    result: Array = getattr(np, function)(a.view(kind), b.view(kind))
    return result.view(a.dtype)


def make_terms(shape: tuple[int, ...], dtype: str) -> Array:
    if dtype[0] == "i":
        return make_random(shape, dtype)
    # Their sums are exact in any order.
    values = np.array([-3, -1.5, -0.0, -0.0, 0, 0, 0.5, 2, 7, np.nan], dtype)
    terms: Array = values[make_random(shape, np.uint8) % len(values)]
    return terms


for element, dtype, names, by_tma in [
    ("i32", "int32", INTEGER, INTEGER),
    ("i64", "int64", INTEGER, INTEGER),
    ("f16", "float16", FLOAT, FLOAT),
    ("bf16", "float32", FLOAT, FLOAT),
    ("f32", "float32", FLOAT, ["add"]),
    ("f64", "float64", FLOAT, []),
]:
    stores = "".join(
        f"""
        %{name}_rows = memref.subview %dst[{ROWS * n}, 0] [{ROWS}, {WIDTH}] [1, 1] : !array
            to memref<{ROWS}x{WIDTH}x{element}, strided<[{PITCH}, 1], offset: {ROWS * n * PITCH}>>
        %{name} = tile.async_store %buffer, %{name}_rows[%c0, %j] {{reduce = "{name}"}}
            : !buffer -> memref<{ROWS}x{WIDTH}x{element}, strided<[{PITCH}, 1], offset: {ROWS * n * PITCH}>>
        """
        for n, name in enumerate(names)
    )
    kernel = write_kernel(
        "%src: !terms {tile.align = 16}, %dst: !array {tile.align = 16}",
        f"""
        %block = gpu.block_id x
        scf.for %j = %c0 to %c{PITCH} step %c16 {{
          %buffer = tile.alloc : !buffer
          %in = tile.async_copy %src[%block, %c0, %j], %buffer : !terms -> !buffer
          tile.async_wait %in
          {stores}
        }}
        """,
        terms=f"memref<{BLOCKS}x{ROWS}x{PITCH}x{element}>",
        array=f"memref<{ROWS * len(names)}x{PITCH}x{element}>",
        buffer=f"!tile.shared<{ROWS}x16x{element}>",
    )
    result = compile_kernel(kernel)
    assert ("cp.reduce.async.bulk.tensor" in result.stdout) == bool(by_tma)
    assert result.stderr.count("does not use TMA") == len(names) - len(by_tma)

    terms = make_terms((BLOCKS, ROWS, PITCH), dtype)
    old = make_terms((ROWS * len(names), PITCH), dtype)
    expected = old.copy()
    for n, name in enumerate(names):
        rows = expected[ROWS * n : ROWS * (n + 1), :WIDTH]
        for term in terms:
            rows[...] = combine(name, rows.copy(), term[:, :WIDTH].copy())

    arguments = [to_bf16(a) if element == "bf16" else a for a in (terms, old)]
    for device in get_devices():
        _, actual = device.run(kernel, *arguments, grid=(BLOCKS,))
        if element == "bf16":
            actual = (actual.astype(np.uint32) << 16).view(np.float32)
        assert_equal(actual, expected)
        is_zero = expected == 0
        assert_equal(np.signbit(actual[is_zero]), np.signbit(expected[is_zero]))
