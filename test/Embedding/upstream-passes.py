# RUN: %python %s %t 40
# END.
"""Upstream's canonicalize, CSE and LICM keep kernels right between any two passes.

The examples get all three after every pass. Each random kernel gets a choice of its
own, since one of the three may hide what another would do.
"""

import random
import re
import shlex
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from by_value import EXAMPLES

UPSTREAM = ["canonicalize", "cse", "loop-invariant-code-motion"]
SOURCE, COUNT = Path(sys.argv[1] + ".mlir"), sys.argv[2]
COMMAND = re.compile(r"^// (?:RUN:| ) tile-run \S+((?:.*\\\n)*.*)", re.MULTILINE)


def run(*command: str | Path, text: str = "") -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, input=text, capture_output=True, text=True)


def get_passes() -> list[str]:
    dump = run("tile-opt", "--tile-lower-to-nvvm", "--dump-pass-pipeline").stderr
    passes = re.findall(r"^  ([\w-]+)", dump, re.MULTILINE)
    assert "convert-tile-to-nvvm" in passes, dump
    return passes


def check(name: str, kernel: str, choose: Callable[[], list[str]]) -> bool:
    """Lowers `kernel`, and runs it as the command in its comments does."""
    command = COMMAND.search(kernel)
    assert command
    options = shlex.split(re.sub(r"\\\n//( RUN:)?", "", command[1]))
    options.remove("--check")
    target = "sm_90a"
    if "--target" in options:
        target = options[options.index("--target") + 1]
    pipeline = [f"--tile-set-target=target={target}"]
    pipeline += [f"--{name}" for ours in PASSES for name in [*choose(), ours]]

    SOURCE.write_text(kernel)
    result = run("tile-opt", SOURCE, *pipeline)
    if result.returncode and "promise it" in result.stderr:
        # Only tile-run takes promises from the arguments.
        alone = run("tile-opt", SOURCE, pipeline[0], "--tile-lower-to-nvvm")
        return alone.returncode != 0
    if not result.returncode:
        options += ["--device", "sim", "--against", str(SOURCE)]
        result = run("tile-run", "-", *options, text=result.stdout)
    if result.returncode:
        print(f"FAILED: {name} with {' '.join(pipeline)}\n{result.stderr[-2000:]}")
    return not result.returncode


PASSES = get_passes()
results = [
    check(example.name, example.read_text(), lambda: UPSTREAM)
    for example in sorted(EXAMPLES.glob("*.mlir"))
    if (command := COMMAND.search(example.read_text())) and "--check" in command[1]
]
assert len(results) >= 10
generator = random.Random(0)
kernels = run("tile-fuzz", "--print", "--count", COUNT).stdout.split("// -----\n")
results += [
    check(
        f"seed {seed}",
        kernel,
        lambda: generator.sample(UPSTREAM, generator.randrange(3)),
    )
    for seed, kernel in enumerate(kernels)
]
assert all(results)
