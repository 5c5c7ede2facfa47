# RUN: %python %s
"""The copies that fill a ring before its loop are not counted as the loop's."""

import json

from inline_kernel import compile_kernel, write_kernel

PARAMETERS = "%src: !array {tile.align = 16}, %dst: !array, %n: index"


def get_copies(via, stages):
    kernel = write_kernel(
        PARAMETERS,
        f"""scf.for %i = %c0 to %n step %c16 {{
          %buffer = tile.alloc : !buffer
          %token = tile.async_copy %src[%i, %c0], %buffer {{via = "{via}"}}
              : !array -> !buffer
          tile.async_wait %token
          %rows = tile.local_load %buffer : !buffer -> tensor<16x64xf32>
          tile.store %rows, %dst[%i, %c0] : tensor<16x64xf32> -> !array
        }} {{tile.stages = {stages}}}""",
        "tile.specialize_warps = false",
        array="memref<?x?xf32>",
        buffer="!tile.shared<16x64xf32>",
    )
    result = compile_kernel(kernel, "--report", "json")
    assert "not pipelined" not in result.stderr, result.stderr
    steps = json.loads(result.stdout)["steps"]
    return sum(step["count"] for step in steps if "cp.async" in step["instruction"])


# 128 threads move 4,096 bytes, 16 at a time.
assert get_copies("cp_async", 1) == get_copies("cp_async", 4) == 2
assert get_copies("tma", 1) == get_copies("tma", 4) > 0

# Two loops of one line, as a front end unrolls them, both count.
LOOP = """scf.for %i = %c0 to %n step %c16 {
  %rows = tile.load %src[%i, %c0] : !array -> tensor<16x64xf32> loc("k.py":1:1)
  tile.store %rows, %dst[%i, %c0] : tensor<16x64xf32> -> !array
}
"""
kernel = write_kernel(PARAMETERS, 2 * LOOP, array="memref<?x?xf32>")
steps = json.loads(compile_kernel(kernel, "--report", "json").stdout)["steps"]
loads = [step for step in steps if step["instruction"].startswith("ld.global")]
assert [step["count"] * step["bytes"] * 128 for step in loads] == [2 * 4096], loads
