# RUN: %python %s %t.mlir
"""Too much shared memory is refused with each buffer, its stages and the limit."""

import sys
from pathlib import Path

import numpy as np
from by_value import assert_equal, get_devices, make_random
from refusals import assert_refused, write_kernel

ARRAY = "memref<?x?xf16>"


def swap_through_rings(rows: int, stages: tuple[int, int]) -> str:
    """Swaps two windows of `rows` rows, each through the last stage of a ring."""
    stage = f"!tile.shared<{rows}x128xf16>"
    starts = ["%c0", "%rows"]
    lines = [f"%rows = arith.constant {rows} : index"]
    for i, count in enumerate(stages):
        ring = f"!tile.shared<{count}x{rows}x128xf16>"
        lines += [
            f"%ring{i} = tile.alloc : {ring}",
            f"%last{i} = arith.constant {count - 1} : index",
            f"%b{i} = tile.stage %ring{i}[%last{i}] : {ring} -> {stage}",
            f"%k{i} = tile.async_copy %a[{starts[i]}, %c0], %b{i} : {ARRAY} -> {stage}",
        ]
    lines.append("tile.async_wait %k0, %k1")
    lines += [
        f"%s{i} = tile.async_store %b{i}, %a[{starts[1 - i]}, %c0] : {stage} -> {ARRAY}"
        for i in range(2)
    ]
    return write_kernel("\n".join(lines), ARRAY + " {tile.align = 16}")


def check_refused(source: str, target: str, *parts: str) -> None:
    assert_refused(["tile-compile", "-", "--target", target], source, target, *parts)


RINGS = swap_through_rings(128, (4, 3))
for target, limit in ("sm_80", 166912), ("sm_86", 101376), ("sm_89", 101376):
    check_refused(
        RINGS,
        target,
        "needs 229376 bytes",
        f"at most {limit}",
        "131072 bytes in 4 stages",
        "98304 bytes in 3 stages",
        "use fewer stages",
    )

# The same buffers fit a larger GPU.
kernel = Path(sys.argv[1])
kernel.write_text(RINGS)
array = make_random((256, 128), np.float16)
for device in get_devices(["sm_90a"]):
    assert_equal(device.run(kernel, array)[0], np.roll(array, 128, axis=0))

# Buffers too large even for the threads to copy.
check_refused(
    swap_through_rings(1 << 20, (4, 3)),
    "sm_80",
    "at most 166912",
    "1073741824 bytes in 4 stages",
    "805306368 bytes in 3 stages",
)

# Rings that the compiler makes.
LOOP = f"""%n = memref.dim %a, %c0 : {ARRAY}
    %zero = arith.constant dense<0.0> : tensor<128x128xf16>
    %sum = scf.for %i = %c0 to %n step %c1 iter_args(%s = %zero) -> tensor<128x128xf16> {{
      %t = tile.load %a[%i, %c0] : {ARRAY} -> tensor<128x128xf16>
      %u = arith.addf %s, %t : tensor<128x128xf16>
      scf.yield %u : tensor<128x128xf16>
    }} {{tile.stages = 7}}
    tile.store %sum, %a[%c0, %c0] : tensor<128x128xf16> -> {ARRAY}"""
check_refused(
    write_kernel(LOOP, ARRAY + " {tile.align = 16}"),
    "sm_86",
    "7 stages need 229376 bytes",
    "at most 101376",
)
