# RUN: %python %s %S/Inputs %t
"""A newer version of the bytecode or of a bundle is refused by name."""

import subprocess
import sys
from pathlib import Path

frozen, newer = map(Path, sys.argv[1:])


def expect_refusal(tool: str, file: str, old: bytes, new: bytes, message: str) -> None:
    data = (frozen / file).read_bytes()
    assert old in data
    newer.write_bytes(data.replace(old, new, 1))
    result = subprocess.run([tool, newer], capture_output=True, text=True)
    assert result.returncode == 1 and message in result.stderr, result.stderr


# A section of kind 7 and length 1 holds the version; n is written as 2n + 1.
for tool in ["tile-opt", "tile-compile", "tile-run"]:
    expect_refusal(
        tool, "gemm.mlirbc", b"\7\3\3", b"\7\3\xc7", "version 99 of the tile dialect"
    )
expect_refusal(
    "tile-run", "tma_copy.tile", b"\x1a\1\0", b"\x1a\x63\0", "the bundle has version 99"
)
