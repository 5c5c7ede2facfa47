# RUN: %python %s %S/Inputs %t %plugin
"""Each reader refuses a newer version by name, and a damaged file with an error."""

import ctypes
import importlib.util
import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

frozen, scratch, plugin = map(Path, sys.argv[1:])

# Gives the error for some bytes.
Reader = Callable[[bytes], str]


def by_tool(*command: str) -> Reader:
    def read(data: bytes) -> str:
        scratch.write_bytes(data)
        result = subprocess.run([*command, scratch], capture_output=True, timeout=120)
        message = result.stderr.decode(errors="replace")
        assert result.returncode == 1 and "error: " in message, result
        return message

    return read


def by_python(data: bytes) -> str:
    import tilelayout

    try:
        tilelayout.compile(data)
    except tilelayout.CompileError as error:
        return str(error)
    return "no error"


def by_runtime(data: bytes) -> str:
    runtime = ctypes.CDLL(os.fspath(next(plugin.parent.rglob("libTileRuntime.so"))))
    runtime.tileKernelLoad.restype = ctypes.c_void_p
    runtime.tileGetLastError.restype = ctypes.c_char_p
    assert not runtime.tileKernelLoad(data, ctypes.c_size_t(len(data)))
    return str(runtime.tileGetLastError().decode())


def expect(readers: list[Reader], data: bytes, message: str) -> None:
    for read in readers:
        assert message in (error := read(data)), (message, error)


def change(data: bytes, old: bytes, new: bytes) -> bytes:
    assert old in data
    return data.replace(old, new, 1)


def set_byte(data: bytes, position: int, byte: int) -> bytes:
    return data[:position] + bytes([byte]) + data[position + 1 :]


opt, run = by_tool("tile-opt"), by_tool("tile-run")
compilers = [by_tool("tile-compile"), run]
if importlib.util.find_spec("tilelayout"):
    compilers.append(by_python)
readers = [opt, *compilers]

# A section of kind 7 and length 1 holds the version; n is written as 2n + 1.
bytecode = (frozen / "gemm.mlirbc").read_bytes()
expect(
    [*readers, by_tool("mlir-opt", f"--load-dialect-plugin={plugin}")],
    change(bytecode, b"\7\3\3", b"\7\3\xc7"),
    "version 99 of the tile dialect",
)
expect(readers, set_byte(bytecode, 4, 0xC7), "version 99 is newer")
for size in (4, len(bytecode) // 2, len(bytecode) - 1):
    expect(readers, bytecode[:size], "truncated or damaged")
# Left to itself, MLIR's reader corrupts the heap, crashes, or says nothing.
for position, byte in [(67, 0), (101, 7), (142, 0), (448, 0), (133, 19)]:
    expect([opt, readers[-1]], set_byte(bytecode, position, byte), "or damaged")
# An attribute that holds itself makes it loop for ever.
expect([opt], set_byte(bytecode, 128, 29), "or damaged")

lowered = (frozen / "lowered.mlir").read_bytes()
newer = change(lowered, b"version = 1 ", b"version = 99 ")
expect(compilers, newer, "manifest has version 99")

bundle = (frozen / "tma_copy.tile").read_bytes()
expect([run, by_runtime], set_byte(bundle, 8, 99), "the bundle has version 99")
expect([run, by_runtime], bundle + b"\n", "damaged")
expect([run], bundle[:-1], "truncated")
expect([run], bundle.replace(b"\r\n", b"\n"), "line ends were converted")
expect([compilers[0]], bundle, "got a bundle")
for position in [*range(8, 64), *range(64, len(bundle), 97)]:
    expect([by_runtime], bundle[:position], "truncated")
    expect([by_runtime], set_byte(bundle, position, bundle[position] ^ 1), "the bundle")
