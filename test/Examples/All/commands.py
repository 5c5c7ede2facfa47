# RUN: %python %s
"""The commands that the examples' comments suggest all succeed."""

import re
import shlex
import subprocess

from by_value import EXAMPLES, ROOT

COMMAND = re.compile(r"^//   (tile-(?:.*\\\n//)*.*)", re.MULTILINE)

commands = [
    command.replace("\\\n//", "")
    for example in sorted(EXAMPLES.glob("*.mlir"))
    for command in COMMAND.findall(example.read_text())
]
assert commands
for command in commands:
    print(command, flush=True)
    folder = ROOT if "examples/" in command else EXAMPLES
    subprocess.run(
        shlex.split(command), cwd=folder, stdout=subprocess.DEVNULL, check=True
    )
