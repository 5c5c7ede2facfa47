"""The text of layout attributes and of shaped types."""

import re
from collections.abc import Sequence

Dims = Sequence[int]


def blocked(size: Dims, lanes: Dims, warps: Dims, order: Dims) -> str:
    return (
        f"#tile.blocked<{{sizePerThread = {[*size]}, threadsPerWarp = {[*lanes]}, "
        f"warpsPerCTA = {[*warps]}, order = {[*order]}}}>"
    )


def mma(warps: Dims) -> str:
    """The accumulator of mma.sync."""
    return (
        "#tile.nvidia_mma<{versionMajor = 2, versionMinor = 0, "
        f"warpsPerCTA = {[*warps]}, instrShape = [16, 8]}}>"
    )


def operand(index: int, parent: str, width: int) -> str:
    return f"#tile.dot_op<{{opIdx = {index}, parent = {parent}, kWidth = {width}}}>"


def sliced(dim: int, parent: str) -> str:
    return f"#tile.slice<{{dim = {dim}, parent = {parent}}}>"


def swizzled(vector: int, per_phase: int, max_phase: int, order: Dims) -> str:
    return (
        f"#tile.swizzled_shared<{{vec = {vector}, perPhase = {per_phase}, "
        f"maxPhase = {max_phase}, order = {[*order]}}}>"
    )


def nvmma(swizzle_bytes: int, element_bits: int, transposed: bool = False) -> str:
    return (
        f"#tile.nvmma_shared<{{swizzlingByteWidth = {swizzle_bytes}, "
        f"transposed = {str(transposed).lower()}, elementBitWidth = {element_bits}}}>"
    )


def padded(interval: int, amount: int, order: Dims, shape: Dims) -> str:
    fields = f"order = {[*order]}, shape = {[*shape]}"
    return f"#tile.padded_shared<[{interval}:+{amount}] {{{fields}}}>"


def shaped(kind: str, shape: Sequence[int | str], element: str, more: str = "") -> str:
    """An unsigned element such as "u4" is written as MLIR does, without its sign."""
    contents = "x".join([*map(str, shape), re.sub(r"^u(?=\d)", "i", element)])
    return f"{kind}<{contents}{more and ', '}{more}>"


def tensor(shape: Dims, element: str, layout: str = "") -> str:
    return shaped("tensor", shape, element, layout)


def shared(shape: Dims, element: str, layout: str = "") -> str:
    return shaped("!tile.shared", shape, element, layout)


def memref(
    shape: Sequence[int | str], element: str, strides: Sequence[int | str] = ()
) -> str:
    """An extent or a stride may be "?"."""
    layout = f"strided<[{', '.join(map(str, strides))}]>" if strides else ""
    return shaped("memref", shape, element, layout)
