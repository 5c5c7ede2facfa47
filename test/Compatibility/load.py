# RUN: %python %s %S/Inputs
"""Each frozen text and its bytecode load, and hold the same IR."""

import subprocess
import sys
from pathlib import Path

texts = sorted(Path(sys.argv[1]).glob("*.mlir"))
assert texts
for text in texts:
    from_text, from_bytecode = (
        subprocess.check_output(["tile-opt", "--mlir-print-op-generic", file])
        for file in [text, text.with_suffix(".mlirbc")]
    )
    assert from_text == from_bytecode, f"{text.name} differs from its bytecode"
