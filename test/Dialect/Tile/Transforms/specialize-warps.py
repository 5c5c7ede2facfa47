# RUN: %python %s
"""Loops whose loads go to a producer warp, for any count of trips."""

import numpy as np
from by_value import assert_equal, get_devices, get_window
from inline_kernel import compile_kernel, write_kernel

RANDOM = np.random.default_rng(0)
DEVICES = [device for device in get_devices(["sm_90a"]) if device.name != "ref"]
A, B = (RANDOM.integers(-2, 3, (rows, 200)).astype("f2") for rows in (256, 32))

STEP = """
  %left = tile.load %a[%m, %k] : !in -> tensor<64x32xf16>
  %right = tile.load %b[%c0, %k] : !in -> tensor<32x32xf16>
  %right_t = tile.transpose %right : tensor<32x32xf16> -> tensor<32x32xf16>
  %more = tile.dot %left, %right_t, %sum : tensor<64x32xf16>, tensor<32x32xf16> -> !sum
"""


def loop(name, start, first="%c0", last="%end", stages=3, step=STEP):
    return f"""
      %{name} = scf.for %k = {first} to {last} step %c32 iter_args(%sum = %{start}) -> !sum {{
        {step}
        scf.yield %more : !sum
      }} {{tile.stages = {stages}}}"""


def check(body, terms, *, ends=(0, 32, 200), attributes="", warps=4, expected=()):
    """Two blocks take four tiles. `terms(tile, end)` lists the steps of one."""
    kernel = write_kernel(
        "%a: !in {tile.align = 16}, %b: !in {tile.align = 16},"
        "%d: !out {tile.align = 16}, %end: index",
        f"""
        %x = gpu.block_id x
        %zero = arith.constant dense<0.0> : !sum
        %cluster = arith.divui %x, %c2 : index
        %member = arith.remui %x, %c2 : index
        scf.for %pair = %cluster to %c2 step %c1 {{
          %first = arith.muli %pair, %c2 : index
          %tile = arith.addi %first, %member : index
          %m = arith.muli %tile, %c64 : index
          {body}
          tile.store %total, %d[%m, %c0] : !sum -> !out
        }}""",
        f"tile.num_warps = {warps}{attributes}",
        **{"in": "memref<?x?xf16>"},
        out="memref<?x?xf32>",
        sum="tensor<64x32xf32>",
    )
    compiled = compile_kernel(kernel)
    for text in (f".reqntid {32 * (warps + 1)}", *expected):
        assert text in " ".join(compiled.stdout.split()), (
            f"found no {text}\n{compiled.stderr}"
        )
    for end in ends:
        product = np.zeros((256, 32), "f4")
        for tile in range(4):
            for k in terms(tile, end):
                left = get_window(A, (64 * tile, k), (64, 32)).astype("f4")
                product[64 * tile :][:64] += left @ get_window(B, (0, k), (32, 32)).T
        for device in DEVICES:
            *_, result = device.run(kernel, A, B, np.ones_like(product), end, grid=(2,))
            assert_equal(result, product)


def every(_, end):
    return range(0, end, 32)


CLUSTER = ", known_cluster_size = array<i32: 2, 1, 1>"
check(loop("total", "zero"), every, expected=["wgmma.wait_group.sync.aligned 1"])
check(loop("total", "zero", stages=2), every, warps=8)
check(loop("total", "zero"), every, attributes=CLUSTER, expected=["multicast"])

# Plain reads of a stage, and a dot that is cut.
forced = ", tile.specialize_warps = true"
for options in ('via = "mma_sync"', "split = [1, 1, 2]"):
    step = STEP.replace("%sum :", f"%sum {{{options}}} :")
    check(loop("total", "zero", step=step), every, attributes=forced, ends=[200])

# Two loops and a step before them share one ring.
check(
    "%k0 = arith.constant 160 : index"
    + STEP.replace("%k]", "%k0]")
    .replace("%sum", "%zero")
    .replace("%more", "%one")
    .replace("%left", "%l")
    .replace("%right", "%r")
    + loop("some", "one", last="%c64")
    + loop("total", "some", first="%c64"),
    lambda _, end: [160, 0, 32, *range(64, end, 32)],
)

# The blocks of a cluster disagree on whether the loop runs, so none multicasts.
check(
    f"""%is_odd = arith.cmpi eq, %member, %c1 : index
    %total = scf.if %is_odd -> !sum {{
      {loop("odd", "zero")}
      scf.yield %odd : !sum
    }} else {{
      scf.yield %zero : !sum
    }}""",
    lambda tile, end: range(0, end * (tile % 2), 32),
    attributes=CLUSTER,
)
