# RUN: %python %s
"""Tiles whose extents are not powers of two take every kind of op."""

import numpy as np
from case_check import check_kernel, make_small, to_array
from inline_kernel import write_kernel
from layout_text import Dims, blocked, memref, shared, tensor


def check_ops(shape: Dims, layout: str = "", warps: int = 4) -> None:
    """The maximum is negative, so excess that counted as zero would show."""
    rows, columns = shape
    values = make_small(shape) - 5
    kernel = write_kernel(
        "%in: !array, %turned: !turned_array, %sums: !array, %maxima: !column_array, "
        "%flat: !flat_array",
        """
        %t = tile.load %in[%c0, %c0] : !array -> !tile
        %buffer = tile.alloc : !buffer
        tile.local_store %t, %buffer : !tile -> !buffer
        %back = tile.local_load %buffer : !buffer -> !free
        %squares = arith.muli %back, %back : !free
        %u = tile.transpose %squares : !free -> !turned
        tile.store %u, %turned[%c0, %c0] : !turned -> !turned_array
        %s = tile.scan %t along 1 : !tile -> !tile {
        ^bb0(%a: i32, %b: i32):
          %sum = arith.addi %a, %b : i32
          tile.yield %sum : i32
        }
        tile.store %s, %sums[%c0, %c0] : !tile -> !array
        %m = tile.reduce %t along 1 : !tile -> !column {
        ^bb0(%a: i32, %b: i32):
          %larger = arith.maxsi %a, %b : i32
          tile.yield %larger : i32
        }
        tile.store %m, %maxima[%c0] : !column -> !column_array
        %f = tile.reshape %t : !tile -> !flat
        tile.store %f, %flat[%c0] : !flat -> !flat_array
        """,
        f"tile.num_warps = {warps}",
        array=memref(shape, "i32"),
        tile=tensor(shape, "i32", layout),
        free=tensor(shape, "i32"),
        buffer=shared(shape, "i32"),
        turned=tensor([columns, rows], "i32"),
        turned_array=memref([columns, rows], "i32"),
        column=tensor([rows], "i32"),
        column_array=memref([rows], "i32"),
        flat=tensor([rows * columns], "i32"),
        flat_array=memref([rows * columns], "i32"),
    )
    outputs = [values.T**2, np.cumsum(values, 1), values.max(1), values.ravel()]
    check_kernel(
        kernel, [to_array(values, "i32")], [to_array(x, "i32") for x in outputs]
    )


def check_head(size: int, rows: int = 64, keys: int = 32, warps: int = 4) -> None:
    """The two dots of attention, in which the head size is first K and then N."""
    q, k, v = (make_small([count, size]) for count in (rows, keys, keys))
    kernel = write_kernel(
        "%q: !queries, %k: !keys, %v: !keys, %out: !out",
        """
        %x = tile.load %q[%c0, %c0] : !queries -> !x
        %y = tile.load %k[%c0, %c0] : !keys -> !y
        %z = tile.load %v[%c0, %c0] : !keys -> !y
        %turned = tile.transpose %y : !y -> !turned
        %zero = arith.constant dense<0.0> : !scores
        %scores = tile.dot %x, %turned, %zero : !x, !turned -> !scores
        %weights = arith.truncf %scores : !scores to !weights
        %none = arith.constant dense<0.0> : !sum
        %sum = tile.dot %weights, %z, %none : !weights, !y -> !sum
        tile.store %sum, %out[%c0, %c0] : !sum -> !out
        """,
        f"tile.num_warps = {warps}",
        queries=memref(q.shape, "f16"),
        keys=memref(k.shape, "f16"),
        x=tensor(q.shape, "f16"),
        y=tensor(k.shape, "f16"),
        turned=tensor([size, keys], "f16"),
        scores=tensor([rows, keys], "f32"),
        weights=tensor([rows, keys], "f16"),
        sum=tensor(q.shape, "f32"),
        out=memref(q.shape, "f32"),
    )
    inputs = [to_array(x, "f16") for x in (q, k, v)]
    for run in check_kernel(kernel, inputs, [to_array(q @ k.T @ v, "f32")]):
        assert not run.count("ld.global"), run
        if run.target == "sm_80":
            # No instruction is spent on rounding the head size up.
            assert run.count("mma") == 2 * rows * keys * size // (16 * 8 * 16), run


check_ops([2, 3])
check_ops([2, 3], blocked([1, 2], [4, 8], [1, 1], [1, 0]), warps=1)
check_ops([37, 50], blocked([2, 4], [8, 4], [2, 2], [0, 1]))
check_head(96)
check_head(80)
