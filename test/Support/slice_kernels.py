"""Seeded random kernels that slice tiles and split dots."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass, field

from layout_text import blocked, memref, mma, shared, tensor

BYTES = {"i8": 1, "i16": 2, "f16": 2, "bf16": 2, "i32": 4, "f32": 4, "f64": 8}


@dataclass
class Kernel:
    """The text of a kernel under construction, and its arguments for tile-run."""

    rng: random.Random
    warps: int
    lanes: int
    parameters: list[str] = field(default_factory=list)
    arguments: list[str] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    count: int = 0

    def name(self) -> str:
        self.count += 1
        return f"%v{self.count}"

    def add(self, op: str) -> str:
        result = self.name()
        self.lines.append(f"{result} = {op}")
        return result

    def index(self, value: int) -> str:
        return self.add(f"arith.constant {value} : index")

    def array(
        self, shape: Sequence[int], element: str, order: Sequence[int] = ()
    ) -> tuple[str, str]:
        """A new argument, as the window at its origin and its type."""
        order = order or range(len(shape))[::-1]
        strides = [
            math.prod(shape[faster] for faster in order[: order.index(dim)])
            for dim in range(len(shape))
        ]
        name, array = self.name(), memref(shape, element, strides)
        self.parameters.append(f"{name}: {array}")
        self.arguments += ["--arg", "random"]
        return f"{name}[{', '.join([self.index(0)] * len(shape))}]", array

    def spread(self, count: int, rank: int) -> list[int]:
        dims = [1] * rank
        while math.prod(dims) < count:
            dims[self.rng.randrange(rank)] *= 2
        return dims

    def pick_layout(self, rank: int) -> str:
        counts = (self.rng.choice([1, 2, 4, 8]), self.lanes, self.warps)
        order = self.rng.sample(range(rank), rank)
        size, lanes, warps = (self.spread(count, rank) for count in counts)
        return blocked(size, lanes, warps, order)

    def double(self, tile: str, element: str, of: str) -> str:
        return self.add(
            f"arith.add{'i' if element[0] == 'i' else 'f'} {tile}, {tile} : {of}"
        )

    def read(
        self,
        shape: Sequence[int],
        element: str,
        layout: str,
        order: Sequence[int] = (),
    ) -> str:
        """A tile from a new argument, by way of some of the ops that carry a layout."""
        window, array = self.array(shape, element, order)
        of, buffer_type = tensor(shape, element, layout), shared(shape, element)
        if self.rng.randrange(2):
            tile = self.add(f"tile.load {window} : {array} -> {of}")
        else:
            buffer = self.add(f"tile.alloc : {buffer_type}")
            token = self.add(
                f"tile.async_copy {window}, {buffer} : {array} -> {buffer_type}"
            )
            self.lines.append(f"tile.async_wait {token}")
            tile = self.add(f"tile.local_load {buffer} : {buffer_type} -> {of}")
        if self.rng.randrange(2):
            tile = self.double(tile, element, of)
        if not self.rng.randrange(3):
            bounds = f"{self.index(0)} to {self.index(2)} step {self.index(1)}"
            carried = self.name()
            tile = self.add(
                f"scf.for {self.name()} = {bounds} iter_args({carried} = {tile}) -> {of} {{"
            )
            self.lines.append(
                f"scf.yield {self.double(carried, element, of)} : {of} }}"
            )
        return tile

    def write(
        self,
        tile: str,
        shape: Sequence[int],
        element: str,
        layout: str,
        order: Sequence[int] = (),
    ) -> None:
        window, array = self.array(shape, element, order)
        of = tensor(shape, element, layout)
        self.lines.append(f"tile.store {tile}, {window} : {of} -> {array}")

    def __str__(self) -> str:
        attributes = f"tile.num_warps = {self.warps}, tile.warp_size = {self.lanes}"
        head = f"gpu.func @kernel({', '.join(self.parameters)}) kernel attributes {{{attributes}}} {{"
        return "\n".join(
            ["gpu.module @kernels {", head, *self.lines, "gpu.return }}\n"]
        )


def start(seed: int) -> Kernel:
    rng = random.Random(seed)
    return Kernel(rng, rng.choice([1, 2, 4, 8]), rng.choice([32, 64]))


def make_equal_slices(seed: int) -> tuple[Kernel, list[int], int]:
    """A tile in 16-byte vectors, cut so that each thread can have one in each slice.

    Also gives its sizePerThread and its bytes.
    """
    kernel = start(seed)
    rng = kernel.rng
    rank, element = rng.choice([1, 2, 2, 2, 3]), rng.choice(list(BYTES))
    order = rng.sample(range(rank), rank)
    size = [16 // BYTES[element] if dim == order[0] else 1 for dim in range(rank)]
    vectors = kernel.spread(kernel.lanes * kernel.warps, rank)
    piece = [a * b for a, b in zip(size, vectors, strict=True)]
    dim, count = rng.randrange(rank), rng.choice([2, 3, 4, 4])
    shape = [extent * count if d == dim else extent for d, extent in enumerate(piece)]
    # The threads take any bits of the tile, so that none holds a replica.
    room = [extent // step for extent, step in zip(shape, size, strict=True)]
    bits = [d for d in range(rank) for _ in range(room[d].bit_length() - 1)]
    rng.shuffle(bits)
    lanes, warps = [1] * rank, [1] * rank
    for counts, total in ((lanes, kernel.lanes), (warps, kernel.warps)):
        while math.prod(counts) < total:
            counts[bits.pop()] *= 2
    layout = blocked(size, lanes, warps, order)

    tile = kernel.read(shape, element, layout, order)
    types = f"{tensor(shape, element, layout)} -> {tensor(piece, element, layout)}"
    for number in range(count):
        offsets = [number * piece[d] if d == dim else 0 for d in range(rank)]
        part = kernel.add(f"tile.extract_slice {tile}{offsets} : {types}")
        kernel.write(part, piece, element, layout, order)
    return kernel, size, math.prod(shape) * BYTES[element]


def make_any_slices(seed: int) -> Kernel:
    """Windows of any offset and step, in any layouts, sliced again or joined."""
    kernel = start(seed)
    rng = kernel.rng
    rank, element = rng.choice([1, 2, 2, 3]), rng.choice(list(BYTES))
    extents = ([96, 256, 1000], [5, 16, 24, 32, 64], [2, 3, 8, 16])[rank - 1]
    shape = [rng.choice(extents) for _ in range(rank)]
    layout = kernel.pick_layout(rank)
    tiles = [(kernel.read(shape, element, layout), shape, layout)]
    for _ in range(rng.randint(1, 4)):
        source, shape, layout = rng.choice(tiles)
        of = tensor(shape, element, layout)
        layout = rng.choice([layout, layout, layout, kernel.pick_layout(rank), ""])
        kind = rng.randrange(8)
        if kind == 0:
            dim = rng.randrange(rank)
            shape = [
                2 * extent if d == dim else extent for d, extent in enumerate(shape)
            ]
            other = kernel.double(source, element, of)
            op = f"tile.concat {source}, {other} along {dim} : {of}, {of}"
        elif kind == 1:
            shape, op = shape[::-1], f"tile.transpose {source} : {of}"
        elif kind == 2:
            op = f"tile.convert_layout {source} : {of}"
        else:
            windows = [pick_window(rng, extent) for extent in shape]
            offsets, shape, steps = map(list, zip(*windows, strict=True))
            op = f"tile.extract_slice {source}{offsets} step {steps} : {of}"
        result = kernel.add(f"{op} -> {tensor(shape, element, layout)}")
        kernel.write(result, shape, element, layout)
        tiles.append((result, shape, layout))
    return kernel


def pick_window(rng: random.Random, extent: int) -> tuple[int, int, int]:
    step = rng.choice([1, 1, 1, 1, 2, 3])
    most = -(-extent // step)
    size = rng.choice([most, most, -(-most // 2), -(-most // 4), rng.randint(1, most)])
    offset = rng.randrange(extent - (size - 1) * step)
    return offset // size * size if rng.randrange(3) else offset, size, step


class Operand:
    """An operand of a dot, copied into a buffer or the stages of a ring."""

    def __init__(self, kernel: Kernel, shape: list[int], element: str) -> None:
        rng = kernel.rng
        self.kernel, self.shape, self.element = kernel, shape, element
        self.order = list(range(len(shape)))
        if rng.randrange(2):
            self.order[-2:] = self.order[:-3:-1]
        self.stored = [shape[dim] for dim in self.order]
        self.stage = shared(self.stored, element)
        self.is_ring = bool(rng.randrange(2))
        self.whole = shared([2, *self.stored], element) if self.is_ring else self.stage
        self.allocation = kernel.add(f"tile.alloc : {self.whole}")
        ragged = [
            rng.choice([extent, extent, max(1, extent - 3)]) for extent in self.stored
        ]
        self.window, self.memref = kernel.array(ragged, element)
        one = kernel.add(
            f"arith.constant {1 if element[0] == 'i' else 1.0} : {element}"
        )
        self.options = rng.choice(["", "", f"fill {one}"])
        if rng.randrange(2):
            self.options += f" {{layout = {kernel.pick_layout(len(shape))}}}"

    def get_buffer(self, stage: str) -> str:
        if not self.is_ring:
            return self.allocation
        return self.kernel.add(
            f"tile.stage {self.allocation}[{stage}] : {self.whole} -> {self.stage}"
        )

    def copy(self, stage: str, condition: str) -> str:
        return self.kernel.add(
            f"tile.async_copy {self.window}, {self.get_buffer(stage)} if {condition} "
            f"{self.options} : {self.memref} -> {self.stage}"
        )

    def read(self, stage: str, wide: str) -> tuple[str, str]:
        """The operand with elements of the type `wide`, and its type."""
        kernel, rng, rank = self.kernel, self.kernel.rng, len(self.shape)
        value, of = self.get_buffer(stage), self.stage
        layout = rng.choice(["", kernel.pick_layout(rank)])
        is_loaded = wide != self.element or bool(rng.randrange(2))

        def apply(op: str, to: str, arrow: str = "->") -> None:
            nonlocal value, of
            value, of = kernel.add(f"{op.replace('$', value)} : {of} {arrow} {to}"), to

        transpose = f"tile.transpose $ {{order = {self.order}}}"
        if not is_loaded or rng.randrange(2):
            apply(transpose, shared(self.shape, self.element))
            if is_loaded:
                apply("tile.local_load $", tensor(self.shape, self.element, layout))
        else:
            if rng.randrange(2):
                apply("tile.local_load $", tensor(self.stored, self.element, layout))
            else:
                of = tensor(self.stored, self.element, layout)
                value = kernel.add(f"tile.load {self.window} : {self.memref} -> {of}")
            apply(transpose, tensor(self.shape, self.element, layout))
        if wide != self.element:
            apply("arith.sitofp $", tensor(self.shape, wide, layout), "to")
        if is_loaded and not rng.randrange(4):
            kernel.write(value, self.shape, wide, layout)
        return value, of


def make_split_dot(seed: int) -> Kernel:
    """A dot in a loop that carries its copies' tokens."""
    kernel = start(seed)
    rng = kernel.rng
    element, wide, total = rng.choice(
        [("i8", "i8", "i32"), ("f16", "f16", "f32"), ("i8", "f16", "f32")]
    )
    split = [rng.choice([1, 1, 2]), rng.choice([1, 1, 2, 3]), rng.choice([1, 2, 3, 4])]
    m, n, k = (count * rng.choice([8, 16, 16, 32]) for count in split)
    batch = rng.choice([[], [], [], [2]])
    a, b = (
        Operand(kernel, [*batch, m, k], element),
        Operand(kernel, [*batch, k, n], element),
    )
    shape = [*batch, m, n]
    fragments = mma(kernel.spread(kernel.warps, 2))
    layout = rng.choice(["", fragments]) if kernel.lanes == 32 and not batch else ""
    of = tensor(shape, total, layout)

    zero, one, two = kernel.index(0), kernel.index(1), kernel.index(2)
    always = kernel.add("arith.constant true")
    window, array = kernel.array(shape, total)
    first = [kernel.add(f"tile.load {window} : {array} -> {of}")]
    first += [a.copy(zero, always), b.copy(zero, always)]
    types = f"{of}, !tile.token, !tile.token"
    kernel.lines.append(
        f"%r:3 = scf.for %i = {zero} to {two} step {one} iter_args(%sum = {first[0]}, "
        f"%a = {first[1]}, %b = {first[2]}) -> ({types}) {{ tile.async_wait %a, %b"
    )
    (left, left_type), (right, right_type) = a.read("%i", wide), b.read("%i", wide)
    more = kernel.add(f"arith.cmpi eq, %i, {zero} : index")
    # A tile in registers must keep its values when its buffer is refilled.
    early = "tensor" in left_type and rng.randrange(2) and a.copy(one, more)
    dot = kernel.add(
        f"tile.dot {left}, {right}, %sum {{split = {split}}} : {left_type}, {right_type} -> {of}"
    )
    tokens = f"{early or a.copy(one, more)}, {b.copy(one, more)}"
    kernel.lines.append(f"scf.yield {dot}, {tokens} : {types} }} tile.async_wait %r#1")
    kernel.write("%r#0", shape, total, layout)
    return kernel
