"""Random copies by TMA, with what NumPy says that they do.

A view loads a window of a strided array into a buffer, shows the buffer with a
plain store, and stores it into a window of another array. Both arrays have a
margin of random elements around what the kernel sees of them.
"""

import math
import random
from dataclasses import dataclass, field

import numpy as np
from by_value import Array, get_window, make_random, pack_bits, round_up
from layout_text import memref, nvmma, padded, shaped, shared, swizzled, tensor

BITS = {"i4": 4, "i8": 8, "i16": 16, "f16": 16, "i32": 32, "f32": 32, "i64": 64}
FLOAT_REDUCTIONS = {"add": np.add, "min": np.minimum, "max": np.maximum}
REDUCTIONS = {
    **FLOAT_REDUCTIONS,
    "umin": np.minimum,
    "umax": np.maximum,
    "and": np.bitwise_and,
    "or": np.bitwise_or,
    "xor": np.bitwise_xor,
}
MAX_TILE_BYTES = 12288


def _make_array(shape: list[int], element: str) -> Array:
    if element == "i4":
        return make_random(shape, np.uint8) & 15
    if element[0] == "f":
        return make_random(shape, np.int8).astype(f"float{BITS[element]}")
    return make_random(shape, f"int{BITS[element]}")


def _pack(array: Array, element: str) -> Array:
    return pack_bits(array, 4) if element == "i4" else array


def _reduce(name: str, old: Array, new: Array) -> Array:
    kind = f"uint{8 * old.itemsize}" if name in ("umin", "umax") else old.dtype
    result: Array = REDUCTIONS[name](old.view(kind), new.view(kind))
    return result.view(old.dtype)


@dataclass
class Side:
    """An array, a subview of it, and a window of that."""

    array: Array
    array_type: str
    subview: str
    view_type: str
    slices: tuple[slice | int, ...]
    start: list[int]


@dataclass
class Kernel:
    parameters: list[str] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    arguments: list[Array] = field(default_factory=list)
    expected: list[Array] = field(default_factory=list)
    # For each view, the line numbers of its two copies.
    copies: list[tuple[int, int]] = field(default_factory=list)
    text: str = ""


class View:
    def __init__(self, choices: random.Random) -> None:
        self.random = choices
        self.element = choices.choice(list(BITS))
        self.bits = BITS[self.element]
        self.chunk = 128 // self.bits
        rank = choices.choice([1, 2, 2, 2, 3, 3, 4, 5])
        is_transposed = self.bits >= 8 and choices.random() < 0.25
        self.inner = choices.randrange(rank) if is_transposed else rank - 1
        self.shape = self._pick_shape(rank)
        self.buffer_shape, self.origin, self.layout = self._pick_buffer()
        self.reduction = self._pick_reduction()

    def _pick_shape(self, rank: int) -> list[int]:
        """The inner extent is whole chunks, and any extent may exceed a box."""
        while True:
            outer = [1, 2, 3, 4, 5, 8, 8, 12, 16, 24, 64, 257, 300, 520]
            shape = [self.random.choice(outer) for _ in range(rank)]
            chunks = [1, 2, 2, 3, 4, 4, 5, 8, 8, 16, 24, 33, 65, 75, 136]
            shape[self.inner] = self.chunk * self.random.choice(chunks)
            rounded = math.prod(1 << (extent - 1).bit_length() for extent in shape)
            if max(rounded // 2, math.prod(shape)) * self.bits <= 8 * MAX_TILE_BYTES:
                return shape

    def _pick_buffer(self) -> tuple[list[int], list[int], str]:
        shape, origin = list(self.shape), [0] * len(self.shape)
        if len(shape) != 2 or self.bits < 8:
            return shape, origin, ""
        rows, row_bytes = 1 - self.inner, shape[self.inner] * self.bits // 8
        if shape[rows] <= 24 and self.random.random() < 0.4:
            origin[rows] = self.random.choice([1, 3, 8])
            shape[rows] = round_up(shape[rows] + origin[rows], 8)
        order = [self.inner, rows]
        layouts = ["", swizzled(1, 1, 1, order)]
        if row_bytes.bit_count() == 1 and shape[rows] <= 64:
            for gap in 16, 128:
                amount = gap * 8 // self.bits
                layouts.append(padded(shape[self.inner], amount, order, shape))
        for span in 32, 64, 128:
            is_aligned = origin[rows] * span % 128 == 0
            if row_bytes % span == 0 and shape[rows] % 8 == 0 and is_aligned:
                layouts += 2 * [nvmma(span, self.bits, transposed=self.inner == 0)]
        return shape, origin, self.random.choice(layouts)

    def _pick_reduction(self) -> str | None:
        # Rows that only bulk copies reach cannot be reduced.
        is_free = self.shape == self.buffer_shape and not self.layout
        if not is_free or len(self.shape) > 2 or self.random.random() < 0.5:
            return None
        integer = [*REDUCTIONS]
        names = {
            "f16": [*FLOAT_REDUCTIONS],
            "f32": ["add"],
            "i32": integer,
            "i64": integer,
        }
        return (
            self.random.choice(names[self.element]) if self.element in names else None
        )

    def _pick_dimension(
        self, extent: int, is_inner: bool, is_store: bool
    ) -> tuple[int, int, int, int]:
        """The window's start, and the offset, size and step of the subview."""
        pick, unit = self.random, self.chunk if is_inner else 1
        start = unit * pick.choice([0, 0, 1, 2] if is_store else [-1, 0, 0, 1, 2])
        size = max(start, 0) + extent + unit * pick.choice([0, 0, 1])
        if pick.random() < (0.3 if len(self.shape) < 4 else 0.15):
            size = max(1, size - unit * pick.choice([1, 2]))
        if is_inner and pick.random() < 0.12:
            size = max(1, size - pick.randrange(unit))
        step = 1 if is_inner else pick.choice([1, 1, 2, 3])
        return start, unit * pick.choice([0, 1]), size, step

    def pick_side(self, is_store: bool) -> Side:
        pick = self.random
        is_folded = self.reduction and is_store
        leading = min(
            pick.choice([0, 0, 1, 2]), (4 if is_folded else 5) - len(self.shape)
        )
        is_dropping = pick.random() < 0.2
        inner = is_dropping + leading + self.inner
        extents = [1] * (is_dropping + leading) + self.shape
        dimensions = [
            self._pick_dimension(extent, dim == inner, is_store)
            for dim, extent in enumerate(extents)
        ]
        start, offsets, sizes, steps = map(list, zip(*dimensions, strict=True))
        if is_dropping:
            sizes[0] = 1
        whole = [
            offset + (size - 1) * step + 1 + pick.choice([0, 1])
            for offset, size, step in zip(offsets, sizes, steps, strict=True)
        ]
        whole[inner] = round_up(whole[inner], self.chunk)

        strides, volume = [0] * len(whole), 1
        for dim in sorted(range(len(whole)), key=lambda d: (d != inner, -d)):
            strides[dim], volume = volume, volume * whole[dim]
        first = sum(o * s for o, s in zip(offsets, strides, strict=True))
        array_type = memref(whole, self.element, strides)
        stepped = [str(s * step) for s, step in zip(strides, steps, strict=True)]
        offset = str(first)
        if inner == len(whole) - 1 and pick.random() < 0.5:
            array_type = memref("?" * len(whole), self.element)
            stepped = ["?"] * inner + ["1"]
            offset = "?" if any(offsets[:inner]) else offset

        kept = slice(int(is_dropping), None)
        slices: list[slice | int] = [
            slice(o, o + (size - 1) * step + 1, step)
            for o, size, step in zip(offsets, sizes, steps, strict=True)
        ]
        if is_dropping:
            slices[0] = offsets[0]
        layout = f"strided<[{', '.join(stepped[kept])}], offset: {offset}>"
        return Side(
            _make_array(whole, self.element),
            array_type,
            f"{offsets} {sizes} {steps}",
            shaped("memref", sizes[kept], self.element, layout),
            tuple(slices),
            start[kept],
        )

    def predict(self, source: Side, target: Side) -> tuple[Array, Array]:
        """The tile, and what becomes of the target's array."""

        def get_extents(side: Side) -> list[int]:
            return [1] * (len(side.start) - len(self.shape)) + self.shape

        tile = get_window(
            source.array[source.slices], source.start, get_extents(source)
        )
        result = target.array.copy()
        window = result[target.slices][
            tuple(map(slice, target.start, np.add(target.start, get_extents(target))))
        ]
        part = tile.reshape(get_extents(target))[tuple(map(slice, window.shape))]
        window[...] = (
            _reduce(self.reduction, window.copy(), part.copy())
            if self.reduction
            else part
        )
        return tile.reshape(self.shape), result

    def add_to(self, kernel: Kernel) -> None:
        source, target = self.pick_side(False), self.pick_side(True)
        tile, result = self.predict(source, target)
        for before, after in [
            (source.array, source.array),
            (np.zeros_like(tile), tile),
            (target.array, result),
        ]:
            kernel.arguments.append(_pack(before, self.element))
            kernel.expected.append(_pack(after, self.element))

        n, lines = len(kernel.copies), kernel.lines
        seen, held = memref(self.shape, self.element), tensor(self.shape, self.element)
        kernel.parameters += [
            f"%from{n}: {source.array_type}",
            f"%seen{n}: {seen}",
            f"%to{n}: {target.array_type}",
        ]

        def get_window_text(name: str, side: Side) -> str:
            lines.append(
                f"%{name}_view = memref.subview %{name}{side.subview} "
                f": {side.array_type} to {side.view_type}"
            )
            for dim, index in enumerate(side.start):
                lines.append(f"%{name}_{dim} = arith.constant {index} : index")
            indices = [f"%{name}_{dim}" for dim in range(len(side.start))]
            return f"%{name}_view[{', '.join(indices)}]"

        read = get_window_text(f"from{n}", source)
        written = get_window_text(f"to{n}", target)
        whole = shared(self.buffer_shape, self.element, self.layout)
        buffer = shared(self.shape, self.element)
        reduce = f', reduce = "{self.reduction}"' if self.reduction else ""
        zeros = ", ".join(["%c0"] * len(self.shape))
        lines += [
            f"%whole{n} = tile.alloc : {whole}",
            f"%buffer{n} = tile.subview %whole{n}{self.origin} : {whole} -> {buffer}",
            f'%in{n} = tile.async_copy {read}, %buffer{n} {{via = "tma"}} '
            f": {source.view_type} -> {buffer}",
            f"tile.async_wait %in{n}",
            f"%tile{n} = tile.local_load %buffer{n} : {buffer} -> {held}",
            f"tile.store %tile{n}, %seen{n}[{zeros}] : {held} -> {seen}",
            f'%out{n} = tile.async_store %buffer{n}, {written} {{via = "tma"{reduce}}} '
            f": {buffer} -> {target.view_type}",
            f"tile.async_wait %out{n}",
        ]
        # Two lines come before the body.
        kernel.copies.append((len(lines) - 3, len(lines) + 1))


def make_kernel(seed: int, views: int) -> Kernel:
    choices = random.Random(seed)
    kernel = Kernel(lines=["%c0 = arith.constant 0 : index"])
    for _ in range(views):
        View(choices).add_to(kernel)
    kernel.text = "\n".join(
        [
            "gpu.module @kernels {",
            f"gpu.func @views({', '.join(kernel.parameters)}) kernel {{",
            *kernel.lines,
            "gpu.return } }\n",
        ]
    )
    return kernel
