# RUN: %python %s %t.mlir
"""No thread gets all of a large tile: another layout is chosen, or it is refused."""

import sys
from pathlib import Path

import numpy as np
from by_value import assert_equal, get_devices
from refusals import assert_refused, write_kernel

COMPILE = ["tile-compile", "-"]
CUBE = "memref<2x4x1024xf32>"


def blocked(lanes: str, warps: str, each: str = "1, 1, 1") -> str:
    return (
        f"#tile.blocked<{{sizePerThread = [{each}], threadsPerWarp = [{lanes}], "
        f"warpsPerCTA = [{warps}], order = [2, 1, 0]}}>"
    )


def double(whole_layout: str, corner_layout: str) -> str:
    """Doubles a tile, and then stores one of its old elements at its origin."""
    whole = f"tensor<2x4x1024xf32{whole_layout}>"
    corner = f"tensor<1x1x1xf32{corner_layout}>"
    return write_kernel(
        f"""%t = tile.load %a[%c0, %c0, %c0] : {CUBE} -> {whole}
        %u = arith.addf %t, %t : {whole}
        tile.store %u, %a[%c0, %c0, %c0] : {whole} -> {CUBE}
        %c = tile.extract_slice %t[1, 2, 515] : {whole} -> {corner}
        tile.store %c, %a[%c0, %c0, %c0] : {corner} -> {CUBE}""",
        CUBE,
    )


# The slice would be free if the whole tile had the layout of its result.
SPREAD = blocked("1, 1, 32", "1, 1, 4")
WHOLE = blocked("1, 1, 32", "1, 1, 4", each="2, 4, 1024")
kernel = Path(sys.argv[1])
array = np.arange(2 * 4 * 1024, dtype=np.float32).reshape(2, 4, 1024)
expected = array * 2
expected[0, 0, 0] = array[1, 2, 515]
for layouts in ("", f", {WHOLE}"), (f", {SPREAD}", f", {SPREAD}"):
    kernel.write_text(double(*layouts))
    for device in get_devices(["sm_80"]):
        assert_equal(device.run(kernel, array)[0], expected)

assert_refused(
    COMPILE,
    double(f", {WHOLE}", ""),
    "its layout gives each 8192",
    "leave the layout out",
)

for shape, registers in ("4x65536xf32", 2048), ("512x512xf64", 4096):
    array_type = f"memref<?x?x{shape[-3:]}>"
    load = f"%t = tile.load %a[%c0, %c0] : {array_type} -> tensor<{shape}>"
    assert_refused(
        COMPILE,
        write_kernel(load, array_type),
        f"takes {registers}",
        "loop over smaller tiles",
    )
