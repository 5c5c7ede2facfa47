"""Runs a tool on a text, to test what it accepts and how it refuses the rest."""

import subprocess
from collections.abc import Sequence

from by_value import find_tool
from inline_kernel import format_kernel


def _run(command: Sequence[str], source: str | bytes) -> tuple[int, str]:
    done = subprocess.run(
        [find_tool(command[0]), *command[1:]],
        input=source.encode() if isinstance(source, str) else source,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
    )
    return done.returncode, done.stderr.decode(errors="replace")


def assert_accepted(command: Sequence[str], source: str | bytes) -> None:
    status, printed = _run(command, source)
    assert status == 0, f"{command} exits {status}: {printed[:500]}"


def assert_refused(command: Sequence[str], source: str | bytes, *parts: str) -> None:
    """The tool exits 1, and prints an error that has each of `parts`."""
    status, printed = _run(command, source)
    assert status == 1, f"{command} exits {status}: {printed[:500]}"
    for part in ("error:", *parts):
        assert part in printed, f"{command} does not say '{part}': {printed[:500]}"


def to_bytecode(text: str) -> bytes:
    """By upstream's tool, which has no limits."""
    command = [find_tool("mlir-opt"), "--emit-bytecode", "--allow-unregistered-dialect"]
    return subprocess.check_output(command, input=text.encode())


def write_kernel(
    body: str, array: str = "memref<?x?xf32>", attributes: str = ""
) -> str:
    """The text of a kernel of one array, %a."""
    return format_kernel(f"%a: {array}", body, attributes)
