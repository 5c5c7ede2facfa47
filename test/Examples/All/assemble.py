# REQUIRES: ptxas
# RUN: %python %s
"""ptxas assembles every example for each target that has its features. On sm_90a,
for which the tiles are sized, it neither spills registers nor serialises wgmma."""

import re
import subprocess

from by_value import EXAMPLES, find_tool

# What only sm_90a has, and the word by which other targets refuse it.
FEATURES = {'via = "tma"': "TMA", "known_cluster_size": "cluster"}

faults = []
for example in sorted(EXAMPLES.glob("*.mlir")):
    needs = [word for text, word in FEATURES.items() if text in example.read_text()]
    for target in ["sm_80", "sm_89", "sm_90a"]:
        options = ["--target", target, "--emit", "cubin", "-o", "-"]
        result = subprocess.run(
            [find_tool("tile-compile"), example, *options], capture_output=True
        )
        said = result.stderr.decode()
        if needs and target != "sm_90a":
            is_right = result.returncode == 1 and any(word in said for word in needs)
        else:
            is_slow = target == "sm_90a" and re.search("warning: | spills ", said)
            is_right = result.stdout[:4] == b"\x7fELF" and not is_slow
        if not is_right:
            faults.append(f"{example.name} for {target}: {said}")
assert not faults, "\n".join(faults)

# The check can fail: on 4 warps, this accumulator does not fit in registers.
crowded = (EXAMPLES / "gemm.mlir").read_text().replace("warps = 8", "warps = 4")
result = subprocess.run(
    [
        find_tool("tile-compile"),
        "-",
        "--target",
        "sm_90a",
        "--emit",
        "cubin",
        "-o",
        "-",
    ],
    input=crowded.encode(),
    capture_output=True,
)
assert b"warning: ptxas made this kernel slower" in result.stderr, result.stderr
