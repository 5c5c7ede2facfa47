"""Writes kernels in upstream's dialects, converts them to tile ops and runs them."""

import re
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from by_value import Array, assert_equal, find_tool, get_devices
from inline_kernel import format_kernel, get_indices
from layout_text import shaped
from numpy.typing import DTypeLike

# The extent of each loop.
LOOPS = {"b": 2, "m": 24, "n": 16, "k": 32, "p": 2, "q": 3}


def format_element(dtype: DTypeLike) -> str:
    kind = np.dtype(dtype)
    return f"{'f' if kind.kind == 'f' else 'i'}{8 * kind.itemsize}"


def format_map(loops: Sequence[str], results: Sequence[str]) -> str:
    return f"affine_map<({', '.join(loops)}) -> ({', '.join(results)})>"


def read(name: str, index: int, shape: Sequence[int], dtype: DTypeLike = "f4") -> str:
    """Reads a whole argument as the vector %name, whose type is then !name."""
    element = format_element(dtype)
    vector = shaped("vector", shape, element)
    return f"""
      !{name[1:]} = {vector}
      {name}_pad = ub.poison : {element}
      {name} = vector.transfer_read %arg{index}[{get_indices([0] * len(shape))}],
        {name}_pad : !arg{index}, {vector}"""


def write(name: str, index: int, shape: Sequence[int], dtype: DTypeLike = "f4") -> str:
    origin = get_indices([0] * len(shape))
    vector = shaped("vector", shape, format_element(dtype))
    return (
        f"vector.transfer_write {name}, %arg{index}[{origin}] : {vector}, !arg{index}"
    )


def convert_and_run(
    source: str, arrays: Sequence[Array], passes: Sequence[str]
) -> list[Array]:
    """What becomes of the arrays, which must be the same on every device."""
    with tempfile.TemporaryDirectory() as folder:
        kernel = Path(folder) / "converted.mlir"
        command = [find_tool("tile-opt"), *passes, "--convert-to-tile"]
        subprocess.run([*command, "-o", kernel], input=source, text=True, check=True)
        first, *others = (
            device.run(kernel, *arrays) for device in get_devices(["sm_90a"])
        )
    for other in others:
        for actual, expected in zip(other, first, strict=True):
            assert_equal(actual, expected)
    return first


def run(body: str, *arrays: Array, passes: Sequence[str] = ()) -> list[Array]:
    """The kernel's arguments are %argN, of type !argN. Type aliases may stand
    anywhere in `body`."""
    alias = re.compile(r"^ *!(\w+) = (.*)\n", re.MULTILINE)
    types = dict(alias.findall(body)) | {
        f"arg{i}": shaped("memref", array.shape, format_element(array.dtype))
        for i, array in enumerate(arrays)
    }
    parameters = ", ".join(f"%arg{i}: !arg{i}" for i in range(len(arrays)))
    source = format_kernel(parameters, alias.sub("", body), **types)
    return convert_and_run(source, arrays, passes)
