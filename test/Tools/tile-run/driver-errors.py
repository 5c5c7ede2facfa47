# RUN: %mock_cuda %python %s %S/Inputs/kernels.mlir
"""Whichever call of the driver fails, the message has the step, cause and remedy."""

import ctypes
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from by_value import find_tool


def run(**variables: str) -> str:
    command = [find_tool("tile-run"), sys.argv[1], "--kernel", "by_tma"]
    command += ["--device", "gpu", "--arg", "iota", "--arg", "zeros"]
    result = subprocess.run(
        command, env=os.environ | variables, capture_output=True, text=True
    )
    assert result.returncode == 1, (variables, result.stderr)
    return result.stderr


for call, code, step, remedy in [
    ("cuInit", 100, "initialise CUDA", "check nvidia-smi"),
    ("cuInit", 803, "initialise CUDA", "reboot"),
    ("cuCtxGetCurrent", 3, "get the CUDA context", "CUDA works neither after a fork"),
    ("cuDeviceGet", 101, "open the GPU", "check nvidia-smi"),
    ("cuDevicePrimaryCtxRetain", 46, "open the GPU", "wait for the process"),
    ("cuCtxSetCurrent", 709, "open the GPU", "load the kernel"),
    ("cuCtxGetDevice", 4, "query the GPU", "CUDA works neither"),
    ("cuDeviceGetAttribute", 802, "query the GPU", "start NVIDIA's daemons"),
    ("cuDeviceGetName", 999, "query the GPU", "check the GPU with nvidia-smi"),
    ("cuModuleLoadDataEx", 222, "load @by_tma", "update the driver to one for CUDA"),
    ("cuModuleLoadDataEx", 221, "load @by_tma", "compile for this GPU with ptxas"),
    ("cuModuleGetFunction", 500, "find @by_tma in its code", "compile the kernel"),
    ("cuFuncSetAttribute", 1, "reserve shared memory for @by_tma", "check that"),
    ("cuMemAlloc_v2", 2, "bytes on the GPU", "use smaller arrays"),
    ("cuMemcpyHtoD_v2", 214, "copy to the GPU", "the hardware reported an error"),
    ("cuTensorMapEncodeTiled", 801, "encode a tensor map", "update the driver"),
    ("cuLaunchKernel", 701, "launch @by_tma", "use fewer warps"),
    ("cuCtxSynchronize", 716, "finish the kernel", "a kernel faulted"),
    ("cuMemcpyDtoH_v2", 911, "copy from the GPU", "the hardware reported an error"),
]:
    said = run(MOCK_CUDA_FAIL=f"{call}={code}")
    assert f"{step}: the driver's words (CUDA_ERROR_MOCK, {code}); {remedy}" in said, (
        said
    )

assert "compute capability 7.5 and cannot run sm_80" in run(MOCK_CUDA_CAPABILITY="75")

with tempfile.TemporaryDirectory() as folder:
    driver = Path(folder, "libcuda.so.1")
    driver.write_text("not a library")
    said = run(LD_LIBRARY_PATH=folder)
    assert "cannot load the CUDA driver" in said and "install NVIDIA's" in said, said

    # Like an old driver, this library lacks functions that we call.
    ctypes.CDLL("libm.so.6")
    maps = Path("/proc/self/maps").read_text().split()
    driver.unlink()
    driver.symlink_to(next(path for path in maps if path.endswith("/libm.so.6")))
    said = run(LD_LIBRARY_PATH=folder)
    assert "the CUDA driver lacks cu" in said and "; update it" in said, said
