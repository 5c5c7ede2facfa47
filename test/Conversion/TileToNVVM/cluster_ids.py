# RUN: %python %s
"""Each block stores where it lies in its cluster, with and without clusters."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np
from by_value import assert_equal, find_tool, get_devices

QUERIES = ("cluster_id", "cluster_block_id", "cluster_dim", "cluster_dim_blocks")
GRID = (4, 6, 2)


def write_kernel(path: Path, attribute: str) -> None:
    body = "".join(f"%{axis} = gpu.block_id {axis}\n" for axis in "xyz")
    for index in range(12):
        body += f"""
          %i{index} = arith.constant {index} : index
          %q{index} = gpu.{QUERIES[index // 3]} {"xyz"[index % 3]}
          %t{index} = tensor.splat %q{index} : tensor<1xindex>
          tile.store %t{index}, %out[%x, %y, %z, %i{index}]
              : tensor<1xindex> -> memref<?x?x?x12xindex>"""
    path.write_text(f"""gpu.module @kernels {{
      gpu.func @ids(%out: memref<?x?x?x12xindex>) kernel
          attributes {{tile.num_warps = 1{attribute}}} {{
        {body}
        gpu.return
      }}
    }}""")


def check(path: Path, size: tuple[int, ...], targets: list[str]) -> None:
    blocks = np.moveaxis(np.indices(GRID), 0, -1)
    sizes = np.broadcast_to(size, blocks.shape)
    expected = np.concatenate(
        [blocks // sizes, blocks % sizes, GRID // sizes, sizes], axis=-1
    )
    for device in get_devices(targets):
        (out,) = device.run(path, np.zeros_like(expected), grid=GRID)
        assert_equal(out, expected)


with tempfile.TemporaryDirectory() as folder:
    kernel = Path(folder, "ids.mlir")
    write_kernel(kernel, "")
    check(kernel, (1, 1, 1), ["sm_80", "sm_90a"])
    for x, y, z in [(2, 2, 2), (2, 3, 1)]:
        write_kernel(kernel, f", known_cluster_size = array<i32: {x}, {y}, {z}>")
        check(kernel, (x, y, z), ["sm_90a"])

    for name in ["ref", "sim"]:
        command = [find_tool("tile-run"), str(kernel), "--device", name]
        command += ["--target", "sm_90a", "--grid", "2,4", "--arg", "zeros:2x4x1x12"]
        result = subprocess.run(command, capture_output=True, text=True)
        assert (
            "4 blocks along y, expected a multiple of the cluster's 3" in result.stderr
        )
