# RUN: %python %s
"""wgmma on each type, order, swizzle and split of the warpgroups.

The operands are small integers, so every sum is exact.
"""

import itertools

import numpy as np
from by_value import assert_equal, get_devices, to_bf16
from inline_kernel import compile_kernel, write_kernel

RANDOM = np.random.default_rng(0)
DEVICES = [device for device in get_devices(["sm_90a"]) if device.name != "ref"]
FP8 = {"f8E4M3FN": [0, 0x38, 0x40, 0x44], "f8E5M2": [0, 0x3C, 0x40, 0x42]}


def encode(values, dtype):
    if dtype in FP8:
        return np.uint8(FP8[dtype])[abs(values)] | np.uint8((values < 0) << 7)
    if dtype == "bf16":
        return to_bf16(values)
    return values.astype({"f16": "f2", "f32": "f4", "i8": "i1"}[dtype])


def stage(name, shape, dtype, is_transposed):
    """Copies an argument to a buffer, whose view `%{name}_view` has `shape`."""
    stored = "x".join(map(str, shape[::-1] if is_transposed else shape))
    buffer = f"!tile.shared<{stored}x{dtype}>"
    view = f"!tile.shared<{shape[0]}x{shape[1]}x{dtype}>"
    order = [1, 0] if is_transposed else [0, 1]
    return view, (
        f"""
      %{name}_buffer = tile.alloc : {buffer}
      %{name}_token = tile.async_copy %{name}[%c0, %c0], %{name}_buffer : !in -> {buffer}
      tile.async_wait %{name}_token
      %{name}_view = tile.transpose %{name}_buffer {{order = {order}}} : {buffer} -> {view}"""
    )


def check(dtype, m, n, k, *, a="mk", b="nk", warps=4, options="", slow=False):
    """`a` and `b` name the order in memory; "registers" is a computed A."""
    total = "i32" if dtype == "i8" else "f32"
    options += ', precision = "tf32"' if dtype == "f32" else ""
    b_type, body = stage("b", (k, n), dtype, b == "nk")
    if a == "registers":
        a_type = f"tensor<{m}x{k}x{dtype}>"
        body += f"\n%a_view = tile.load %a[%c0, %c0] {{tile.keep}} : !in -> {a_type}"
    else:
        a_type, text = stage("a", (m, k), dtype, a == "km")
        body += text
    kernel = write_kernel(
        "%a: !in {tile.align = 16}, %b: !in {tile.align = 16}, %d: !out",
        f"""{body}
        %start = tile.load %d[%c0, %c0] : !out -> !sum
        %sum = tile.dot %a_view, %b_view, %start {{via = "wgmma"{options}}}
            : {a_type}, {b_type} -> !sum
        tile.store %sum, %d[%c0, %c0] : !sum -> !out""",
        f"tile.num_warps = {warps}",
        **{"in": f"memref<?x?x{dtype}>"},
        out=f"memref<?x?x{total}>",
        sum=f"tensor<{m}x{n}x{total}>",
    )
    compiled = compile_kernel(kernel)
    assert "wgmma.mma_async" in compiled.stdout, compiled.stderr
    assert ("slower path" in compiled.stderr) == slow, compiled.stderr

    left, right = RANDOM.integers(-3, 4, (m, k)), RANDOM.integers(-3, 4, (k, n))
    start = RANDOM.integers(-9, 9, (m, n)).astype("i4" if dtype == "i8" else "f4")
    stored_a = encode(np.ascontiguousarray(left.T if a == "km" else left), dtype)
    stored_b = encode(np.ascontiguousarray(right.T if b == "nk" else right), dtype)
    left = left % 256 if "unsigned_a" in options else left
    print(dtype, m, n, k, a, b, warps, options)
    for device in DEVICES:
        *_, result = device.run(kernel, stored_a, stored_b, start)
        assert_equal(result, start + (left @ right).astype(start.dtype))


for a, b in itertools.product(["mk", "km", "registers"], ["nk", "kn"]):
    check("f16", 64, 128, 64, a=a, b=b)
    check("bf16", 128, 96, 32, a=a, b=b, warps=8)

# Each swizzle and none, along K and along N.
for extent in (16, 32, 48, 128):
    check("f16", 64, 16, extent)
for extent in (8, 16, 24, 32, 192, 256, 320):
    check("f16", 64, extent, 16, b="kn", warps=8 if extent > 256 else 4)

# Warpgroups along N, along both, and with nothing left to split.
check("f16", 64, 192, 32, b="kn", warps=8)
check("f16", 64, 16, 32, b="kn", warps=8)
check("f16", 128, 128, 32, warps=16)
check("f16", 192, 64, 32, a="km", warps=8)
check("f16", 64, 8, 16, a="registers", warps=8)
check("f16", 256, 64, 64, options=", split = [2, 2, 2]")

# The more warps, the fewer registers, and so the narrower the instructions.
check("f16", 256, 160, 16, warps=16)
check("f16", 512, 80, 16, a="registers", warps=32)

for dtype, a in itertools.product(["f32", "i8", *FP8], ["mk", "registers"]):
    check(dtype, 64, 40, 64, a=a)
check("i8", 64, 32, 128, options=", unsigned_a")

# Only 16-bit elements are transposed by the instruction.
check("i8", 64, 32, 64, b="kn", slow=True)
check("f32", 64, 32, 16, a="km", b="kn", slow=True)
