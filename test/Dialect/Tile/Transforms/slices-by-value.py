# RUN: %python %s %t.mlir
"""Slices and concatenations on every route, against NumPy."""

import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from by_value import Array, assert_equal, get_devices, make_random

ROWS = (
    "#tile.blocked<{sizePerThread = [1, 4], threadsPerWarp = [2, 16], "
    "warpsPerCTA = [4, 1], order = [1, 0]}>"
)
MMA = (
    "#tile.nvidia_mma<{versionMajor = 2, versionMinor = 0, warpsPerCTA = [2, 2], "
    "instrShape = [16, 8]}>"
)
KERNEL = Path(sys.argv[1])
DEVICES = get_devices(["sm_86"])


def get_type(tile: Array, layout: str) -> str:
    encoding = f", {layout}" if layout else ""
    return f"tensor<{tile.shape[0]}x{tile.shape[1]}xi{8 * tile.itemsize}{encoding}>"


def check(source: Array, lines: Sequence[str], expected: Array, layout: str) -> None:
    """`lines` make %result from %source. Written layouts are kept as they are."""
    array = f"memref<?x?xi{8 * source.itemsize}>"
    keep = "{tile.keep}" if layout else ""
    source_type, result_type = get_type(source, layout), get_type(expected, layout)
    lines = [
        "gpu.module @kernels {",
        f"gpu.func @cut(%in: {array}, %out: {array}) kernel {{",
        "%c0 = arith.constant 0 : index",
        f"%source = tile.load %in[%c0, %c0] : {array} -> {source_type}",
        *(line.replace(" : ", f" {keep} : ") for line in lines),
        f"tile.store %result, %out[%c0, %c0] : {result_type} -> {array}",
        "gpu.return } }",
    ]
    KERNEL.write_text("\n".join(lines))
    for device in DEVICES:
        assert_equal(device.run(KERNEL, source, np.zeros_like(expected))[1], expected)


def cut(name: str, source: Array, window: Sequence[slice], layout: str) -> str:
    offsets = [part.start or 0 for part in window]
    steps = [part.step or 1 for part in window]
    return (
        f"%{name} = tile.extract_slice %source{offsets} step {steps} : "
        f"{get_type(source, layout)} -> {get_type(source[tuple(window)], layout)}"
    )


def check_slice(source: Array, window: Sequence[slice], layout: str) -> None:
    line = cut("result", source, window, layout)
    check(source, [line], source[tuple(window)].copy(), layout)


def check_concat(source: Array, heights: Sequence[int], layout: str) -> None:
    windows = [np.s_[:height, :] for height in heights]
    pieces = [source[window] for window in windows]
    expected = np.concatenate(pieces)
    lines = [cut(f"p{i}", source, window, layout) for i, window in enumerate(windows)]
    names = ", ".join(f"%p{i}" for i in range(len(pieces)))
    types = ", ".join(get_type(piece, layout) for piece in pieces)
    result_type = get_type(expected, layout)
    lines.append(f"%result = tile.concat {names} along 0 : {types} -> {result_type}")
    check(source, lines, expected, layout)


small = make_random((48, 64), np.int16)
for written in ["", ROWS, MMA]:
    check_slice(small, np.s_[16:32, 16:32], written)
    check_slice(small, np.s_[1::2, 3:60:3], written)
    check_concat(small, [32, 16], written)
    check_concat(small, [3, 1, 40], written)

# These exceed the scratch that one trip may take.
large = make_random((96, 96), np.int64)
check_slice(large, np.s_[1:90, 1:], "")
check_slice(large, np.s_[2::45, 5::30], MMA)
check_concat(large[:40], [33, 40], ROWS)
