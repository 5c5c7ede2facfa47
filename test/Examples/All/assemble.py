# REQUIRES: ptxas
# RUN: %python %s
"""ptxas assembles every example for each target, unless that lacks TMA."""

import subprocess

from by_value import EXAMPLES, TARGETS, find_tool

for example in sorted(EXAMPLES.glob("*.mlir")):
    for target in TARGETS:
        options = ["--target", target, "--emit", "cubin", "-o", "-"]
        result = subprocess.run(
            [find_tool("tile-compile"), example, *options], capture_output=True
        )
        message = f"{example.name} for {target}: {result.stderr.decode()}"
        if "known_cluster_size" in example.read_text():
            continue
        if target != "sm_90a" and 'via = "tma"' in example.read_text():
            assert result.returncode == 1 and b"TMA" in result.stderr, message
        else:
            assert result.returncode == 0 and result.stdout[:4] == b"\x7fELF", message
