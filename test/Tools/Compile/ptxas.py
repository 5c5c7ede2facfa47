# REQUIRES: ptxas
# RUN: %python %s
"""What we accept ptxas does too, up to its limits, and its failures are explained."""

import os
import re
import subprocess
import tempfile
from pathlib import Path

from by_value import find_tool
from inline_kernel import compile_kernel, write_kernel

CUBIN = ("--emit", "cubin", "-o", os.devnull)
SINE = """
  %t = tile.load %m[%c0] : memref<64xf32> -> tensor<64xf32>
  %s = math.sin %t : tensor<64xf32>
  tile.store %s, %m[%c0] : tensor<64xf32> -> memref<64xf32>
"""
ARRAY = "%m: memref<64xf32>"


def expect(result: subprocess.CompletedProcess[str], *errors: str) -> None:
    assert result.returncode == bool(errors), result.stderr
    assert all(error in result.stderr for error in errors), result.stderr


# Upstream's outlining writes these sizes. PTX allows only ours.
sizes = "known_block_size = array<i32: 1, 1, 1>, known_grid_size = array<i32: 4, 1, 1>"
kernel = write_kernel(ARRAY, SINE, sizes)
expect(compile_kernel(kernel, *CUBIN))

# A lowered kernel still finds libdevice.
lowered = kernel.with_suffix(".lowered")
lower = [find_tool("tile-opt"), kernel, "--tile-lower-to-nvvm=target=sm_90a"]
subprocess.run([*lower, "-o", lowered], check=True)
expect(compile_kernel(lowered, *CUBIN))

# 32,764 bytes of parameters, and one more.
scalars = "".join(f"%s{index}: i64, " for index in range(4095)) + "%last: i32"
expect(compile_kernel(write_kernel(scalars, ""), *CUBIN))
expect(
    compile_kernel(write_kernel(scalars + ", %extra: i1", "")),
    "expected at most 32764 bytes of kernel parameters, got 32765",
)

printf = f'gpu.printf "{"%ld" * 33}"{", %c0" * 33} : {", ".join(["index"] * 33)}'
expect(compile_kernel(write_kernel("", printf)), "at most 32 values")

# ptxas cannot spill the accumulator of one wgmma.
for rows, columns, attributes, widest in [
    (256, 208, "tile.num_warps = 16", 128),
    (512, 80, "tile.num_warps = 32", 64),
    (64, 256, "tile.num_warps = 4, nvvm.maxnreg = 128 : i32", 128),
    (128, 256, "tile.num_warps = 8, nvvm.minctasm = 2 : i32", 128),
]:
    kernel = write_kernel(
        "%m: !in {tile.align = 16}, %out: memref<?x?xf32>",
        """%a = tile.load %m[%c0, %c0] : !in -> !a
        %b = tile.load %m[%c16, %c0] : !in -> !b
        %zero = arith.constant dense<0.0> : !sum
        %sum = tile.dot %a, %b, %zero {via = "wgmma"} : !a, !b -> !sum
        tile.store %sum, %out[%c0, %c0] : !sum -> memref<?x?xf32>""",
        attributes,
        **{"in": "memref<?x?xf16>"},
        a=f"tensor<{rows}x16xf16>",
        b=f"tensor<16x{columns}xf16>",
        sum=f"tensor<{rows}x{columns}xf32>",
    )
    expect(compile_kernel(kernel, *CUBIN))
    widths = re.findall(r"m64n(\d+)", compile_kernel(kernel).stdout)
    assert max(map(int, widths)) == widest, widths

ASSEMBLY = '%r = llvm.inline_asm has_side_effects "nonsense $0;", "={}" : () -> i32'
expect(
    compile_kernel(write_kernel("", ASSEMBLY.format("r")), *CUBIN),
    "ptxas refused the kernel's PTX",
    "'nonsense'",
)
expect(
    compile_kernel(write_kernel("", ASSEMBLY.format("z"))),
    "error: LLVM cannot emit PTX: couldn't allocate output register",
)

# From here on the only ptxas is a script, or there is none.
kernel = write_kernel("", "")
with tempfile.TemporaryDirectory() as folder:
    tools = os.path.dirname(find_tool("tile-compile"))
    os.environ.update(PATH=os.pathsep.join([folder, tools]), CUDA_HOME=folder)
    expect(compile_kernel(kernel, *CUBIN), "a cubin needs ptxas", "install the CUDA")
    expect(compile_kernel(kernel, "--emit", "bundle", "-o", os.devnull))

    script = Path(folder, "ptxas")
    for body, cause, remedy in [
        ("echo 'fatal : Unsupported .version 8.6'; exit 255", "too old", "CUDA 12.8"),
        ("kill -KILL $$", "made no cubin: Killed", "memory"),
        ("exit 0", "made no cubin: its exit status is 0", "check that it runs"),
    ]:
        script.write_text(f"#!/bin/sh\n{body}\n")
        script.chmod(0o755)
        expect(compile_kernel(kernel, *CUBIN), cause, remedy)

    # A bundle can do without the cubin of a ptxas that is too old.
    script.write_text("#!/bin/sh\necho 'fatal : Unsupported .version 8.6'; exit 255\n")
    result = compile_kernel(kernel, "--emit", "bundle", "-o", os.devnull)
    expect(result)
    assert "warning: the driver must compile the PTX" in result.stderr, result.stderr
