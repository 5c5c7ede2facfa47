# RUN: %python %s
"""A layout for other warps than the kernel's is refused, with both counts."""

from refusals import assert_refused, write_kernel

BLOCKED = (
    "#tile.blocked<{{sizePerThread = [1, 1], threadsPerWarp = [4, 8], "
    "warpsPerCTA = [{}, 1], order = [1, 0]}}>"
)
MMA = (
    "#tile.nvidia_mma<{{versionMajor = 2, versionMinor = 0, "
    "warpsPerCTA = [{}, 1], instrShape = [16, 8]}}>"
)
OPERAND = "#tile.dot_op<{{opIdx = 0, parent = " + MMA + ", kWidth = 1}}>"
SLICE = "#tile.slice<{{dim = 0, parent = " + BLOCKED + "}}>"


def load(shape: str, layout: str) -> str:
    tile = f"tensor<{shape}xf32, {layout}>"
    return f"%t = tile.load %a[%c0, %c0] : memref<?x?xf32> -> {tile}"


def check(body: str, layout_warps: int, kernel_warps: int, *command: str) -> None:
    assert_refused(
        [*command, "-"],
        write_kernel(body, attributes=f"tile.num_warps = {kernel_warps}"),
        f"the layout has {layout_warps} warp",
        f"the kernel has {kernel_warps};",
    )


for tool in "tile-opt", "tile-compile", "tile-run":
    check(load("16x16", BLOCKED.format(1)), 1, 2, tool)
for layout in BLOCKED, MMA, OPERAND:
    check(load("16x16", layout.format(8)), 8, 4, "tile-compile")
check(load("16", SLICE.format(1)), 1, 2, "tile-compile")

# The threads of a copy, and a tile that no tile op touches.
COPY = f"""%b = tile.alloc : !tile.shared<16x16xf32>
    %k = tile.async_copy %a[%c0, %c0], %b {{layout = {BLOCKED.format(1)}}}
        : memref<?x?xf32> -> !tile.shared<16x16xf32>"""
check(COPY, 1, 2, "tile-compile")
CONSTANT = f"%t = arith.constant dense<1.0> : tensor<16x16xf32, {BLOCKED.format(1)}>"
check(CONSTANT, 1, 2, "tile-compile")
