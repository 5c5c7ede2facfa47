"""Tries an installed package on examples/slice_registers.mlir, whose path it takes."""

import os
import subprocess
import sys
import sysconfig
from pathlib import Path

import numpy as np

import tilelayout

example = Path(sys.argv[1])
package = Path(tilelayout.__file__).parent
assert package.is_relative_to(sys.prefix), f"{package} is not the installed package"
assert (package / "py.typed").exists() and (package / "_native.pyi").exists()

# Without the CUDA Toolkit, a bundle leaves its PTX to the driver.
os.environ.update(PATH=sysconfig.get_path("scripts"), CUDA_HOME=sys.prefix)
kernel = tilelayout.compile(example.read_text(), target="sm_90a")
assert ".entry reverse_quarters" in kernel.ptx and b"\x7fELF" not in kernel.bundle

src = np.random.default_rng(0).integers(0, 256, (500, 128), np.uint8)
dst = np.zeros_like(src)
kernel.launch(src, dst, grid=(2,))
assert (dst == src.reshape(500, 4, 32)[:, ::-1].reshape(500, 128)).all()
assert "libLLVM" not in Path("/proc/self/maps").read_text()

for command in [
    f"tile-opt {example} --tile-legalize-slices",
    f"tile-compile {example} --target sm_80",
    f"tile-run {example} --grid 2 --arg random:500x128 --arg zeros:500x128 --check",
    "tile-layout show (8,8):(8,1)",
    "tile-fuzz --version",
    "tile-lsp-server --help",
]:
    subprocess.run(command.split(), check=True, capture_output=True)

# A stand-in at the place where NVIDIA's wheel puts ptxas.
ptxas = package.parent / "nvidia" / "cu13" / "bin" / "ptxas"
ptxas.parent.mkdir(parents=True)
ptxas.write_text('#!/bin/sh\nshift $(($# - 1))\necho from the wheel >"$1"\n')
ptxas.chmod(0o755)
assert b"from the wheel" in tilelayout.compile(example.read_text(), "sm_90a").bundle
print(f"The package works in Python {sysconfig.get_python_version()}")
