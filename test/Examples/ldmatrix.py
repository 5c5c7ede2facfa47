# RUN: %python %s
"""The ldmatrix example by value, and the addresses that its lanes give."""

import json
import re
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from by_value import assert_equal, find_tool, get_devices, get_example, make_random

EXAMPLE = get_example("ldmatrix")
SWIZZLE = "Sw<1,3,3> o (16,16):(16,1)"

# Writes each lane's distance from the buffer's start to the end of the result,
# which is the eighth parameter of the lowered kernel.
PROBE = """
%base = llvm.mlir.addressof @__tile_shared : !llvm.ptr<3>
%start = llvm.ptrtoint %base : !llvm.ptr<3> to i32
%address = llvm.ptrtoint {pointer} : !llvm.ptr<3> to i32
%distance = llvm.sub %address, %start : i32
%lane = nvvm.read.ptx.sreg.tid.x : i32
%list = llvm.getelementptr %arg8[128] : (!llvm.ptr) -> !llvm.ptr, i32
%slot = llvm.getelementptr %list[%lane] : (!llvm.ptr, i32) -> !llvm.ptr, i32
llvm.store %distance, %slot : i32, !llvm.ptr
"""


def run(tool: str, *arguments: str, stdin: str = "") -> str:
    command = [find_tool(tool), *arguments]
    return subprocess.check_output(command, input=stdin, text=True)


def get_probed_kernel(layout: str) -> str:
    source = EXAMPLE.read_text().replace(SWIZZLE, layout)
    source = source.replace("memref<16x16x", "memref<20x16x")
    lowered = run("tile-opt", "-", "--tile-lower-to-nvvm=target=sm_80", stdin=source)
    (load,) = re.finditer(r"%\w+ = nvvm\.ldmatrix (%\w+)", lowered)
    return lowered.replace(load[0], PROBE.format(pointer=load[1]) + load[0])


def derive_addresses(layout: str) -> list[int]:
    options = ["--atom=ldmatrix.x4", "--mma=m16n8k16", "--format=json"]
    answer = json.loads(run("tile-layout", "copy", *options, "--shared", layout))
    return [address for (address,) in answer["smem_byte_addresses"]]


tile = make_random((16, 16), np.float16)
for device in get_devices():
    assert_equal(device.run(EXAMPLE, tile, np.zeros_like(tile))[1], tile)

# Lane l points at row l % 16, column 8 * (l / 16). The swizzle swaps the halves of
# rows 4 to 7 and 12 to 15.
lanes = np.arange(32, dtype=np.int32)
rows, halves = lanes % 16, lanes // 16
for layout, expected in [
    ("(16,16):(16,1)", 32 * rows + 16 * halves),
    (SWIZZLE, 32 * rows + 16 * (halves ^ rows // 4 % 2)),
]:
    assert derive_addresses(layout) == list(expected)
    with tempfile.TemporaryDirectory() as folder:
        probed = Path(folder) / "probed.mlir"
        probed.write_text(get_probed_kernel(layout))
        for device in get_devices(["sm_80"]):
            if device.name != "ref":
                _, out = device.run(probed, *np.zeros((2, 20, 16), np.float16))
                assert_equal(out[16:].view(np.int32).ravel(), expected)
