# RUN: %python %s
"""Dots on slices of an operand's buffer get a swizzle whose width divides a slice."""

import re

from case_check import check_kernel, make_small, to_array
from inline_kernel import write_kernel
from layout_text import memref, shared, tensor
from number_tables import get_width
from report_check import get_report


def check(width: int, count: int, element: str = "f16", warps: int = 4) -> None:
    """Multiplies by each of the `count` slices of B, which are `width` columns wide."""
    m, k = 16 * warps, 32
    a, b = make_small([m, k]), make_small([k, width * count])
    dots = "".join(
        f"""
        %view{n} = tile.subview %y[0, {n}] : !y -> !view
        %sum{n} = tile.dot %x, %view{n}, %zero : !x, !view -> !sum
        tile.store %sum{n}, %out[%c0, %c{n}] : !sum -> !out"""
        for n in range(0, width * count, width)
    )
    kernel = write_kernel(
        "%a: !a {tile.align = 16}, %b: !b {tile.align = 16}, %out: !out",
        f"""
        %x = tile.load %a[%c0, %c0] : !a -> !x
        %y = tile.alloc : !y
        %copied = tile.async_copy %b[%c0, %c0], %y : !b -> !y
        tile.async_wait %copied
        %zero = arith.constant dense<0.0> : !sum
        {dots}
        """,
        f"tile.num_warps = {warps}",
        a=memref(a.shape, element),
        b=memref(b.shape, element),
        x=tensor(a.shape, element),
        y=shared(b.shape, element),
        view=shared([k, width], element),
        sum=tensor([m, width], "f32"),
        out=memref([m, width * count], "f32"),
    )
    inputs = [to_array(a, element), to_array(b, element)]
    for run in check_kernel(kernel, inputs, [to_array(a @ b, "f32")]):
        assert run.count("wgmma" if run.target == "sm_90a" else "ldmatrix"), run
        assert not run.has_conflicts(["ldmatrix"]), run

    steps = get_report(kernel, "sm_90a")["steps"]
    notes = " ".join(note for step in steps for note in step["notes"])
    swizzles = re.findall(r"B is read [^.]* a swizzle of (\d+) bytes", notes)
    assert len(swizzles) == count, notes
    assert all(width * get_width(element) // 8 % int(s) == 0 for s in swizzles), notes


check(96, 2)
check(48, 4, "bf16")
check(160, 2, warps=8)
