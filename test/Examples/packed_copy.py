# RUN: %python %s
"""The copy of packed i4: its instruction, its bytes, and what it prints."""

import re
import subprocess
import tempfile

import numpy as np
from by_value import find_tool, get_devices, get_example, make_random, pack_bits
from report_check import get_report

example = get_example("packed_copy")
for target in ["sm_80", "sm_90a"]:
    assert get_report(example, target)["shared_bytes"] == 4096
    command = [find_tool("tile-compile"), str(example), "--target", target]
    ptx = subprocess.check_output(command, text=True)
    copies = re.findall(r"cp\.async\.(c[ag])\.shared.*\], (\d+)", ptx)
    assert copies == [("cg", "16")] * 8, copies

matrix = make_random((128, 128), np.int8) >> 4
folder = tempfile.TemporaryDirectory()
file = f"{folder.name}/matrix.npy"
np.save(file, pack_bits(matrix, 4))
for device in get_devices():
    command = [*device.get_command(example), "--arg", file]
    print(f"{example.name} on {device}: {matrix.shape}")
    output = subprocess.check_output(command, text=True)
    # A sanitizer adds lines of its own.
    lines = [line for line in output.splitlines() if not line.startswith("=====")]
    for label, table in ("source", lines[:129]), ("buffer", lines[129:]):
        assert table[0] == f"{label}: 128x64xi4 in block (0, 0, 0)"
        rows = [[int(text) for text in row.split("]")[1].split()] for row in table[1:]]
        assert rows == matrix[:, 64:].tolist()
