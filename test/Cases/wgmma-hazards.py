# RUN: %python %s
"""Operands that change, or must not, while a wgmma reads them."""

import numpy as np
from by_value import assert_equal, get_devices
from inline_kernel import compile_kernel, write_kernel

RANDOM = np.random.default_rng(0)
A, B = (RANDOM.integers(-1, 2, shape) for shape in [(128, 64), (64, 192)])
LEFT, RIGHT = B[:, :64], B[:, 64:128]


def check(body, expected, copies_registers=False):
    """`%right` is a buffer with the first 64 columns of B."""
    kernel = write_kernel(
        "%a: !in {tile.align = 16}, %b: !in {tile.align = 16}, %d: !out, %n: index",
        f"""
        %zero = arith.constant dense<0.0> : !sum
        %left = tile.load %a[%c0, %c0] {{tile.keep}} : !in -> !a
        %right = tile.alloc : !b
        %token = tile.async_copy %b[%c0, %c0], %right : !in -> !b
        tile.async_wait %token
        {body}
        tile.store %total, %d[%c0, %c0] : tensor<128x{expected.shape[1]}xf32> -> !out""",
        "tile.num_warps = 8",
        **{"in": "memref<?x?xf16>"},
        out="memref<?x?xf32>",
        a="tensor<128x64xf16>",
        b="!tile.shared<64x64xf16>",
        sum="tensor<128x64xf32>",
    )
    compiled = compile_kernel(kernel)
    assert "wgmma.mma_async" in compiled.stdout, compiled.stderr
    assert "slower path" not in compiled.stderr, compiled.stderr
    assert ("%dynamic_smem_size" in compiled.stdout) == copies_registers
    arguments = A.astype("f2"), B.astype("f2"), np.zeros(expected.shape, "f4"), 2
    for device in get_devices(["sm_90a"]):
        assert_equal(device.run(kernel, *arguments)[-1], expected.astype("f4"))


# Both warpgroups finish before their operand is overwritten.
check(
    """%first = tile.dot %left, %right, %zero : !a, !b -> !sum
    %again = tile.async_copy %b[%c0, %c64], %right : !in -> !b
    tile.async_wait %again
    %total = tile.dot %left, %right, %first : !a, !b -> !sum""",
    A @ (LEFT + RIGHT),
)

# The same when threads overwrite it, after a loop whose last wgmma runs on.
check(
    """%other = tile.load %b[%c0, %c64] : !in -> tensor<64x64xf16>
    %rows = tile.alloc : !tile.shared<128x64xf16>
    tile.local_store %left, %rows : !a -> !tile.shared<128x64xf16>
    %first = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %zero) -> !sum {
      %more = tile.dot %rows, %right, %sum : !tile.shared<128x64xf16>, !b -> !sum
      scf.yield %more : !sum
    }
    tile.local_store %other, %right : tensor<64x64xf16> -> !b
    %total = tile.dot %rows, %right, %first : !tile.shared<128x64xf16>, !b -> !sum""",
    A @ (2 * LEFT + RIGHT),
)

# Two are in flight with A in registers.
check(
    """%twice = arith.addf %left, %left : !a
    %first = tile.dot %left, %right, %zero : !a, !b -> !sum
    %total = tile.dot %twice, %right, %first : !a, !b -> !sum""",
    3 * A @ LEFT,
)

# A is set before the loop, and a second product of the same shape follows.
check(
    """%total = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %zero) -> !sum {
      %inner = tile.dot %left, %right, %zero : !a, !b -> !sum
      %narrow = arith.truncf %inner : !sum to !a
      %more = tile.dot %narrow, %right, %sum : !a, !b -> !sum
      scf.yield %more : !sum
    }""",
    2 * A @ LEFT @ LEFT,
    copies_registers=True,
)

# The loop carries A, and computes the next one before the wait.
check(
    """%total, %last = scf.for %i = %c0 to %n step %c1
        iter_args(%sum = %zero, %now = %left) -> (!sum, !a) {
      %more = tile.dot %now, %right, %sum : !a, !b -> !sum
      %next = arith.addf %now, %now : !a
      scf.yield %more, %next : !sum, !a
    }""",
    3 * A @ LEFT,
    copies_registers=True,
)

# The second 96 columns of a buffer of 192.
check(
    """%wide = tile.alloc : !tile.shared<64x192xf16>
    %filled = tile.async_copy %b[%c0, %c0], %wide : !in -> !tile.shared<64x192xf16>
    tile.async_wait %filled
    %half = tile.subview %wide[0, 96] : !tile.shared<64x192xf16> -> !tile.shared<64x96xf16>
    %none = arith.constant dense<0.0> : tensor<128x96xf32>
    %total = tile.dot %left, %half, %none : !a, !tile.shared<64x96xf16> -> tensor<128x96xf32>""",
    A @ B[:, 96:],
)
