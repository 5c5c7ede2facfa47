# RUN: %python %s
"""IR in another tool's spelling is refused with what to write instead."""

from refusals import assert_accepted, assert_refused

FIELDS = "<{order = [0], sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [4], CTAsPerCGA = [1]}>"
OLD = "shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [0]}>"


def declare(types: str) -> str:
    return f"func.func private @f({types})"


for text, remedy in {
    f"#a = #ttg.blocked{FIELDS}": "change the prefix #ttg. to #tile.",
    f"#a = #triton_gpu.blocked{FIELDS}": "change the prefix #triton_gpu. to #tile.",
    f"#a = #ttg.{OLD}": "write #tile.swizzled_shared",
    f"#a = #tile.{OLD}": "write #tile.swizzled_shared",
    "#smem = #ttg.shared_memory": "drop it",
    declare("!ttg.memdesc<4xf16>"): "write !tile.shared",
    declare("tensor<4x8xfp16>"): "no type 'fp16'; write f16",
    declare("memref<?x?xfloat16>"): "no type 'float16'; write f16",
    declare("!tile.shared<4xhalf>"): "no type 'half'; write f16",
    declare("memref<uint8>"): "no type 'uint8'; write i8",
}.items():
    assert_refused(["tile-opt", "-"], text, "<stdin>:1:", remedy)

VALID = (
    "tensor<4xui8>, tensor<4xsi4>, memref<?xf8E4M3>, vector<2xtf32>, tensor<4x!half>"
)
assert_accepted(
    ["tile-opt", "-"],
    f"""!half = f16  // tensor<4xhalf, #ttg.blocked>
    #shared = #tile.blocked{FIELDS}
    {declare(VALID)} attributes {{half, note = "#ttg.shared"}}""",
)
assert_accepted(
    ["tile-opt", "-", "--allow-unregistered-dialect"], f"#a = #ttg.blocked{FIELDS}"
)
