# RUN: %python %s
"""What LLVM has no instruction for gets an error, or is written another way."""

import subprocess

from by_value import find_tool
from inline_kernel import write_kernel


def compile_for(target: str, body: str) -> subprocess.CompletedProcess[str]:
    kernel = write_kernel("%m: memref<f32>, %x: f32", body)
    command = [find_tool("tile-compile"), str(kernel), "--target", target]
    return subprocess.run(command, capture_output=True, text=True)


for name in ["llvm.nvvm.barrier.cluster.wait", "llvm.nvvm.griddepcontrol.wait"]:
    body = f'llvm.call_intrinsic "{name}"() : () -> ()'
    assert compile_for("sm_90a", body).returncode == 0, body
    result = compile_for("sm_80", body)
    assert result.returncode == 1, result.stderr
    for part in ["error: LLVM cannot emit PTX", name, "to what sm_80 has"]:
        assert part in result.stderr, result.stderr

ROUND = """
  %narrow = arith.truncf %x upward : f32 to bf16
  %wide = arith.extf %narrow : bf16 to f32
  memref.store %wide, %m[] : memref<f32>
"""
result = compile_for("sm_80", ROUND)
assert "cvt.rn.bf16.f32" in result.stdout, result.stderr
