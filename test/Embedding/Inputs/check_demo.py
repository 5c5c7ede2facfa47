"""Checks a build of examples/embed: check_demo.py BUILD MOCK_CUDA."""

import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
from by_value import assert_equal, get_devices, get_gpu_capability, make_random

build, mock = map(Path, sys.argv[1:])
source = make_random((300, 16), np.int32)
for device in get_devices(["sm_80"]):
    if device.name != "ref":
        zeros = np.zeros_like(source)
        _, result = device.run(build / "kernel.mlir", source, zeros, grid=(3,))
        assert_equal(result, np.maximum(np.sort(source), 0))

offsets = re.findall(r"\boffset = (\d+) : i64, p", (build / "kernel.mlir").read_text())
assert offsets and min(map(int, offsets)) >= 256, "the reserved bytes are in use"

launchers = sorted(build.glob("launch-with-*"))
if not launchers:
    print("skipped the launchers: there is no CUDA Toolkit")
elif get_gpu_capability():
    for launcher in launchers:
        subprocess.run([launcher], cwd=build, check=True)
else:
    # The mock driver runs nothing, so the result is wrong; the launch must not be.
    log = build / "launches.log"
    settings = {"LD_LIBRARY_PATH": str(mock), "MOCK_CUDA_LOG": str(log)}
    subprocess.run(
        [build / "launch-with-driver"], env=os.environ | settings, capture_output=True
    )
    memref = r"\d+ \d+ 0 1000 16 16 1"
    launch = f"grid 8,1,1 threads 128 stream 0 maps 0 parameters {memref} {memref}\n"
    assert re.fullmatch(launch, log.read_text()), log.read_text()
    print("skipped the launchers' results: there is no GPU")
