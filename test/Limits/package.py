# RUN: %python %s
# REQUIRES: python-package
"""The Python package keeps the limits, whatever else its process does."""

import concurrent.futures
import signal
import threading

import numpy as np
from refusals import to_bytecode, write_kernel

import tilelayout as tl


def get_error(source: str | bytes) -> str:
    try:
        tl.compile(source)
    except tl.CompileError as error:
        return str(error)
    return "no error"


assert "nested more than 256 deep" in get_error("#a = " + "[" * 100_000)
assert "at most 64 MiB" in get_error(write_kernel("").ljust((64 << 20) + 1))
LARGE = write_kernel("%t = tile.iota along 0 : tensor<4x65536xi32>")
assert "at most 1024 registers" in get_error(LARGE)

# Bytecode is read in a child process, while other threads compile and multiply,
# and although the host leaves its children to the system.
SOUND, DEEP = to_bytecode("module {}"), to_bytecode("module {" * 300 + "}" * 300)
ANSWERS = {SOUND: "expected a kernel", SOUND[:-1]: "damaged", DEEP: "256 deep"}
signal.signal(signal.SIGCHLD, signal.SIG_IGN)
is_done = threading.Event()


def multiply() -> None:
    matrix = np.ones((256, 256))
    while not is_done.wait(0.001):
        matrix @ matrix


threading.Thread(target=multiply, daemon=True).start()
with concurrent.futures.ThreadPoolExecutor(4) as pool:
    sources = [*ANSWERS] * 4
    for source, error in zip(sources, pool.map(get_error, sources), strict=True):
        assert ANSWERS[source] in error, error
is_done.set()
