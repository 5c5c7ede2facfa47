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
