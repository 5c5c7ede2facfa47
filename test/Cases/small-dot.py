# RUN: %python %s
"""Dots that are smaller than an instruction, or than the warps that share them."""

from case_check import Run, check_kernel, make_small, to_array
from inline_kernel import write_kernel
from layout_text import Dims, memref, shared, tensor


def read(name: str, shape: Dims, element: str, in_buffer: bool) -> tuple[str, str]:
    """The ops that make `%name` of the argument `%name_in`, and its type."""
    array = memref(shape, element)
    if not in_buffer:
        tile = tensor(shape, element)
        return f"%{name} = tile.load %{name}_in[%c0, %c0] : {array} -> {tile}", tile
    buffer = shared(shape, element)
    ops = f"""%{name} = tile.alloc : {buffer}
        %{name}_copy = tile.async_copy %{name}_in[%c0, %c0], %{name} : {array} -> {buffer}
        tile.async_wait %{name}_copy"""
    return ops, buffer


def check(
    extents: Dims,
    element: str = "f16",
    wide: str = "f32",
    warps: int = 4,
    buffers: str = "",
    via: str = "",
) -> list[Run]:
    """`buffers` names the operands that are in shared memory."""
    m, n, k = extents
    a, b, c = make_small([m, k]), make_small([k, n]), make_small([m, n])
    read_a, type_a = read("a", a.shape, element, "a" in buffers)
    read_b, type_b = read("b", b.shape, element, "b" in buffers)
    kernel = write_kernel(
        f"%a_in: {memref(a.shape, element)}, %b_in: {memref(b.shape, element)}, "
        "%c_in: !sums, %out: !sums",
        f"""
        {read_a}
        {read_b}
        %c = tile.load %c_in[%c0, %c0] : !sums -> !sum
        %sum = tile.dot %a, %b, %c {via and f'{{via = "{via}"}}'} : {type_a}, {type_b} -> !sum
        tile.store %sum, %out[%c0, %c0] : !sum -> !sums
        """,
        f"tile.num_warps = {warps}",
        sums=memref(c.shape, wide),
        sum=tensor(c.shape, wide),
    )
    inputs = [to_array(a, element), to_array(b, element), to_array(c, wide)]
    targets = ["sm_90a"] if via == "wgmma" else ["sm_80", "sm_90a"]
    return check_kernel(kernel, inputs, [to_array(a @ b + c, wide)], targets)


for buffers in "", "ab":
    for run in check([64, 8, 16], buffers=buffers):
        assert run.count("mma", "wgmma"), run
for run in check([64, 8, 16], buffers="b", via="wgmma"):
    assert run.count("wgmma"), run
check([16, 8, 8], "bf16", warps=8, buffers="a")
check([1, 1, 1], wide="f16")
check([8, 4, 16], "i8", "i32", warps=2, buffers="b")
