# RUN: rm -rf %t && mkdir %t && ln -s %examples %t/examples
# RUN: %python %s %root/docs %t
"""The pages on explanations show what their commands print."""

import re
import subprocess
import sys
from pathlib import Path

from layout_tool import run

DOCS, FOLDER = map(Path, sys.argv[1:])
BLOCKS = re.compile(r"```sh\n([^`]*)```(?:\n\n```text\n([^`]*)```)?")

for page in ["explaining.md", "excess-wavefronts.md", "ldmatrix.md"]:
    blocks = BLOCKS.findall((DOCS / page).read_text())
    assert blocks
    for commands, excerpt in blocks:
        output = subprocess.check_output(["sh", "-ec", commands], cwd=FOLDER, text=True)
        for line in excerpt.splitlines():
            assert line in output, (page, line, output)

picture = run("copy", "--atom=ldmatrix.x4", "--mma=m16n8k16", "--format=svg")
assert (DOCS / "ldmatrix.svg").read_text() == picture
