# RUN: %python %s
"""The commands of docs/upstream.md succeed on the files that it shows."""

import re
import subprocess
import tempfile
from pathlib import Path

from by_value import ROOT

page = (ROOT / "docs" / "upstream.md").read_text()
files, commands = (
    re.findall(rf"(?s)```{kind}\n(.*?)```", page) for kind in ("mlir", "sh")
)
assert commands
with tempfile.TemporaryDirectory() as folder:
    for name, text in zip(["k.mlir", "script.mlir"], files, strict=True):
        Path(folder, name).write_text(text)
    for command in commands:
        subprocess.run(
            ["bash", "-o", "pipefail", "-c", command], cwd=folder, check=True
        )
