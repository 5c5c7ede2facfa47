"""Runs straight-line kernels on tiles of any element type, against tables."""

from collections.abc import Sequence

import numpy as np
from by_value import Array, get_devices
from inline_kernel import get_indices, write_kernel
from layout_text import memref, shared, tensor
from number_tables import assert_same_numbers, decode, encode, pack, unpack


class Kernel:
    """Each input and each checked result is an argument of its own."""

    def __init__(self, num_warps: int = 4) -> None:
        self._num_warps = num_warps
        self._lines: list[str] = []
        self._memrefs: list[str] = []
        self._arrays: list[Array] = []
        self._checks: list[tuple[int, str, Array, str]] = []
        self.types: dict[str, str] = {}

    def _add_argument(self, codes: Array, name: str) -> tuple[str, str]:
        """Returns its first element as an access names it, and its type."""
        self._arrays.append(pack(codes, name))
        self._memrefs.append(memref(codes.shape, name))
        indices = get_indices([0] * codes.ndim)
        return f"%m{len(self._arrays) - 1}[{indices}]", self._memrefs[-1]

    def add(self, text: str, result: str) -> str:
        """Appends an op that gives the type `result`, and returns its name."""
        value = f"%v{len(self.types)}"
        self.types[value] = result
        self._lines.append(f"{value} = {text}")
        return value

    def load(self, codes: Array, name: str, layout: str = "") -> str:
        start, array = self._add_argument(codes, name)
        tile = tensor(codes.shape, name, layout)
        return self.add(f"tile.load {start} : {array} -> {tile}", tile)

    def copy(self, codes: Array, name: str) -> str:
        """A buffer that holds `codes`."""
        start, array = self._add_argument(codes, name)
        local = shared(codes.shape, name)
        buffer = self.add(f"tile.alloc : {local}", local)
        text = f"tile.async_copy {start}, {buffer} : {array} -> {local}"
        self._lines.append(f"tile.async_wait {self.add(text, '!tile.token')}")
        return buffer

    def cast(self, op: str, value: str, result: str, options: str = "") -> str:
        text = f"arith.{op} {value} {options} : {self.types[value]} to {result}"
        return self.add(text, result)

    def apply(self, op: str, values: Sequence[str], result: str, more: str = "") -> str:
        """Appends a tile op that lists the types of all its operands."""
        types = ", ".join(self.types[value] for value in values)
        text = f"tile.{op} {', '.join(values)} {more} : {types} -> {result}"
        return self.add(text, result)

    def expect(self, value: str, codes: Array, name: str) -> None:
        start, array = self._add_argument(encode(codes * 0 + 1, name), name)
        what = next(line for line in self._lines if line.startswith(f"{value} ="))
        self._checks.append((len(self._arrays) - 1, name, decode(codes, name), what))
        types = f"{self.types[value]} -> {array}"
        self._lines.append(f"tile.store {value}, {start} : {types}")

    def run(self, targets: Sequence[str] = ("sm_80", "sm_90a")) -> None:
        path = write_kernel(
            ", ".join(f"%m{i}: {t}" for i, t in enumerate(self._memrefs)),
            "\n".join(self._lines),
            f"tile.num_warps = {self._num_warps}",
        )
        for device in get_devices(targets):
            try:
                arrays = device.run(path, *self._arrays)
                for index, name, expected, what in self._checks:
                    actual = decode(unpack(arrays[index], name), name)
                    assert_same_numbers(actual, expected, what)
            except AssertionError:
                print(path.read_text())
                raise


generator = np.random.default_rng(0)
