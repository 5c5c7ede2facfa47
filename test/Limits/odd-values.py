# RUN: %python %s
"""Valid IR that nobody means runs, or is refused; it crashes no tool."""

from refusals import assert_accepted, assert_refused, write_kernel

ARRAY = "memref<?x?xf32>"
VIEW = "memref<?x?xf32, strided<[?, ?], offset: ?>>"
TILE = "tensor<4x8xf32>"
REF = ["tile-run", "-", "--device", "ref", "--arg"]
HUGE = 2**63 - 1


def copy_view(offset: int, size: int, step: int, index: int) -> str:
    return write_kernel(
        f"""%o = arith.constant {offset} : index
        %n = arith.constant {size} : index
        %s = arith.constant {step} : index
        %i = arith.constant {index} : index
        %v = memref.subview %a[%o, %o] [%n, %n] [%s, %s] : {ARRAY} to {VIEW}
        %t = tile.load %v[%i, %c0] : {VIEW} -> {TILE}
        tile.store %t, %a[%c0, %c0] : {TILE} -> {ARRAY}"""
    )


for numbers in [
    (0, 0, 1, 0),
    (3, 3, -1, 0),
    (3, 3, 0, 0),
    (1, 1, HUGE, 0),
    (0, 4, 1, HUGE),
    (0, 4, 1, -HUGE - 1),
]:
    assert_accepted(
        ["tile-run", "-", "--device", "sim", "--check", "--arg", "random:4x8"],
        copy_view(*numbers),
    )

assert_refused(["tile-compile", "-"], copy_view(0, 1, -HUGE - 1, 0), "overflows")
STEPPED = "memref<1x32xf32, strided<[?, 1]>>"
assert_refused(
    ["tile-compile", "-"],
    write_kernel(
        f"""%v = memref.subview %a[0, 0] [1, 32] [{2**58}, 1]
            : memref<4x32xf32> to {STEPPED}
        %t = tile.load %v[%c0, %c0] : {STEPPED} -> {TILE}
        tile.store %t, %a[%c0, %c0] : {TILE} -> memref<4x32xf32>""",
        "memref<4x32xf32>",
    ),
    "a stride of this view overflows",
)

# Indices that wrap around: a gather's sum, and rows that a cast makes 0, 64, -128.
WRAPPED_SUM = f"""%rows = tensor.splat %c{-HUGE - 1} : tensor<4xindex>
    %t = tile.gather %a[%c{-HUGE - 1}, %c0] rows(%rows : tensor<4xindex>)
        : {ARRAY} -> {TILE}
    tile.store %t, %a[%c0, %c0] : {TILE} -> {ARRAY}"""
WRAPPED_CAST = f"""%shift = arith.constant 24 : i32
    %trips = memref.dim %a, %c1 : {ARRAY}
    scf.for %i = %c0 to %trips step %c1 {{
      %wide = arith.shli %i, %c30 : index
      %short = arith.index_cast %wide : index to i32
      %high = arith.shrsi %short, %shift : i32
      %row = arith.index_cast %high : i32 to index
      %t = tile.load %a[%row, %c0] : {ARRAY} -> tensor<32x32xf32>
      %u = arith.addf %t, %t : tensor<32x32xf32>
      tile.store %u, %a[%row, %c0] : tensor<32x32xf32> -> {ARRAY}
    }} {{tile.stages = 6}}"""
for body in WRAPPED_SUM, WRAPPED_CAST:
    assert_accepted(
        ["tile-run", "-", "--device", "sim", "--check", "--arg", "random:128x8"],
        write_kernel(body),
    )

CYCLE = f"""builtin.module {{
      %x = tile.convert_layout %y : {TILE} -> {TILE}
      %y = tile.convert_layout %x : {TILE} -> {TILE}
      tile.print %y : {TILE}
    }}"""
assert_accepted(["tile-opt", "-", "--canonicalize"], write_kernel(CYCLE))
for name in "--tile-remove-conversions", "--tile-simplify-kernels":
    assert_refused(["tile-opt", "-", name], write_kernel(CYCLE), "have no order")

NO_BITS = f"""%z = arith.constant 0 : i0
    %y = arith.divui %z, %z : i0
    %i = arith.index_cast %y : i0 to index
    %t = tile.load %a[%i, %c0] : {ARRAY} -> {TILE}"""
assert_accepted(["tile-opt", "-", "--tile-check-kernels"], write_kernel(NO_BITS))

NO_RESULT = "%x = scf.execute_region -> f32 { ub.unreachable }"
assert_refused([*REF, "zeros:1x1"], write_kernel(NO_RESULT), "ub.unreachable")

BASE = f"""%b, %o, %n:2, %s:2 = memref.extract_strided_metadata %a
        : {ARRAY} -> memref<f32>, index, index, index, index, index
    %x = memref.load %b[] : memref<f32>"""
assert_accepted([*REF, "zeros:1x1"], write_kernel(BASE))
assert_refused([*REF, "zeros:0x0"], write_kernel(BASE), "past the argument")
