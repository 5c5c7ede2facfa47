# RUN: %python %s
"""Each limit on kernels and launches, from just inside and just past it."""

from collections.abc import Callable

from refusals import assert_accepted, assert_refused, write_kernel

CHECK = ["tile-opt", "-", "--tile-check-kernels", "--tile-split-dot"]
WHOLE_ROWS = (
    "#tile.blocked<{sizePerThread = [1, 1], threadsPerWarp = [32, 1], "
    "warpsPerCTA = [4, 1], order = [1, 0]}>"
)


def make_tile(shape: str, element: str = "f32", attributes: str = "") -> str:
    body = f"%t = arith.constant dense<0.0> : tensor<{shape}x{element}>"
    return write_kernel(body, attributes=attributes or "tile.num_warps = 4")


def with_rank(rank: int) -> str:
    return make_tile("x".join("1" * rank))


def with_extent(extent: int) -> str:
    return write_kernel(f"%b = tile.alloc : !tile.shared<{extent}xi8>")


def with_registers(count: int) -> str:
    return make_tile(f"{count}x128")


def with_vector(count: int) -> str:
    body = f"%v = ub.poison : vector<{count}xf32>"
    return write_kernel(body, attributes="tile.num_warps = 4")


def with_elements(count: int) -> str:
    return make_tile(f"1x{count}", f"f32, {WHOLE_ROWS}")


def with_copied_elements(count: int) -> str:
    buffer = f"!tile.shared<1x{count}xf32>"
    return write_kernel(
        f"""%b = tile.alloc : {buffer}
        %k = tile.async_copy %a[%c0, %c0], %b {{layout = {WHOLE_ROWS}}}
            : memref<?x?xf32> -> {buffer}"""
    )


def with_array(array: str) -> str:
    return write_kernel("", array, "tile.num_warps = 4")


def with_array_rank(rank: int) -> str:
    return with_array(f"memref<{'?x' * rank}f32>")


def with_size(size: int) -> str:
    return with_array(f"memref<{size}x?x1024xi8>")


def with_stride(stride: int) -> str:
    return with_array(f"memref<2xi8, strided<[-{stride}]>>")


def with_mapped_stride(stride: int) -> str:
    return with_array(f"memref<2xi8, affine_map<(i) -> (i * {stride})>>")


def with_offset(offset: int) -> str:
    return with_array(f"memref<?xi8, strided<[1], offset: {offset}>>")


def with_depth(depth: int) -> str:
    loops = "".join(f"scf.for %i{i} = %c0 to %c1 step %c1 {{" for i in range(depth))
    return write_kernel(loops + "}" * depth, attributes="tile.num_warps = 4")


def with_ops(count: int) -> str:
    """Each takes 1024 instructions, and the rest of the kernel a few."""
    tile = "tensor<1024x128xf32>"
    ops = "".join(f"%t{i + 1} = arith.negf %t{i} : {tile}\n" for i in range(count))
    body = f"%t0 = arith.constant dense<1.0> : {tile}\n{ops}"
    return write_kernel(body, attributes="tile.num_warps = 4")


def with_combiner_ops(count: int) -> str:
    """The combiner, with its yield, is written out for each of 1024 elements."""
    tile = "tensor<1024x128xf32>"
    ops = "".join(f"%x{i + 1} = arith.addf %x{i}, %y : f32\n" for i in range(count))
    return write_kernel(
        f"""%t = arith.constant dense<1.0> : {tile}
        %r = tile.scan %t along 0 : {tile} -> {tile} {{
        ^bb0(%x0: f32, %y: f32):
          {ops} tile.yield %x{count} : f32
        }}"""
    )


def with_copies(count: int) -> str:
    buffer = "!tile.shared<128x128xf32>"
    copy = f"tile.async_copy %a[%c0, %c0], %b : memref<?x?xf32> -> {buffer}"
    copies = (f"%k{i} = {copy}\ntile.async_wait %k{i}\n" for i in range(count))
    return write_kernel(f"%b = tile.alloc : {buffer}\n{''.join(copies)}")


def with_replicated_ops(count: int) -> str:
    tile = f"tensor<1x4096xf32, {WHOLE_ROWS}>"
    ops = "".join(f"%t{i + 1} = arith.negf %t{i} : {tile}\n" for i in range(count))
    start = f"%t0 = arith.constant dense<1.0> : {tile}\n"
    return write_kernel(start + ops, attributes="tile.num_warps = 4")


def with_buffer(size: int) -> str:
    buffer = f"!tile.shared<{size}xi8>"
    return write_kernel(
        f"""%b = tile.alloc : {buffer}
        %v = tile.subview %b[0] : {buffer} -> !tile.shared<1xi8>"""
    )


def with_concatenated(count: int) -> str:
    pieces, types = (", ".join([each] * count) for each in ("%t", "tensor<1xf32>"))
    return write_kernel(
        f"""%t = arith.constant dense<1.0> : tensor<1xf32>
        %r = tile.concat {pieces} along 0 : {types} -> tensor<{count}xf32>"""
    )


def with_stages(count: int) -> str:
    loop = "scf.for %i = %c0 to %c1 step %c1 {}"
    return write_kernel(f"{loop} {{tile.stages = {count}}}")


def with_pieces(count: int) -> str:
    a, b, c = f"tensor<1x{count}xf32>", f"tensor<{count}x1xf32>", "tensor<1x1xf32>"
    return write_kernel(
        f"""%x = arith.constant dense<1.0> : {a}
        %y = arith.constant dense<1.0> : {b}
        %z = arith.constant dense<1.0> : {c}
        %d = tile.dot %x, %y, %z {{split = [1, 1, {count}]}} : {a}, {b} -> {c}"""
    )


def with_warps(count: int) -> str:
    return make_tile("4", attributes=f"tile.num_warps = {count}")


def with_cluster(size: int) -> str:
    cluster = f"known_cluster_size = array<i32: {size}, 1, 1>"
    return make_tile("4", attributes=f"tile.num_warps = 4, {cluster}")


def with_promise(alignment: int) -> str:
    return with_array(f"memref<?xf32> {{tile.align = {alignment}}}")


REACH = "at most 2^56 bytes"
LIMITS: list[tuple[Callable[[int], str], int, str]] = [
    (with_rank, 8, "at most 8 dimensions"),
    (with_registers, 1024, "at most 1024 registers"),
    (with_vector, 1024, "at most 1024 registers"),
    (with_elements, 4096, "at most 4096 elements of a tile"),
    (with_copied_elements, 4096, "at most 4096 elements of a copy"),
    (with_array_rank, 64, "at most 64 dimensions"),
    (with_size, 2**46, REACH),
    (with_stride, 2**56 - 1, REACH),
    (with_mapped_stride, 2**56 - 1, REACH),
    (with_offset, 2**56 - 1, REACH),
    (with_depth, 128, "nested at most 128 deep"),
    (with_ops, 1023, "at most 1048576 instructions"),
    (with_combiner_ops, 1021, "at most 1048576 instructions"),
    (with_copies, 4080, "at most 1048576 instructions"),
    (with_replicated_ops, 255, "at most 1048576 instructions"),
    (with_buffer, 232_448, "bytes of shared memory"),
    (with_concatenated, 1024, "at most 1024 pieces"),
    (with_stages, 32, "at most 32 stages"),
    (with_pieces, 1024, "at most 1024 pieces"),
    (with_warps, 32, "from 1 to 32"),
    (with_cluster, 8, "1 to 8 blocks"),
    (with_promise, 2**20, "from 1 to 1048576"),
]
for write, limit, message in LIMITS:
    assert_accepted(CHECK, write(limit))
    assert_refused(CHECK, write(limit + 1), message)

assert_accepted(["tile-opt", "-"], with_extent(2**30))
assert_refused(["tile-opt", "-"], with_extent(2**30 + 1), "at most 2^30 elements")

assert_refused(
    ["tile-compile", "-"],
    write_kernel(
        """%x = tile.load %a[%c0, %c0] : memref<?x?xf32> -> tensor<1x8192xf32>
        %y = tile.load %a[%c1, %c0] : memref<?x?xf32> -> tensor<8192x1xf32>
        %z = arith.constant dense<0.0> : tensor<1x1xf32>
        %d = tile.dot %x, %y, %z
            : tensor<1x8192xf32>, tensor<8192x1xf32> -> tensor<1x1xf32>
        tile.store %d, %a[%c0, %c0] : tensor<1x1xf32> -> memref<?x?xf32>"""
    ),
    "loop over shorter pieces of K",
)

# Numbers whose sums and products would overflow.
for write in with_extent, with_registers, with_vector, with_size, with_stride:
    assert_refused(["tile-compile", "-"], write(2**63 - 1), "at most")
assert_refused(["tile-compile", "-"], with_stages(2**63 - 1), f"got {2**63 - 1}")

RUN = ["tile-run", "-", "--arg", "zeros:1x1", "--device"]
assert_accepted([*RUN, "ref"], make_tile(str(2**22)))
assert_refused([*RUN, "ref"], make_tile(str(2**22 + 1)), "1 to 4194304 elements")

# A fault ends a launch that is just inside the limit.
STRAY = write_kernel(
    """%b = tile.alloc : !tile.shared<32xf32>
    %t = tile.local_load %b : !tile.shared<32xf32> -> tensor<32xf32>
    tile.store %t, %a[%c0, %c0] : tensor<32xf32> -> memref<?x?xf32>"""
)
for device in "ref", "sim":
    assert_refused([*RUN, device, "--grid", str(2**29)], STRAY, "written")
    assert_refused([*RUN, device, "--grid", str(2**29 + 1)], STRAY, str(2**29))

assert_refused(["tile-run", "-", "--arg", "/dev/zero"], STRAY, "at most 256 MiB")
