# RUN: %python %s
"""wgmma reads A and B in place in each of their four orders."""

import itertools

from case_check import check_kernel, make_small, to_array
from inline_kernel import write_kernel


def load(name, rows, columns, element, is_transposed):
    """Reads the matrix `%k` of an argument, whose matrices may be stored transposed."""
    tile = f"tensor<{rows}x{columns}x{element}>"
    if not is_transposed:
        return f"%{name}_tile = tile.load %{name}[%k, %c0, %c0] : !array -> {tile}"
    stored = f"tensor<{columns}x{rows}x{element}>"
    return f"""%{name}_stored = tile.load %{name}[%k, %c0, %c0] : !array -> {stored}
      %{name}_tile = tile.transpose %{name}_stored : {stored} -> {tile}"""


for element, (m, n, k), warps in ("f16", (64, 64, 64), 4), ("bf16", (128, 48, 32), 8):
    a, b = make_small((2, m, k)), make_small((2, k, n))
    for flags in itertools.product([False, True], repeat=2):
        kernel = write_kernel(
            "%a: !array, %b: !array, %d: memref<?x?xf32>",
            f"""%zero = arith.constant dense<0.0> : !sum
            %total = scf.for %k = %c0 to %c2 step %c1 iter_args(%sum = %zero) -> !sum {{
              {load("a", m, k, element, flags[0])}
              {load("b", k, n, element, flags[1])}
              %more = tile.dot %a_tile, %b_tile, %sum
                  : tensor<{m}x{k}x{element}>, tensor<{k}x{n}x{element}> -> !sum
              scf.yield %more : !sum
            }}
            tile.store %total, %d[%c0, %c0] : !sum -> memref<?x?xf32>""",
            f"tile.num_warps = {warps}",
            array=f"memref<?x?x?x{element}>",
            sum=f"tensor<{m}x{n}xf32>",
        )
        inputs = [
            to_array(x.transpose(0, 2, 1).copy() if flag else x, element)
            for x, flag in zip((a, b), flags, strict=True)
        ]
        product = (a @ b).sum(0).astype("f4")
        for run in check_kernel(kernel, inputs, [product], ["sm_90a"]):
            assert run.count("wgmma") and not run.count("ldmatrix", "ld.shared"), run
