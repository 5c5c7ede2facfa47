# RUN: %python %s %t
"""Random kernels of copies, waits and control flow, on the simulator.

A kernel has a few slots, each a buffer with the token of its last copy. Every
use of a slot first waits for that token, so any program is valid, and all that
is read flows into one sum. The simulator finds what is left unordered.
"""

import argparse
import random
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from by_value import find_tool

NUM_SLOTS = 3
HEADER = """\
#rows = #tile.blocked<{sizePerThread = [ROWS, 2], threadsPerWarp = [4, 8], \
warpsPerCTA = [2, 1], order = [1, 0]}>
#columns = #tile.blocked<{sizePerThread = [1, 1], threadsPerWarp = [8, 4], \
warpsPerCTA = [1, 2], order = [0, 1]}>
#dense = #tile.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [1, 0]}>
!array = memref<64x32xi32>
!rows = tensor<8x16xi32, #rows>
!columns = tensor<8x16xi32, #columns>
!buffer = !tile.shared<8x16xi32, #dense>
!half = !tile.shared<4x16xi32>
!ring = !tile.shared<3x8x16xi32, #dense>
gpu.module @kernels {
gpu.func @random(%src: !array {tile.align = 16}, %io: !array {tile.align = 16},
    %out: !array, %seed: index) kernel attributes {tile.num_warps = 2} {
"""
# What control flow carries: the buffers, their tokens, the sum, two stages of
# the scratch ring and a counter.
STATE = (
    ["!buffer"] * NUM_SLOTS + ["!tile.token"] * NUM_SLOTS + ["!rows"] + ["index"] * 3
)
TYPES = ", ".join(STATE)
SUM, STAGE, LAST_STAGE, COUNTER = range(-4, 0)


class Generator:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.vias = self.random.choice([["cp_async"], ["tma"], ["cp_async", "tma"]])
        self.layouts = self.random.choice([["!rows"], ["!rows", "!columns"]])
        # With two rows a thread, the second warp holds replicas.
        self.lines = [HEADER.replace("ROWS", self.random.choice("12"))]
        # A kernel of few kinds of op has few barriers to hide a missing one.
        kinds = [
            [self.emit_copy, self.emit_slot_access] * 2,
            [self.emit_ring_access] * 3 + [self.emit_advance],
            [self.emit_half_access],
            [self.emit_copy_out, self.emit_slot_access],
            [self.emit_global_access] * 2,
            [self.emit_scalar_access],
            [self.emit_atomic_add, self.emit_global_access],
            [self.emit_scan],
            [self.emit_temporary],
            [self.emit_swap],
        ]
        chosen = self.random.sample(kinds, self.random.choice([1, 2, 3, len(kinds)]))
        self.emitters = [self.emit_count, *(emit for kind in chosen for emit in kind)]
        self.names = 0
        self.state: list[str] = []
        self.indices: list[str] = []

    def name(self) -> str:
        self.names += 1
        return f"%v{self.names}"

    def value(self, text: str) -> str:
        self.lines.append(f"{(name := self.name())} = {text}")
        return name

    def constant(self, number: int) -> str:
        return self.value(f"arith.constant {number} : index")

    def compute(self, op: str, lhs: str, rhs: int) -> str:
        return self.value(f"arith.{op} {lhs}, {self.constant(rhs)} : index")

    def index(self, limit: int) -> str:
        """A constant, or a loop's index plus a constant, modulo `limit`."""
        if self.random.random() < 0.2:
            return self.constant(self.random.randrange(limit))
        base = self.random.choice([*self.indices[-2:], self.state[COUNTER]])
        moved = self.compute("addi", base, self.random.randrange(3))
        return self.compute(self.random.choice(["remui", "remsi"]), moved, limit)

    def condition(self) -> str:
        return self.compute("cmpi ne,", self.index(self.random.choice([2, 3])), 0)

    def window(self, array: str) -> str:
        row = self.random.choice([self.index(4), self.state[COUNTER], *self.indices])
        row = self.compute("muli", row, self.random.choice([4, 8, 8]))
        row = self.compute("addi", row, self.random.choice([0, 0, -8, 7, 8]))
        column = self.constant(self.random.choice([0, 16]))
        if self.random.random() < 0.1:
            # Copies find out at run time that they are misaligned.
            column = self.compute("remui", self.state[COUNTER], 5)
        return f"{array}[{row}, {column}]"

    def wait(self, *slots: int) -> None:
        tokens = [self.state[NUM_SLOTS + slot] for slot in slots]
        self.lines.append(f"tile.async_wait {', '.join(tokens)}")
        for slot in slots:
            self.state[NUM_SLOTS + slot] = self.value("tile.no_token")

    def take_slot(self) -> int:
        self.wait(slot := self.random.randrange(NUM_SLOTS))
        return slot

    def take_io(self) -> str:
        """A window of the array that copies in flight may be using."""
        self.wait(*self.random.sample(range(NUM_SLOTS), NUM_SLOTS))
        return self.window("%io")

    def add(self, load: str) -> None:
        layout = self.random.choice(self.layouts)
        tile = self.value(f"{load} -> {layout}")
        tile = self.value(f"tile.convert_layout {tile} : {layout} -> !rows")
        tripled = self.value(f"arith.muli {self.state[SUM]}, %three : !rows")
        self.state[SUM] = self.value(f"arith.addi {tripled}, {tile} : !rows")

    def get_sum(self) -> tuple[str, str]:
        layout = self.random.choice(self.layouts)
        text = f"tile.convert_layout {self.state[SUM]} : !rows -> {layout}"
        return self.value(text), layout

    def read(self, buffer: str) -> None:
        self.add(f"tile.local_load {buffer} : !buffer")

    def write(self, buffer: str) -> None:
        tile, layout = self.get_sum()
        self.lines.append(f"tile.local_store {tile}, {buffer} : {layout} -> !buffer")

    def guard(self) -> str:
        return f"if {self.condition()}" if self.random.random() < 0.4 else ""

    def copy_in(self, window: str, buffer: str) -> str:
        via = self.random.choice(["", "{layout = #rows}"])
        if self.random.choice(self.vias) == "tma":
            via = '{via = "tma"}'
        operands = f"{window}, {buffer} {self.guard()} {via}"
        return self.value(f"tile.async_copy {operands} : !array -> !buffer")

    def copy_out(self, buffer: str, window: str) -> str:
        via = '{via = "tma"}' if "tma" in self.vias else ""
        operands = f"{buffer}, {window} {self.guard()} {via}"
        return self.value(f"tile.async_store {operands} : !buffer -> !array")

    def stage(self, ring: str, index: str) -> str:
        return self.value(f"tile.stage {ring}[{index}] : !ring -> !buffer")

    def emit_copy(self) -> None:
        window = self.take_io() if self.random.random() < 0.2 else self.window("%src")
        slot = self.take_slot()
        self.state[NUM_SLOTS + slot] = self.copy_in(window, self.state[slot])

    def emit_copy_out(self) -> None:
        window, slot = self.take_io(), self.take_slot()
        self.state[NUM_SLOTS + slot] = self.copy_out(self.state[slot], window)

    def emit_slot_access(self) -> None:
        self.random.choice([self.read] * 3 + [self.write])(self.state[self.take_slot()])

    def emit_ring_access(self) -> None:
        access = self.random.choice([self.read, self.write])
        stages = [self.index(3), self.state[STAGE], self.state[LAST_STAGE]]
        access(self.stage("%scratch", self.random.choice(stages)))

    def emit_advance(self) -> None:
        stage, zero = self.state[STAGE], self.constant(0)
        moved = self.compute("addi", stage, 1)
        test, operand, bound, arms = self.random.choice(
            [
                ("eq", stage, 2, (zero, moved)),
                ("sge", moved, 3, (zero, moved)),
                ("ugt", stage, 1, (zero, moved)),
                ("ult", moved, 3, (moved, zero)),
                ("slt", moved, 2, (moved, zero)),
            ]
        )
        wraps = self.compute(f"cmpi {test},", operand, bound)
        after = self.value(f"arith.select {wraps}, {', '.join(arms)} : index")
        self.state[STAGE], self.state[LAST_STAGE] = after, stage

    def emit_half_access(self) -> None:
        """Moves four rows, adjacent or every second, within the scratch ring."""
        views = []
        for _ in range(2):
            stage, step = (
                self.stage("%scratch", self.index(3)),
                self.random.choice([1, 2]),
            )
            first = self.compute("muli", self.index(2), 1 if step == 2 else 4)
            window = f"{stage}[{first}, 0] step [{step}, 1]"
            views.append(self.value(f"tile.subview {window} : !buffer -> !half"))
        half = "tensor<4x16xi32, #rows>"
        tile = self.value(f"tile.local_load {views[0]} : !half -> {half}")
        self.lines.append(f"tile.local_store {tile}, {views[1]} : {half} -> !half")

    def emit_scalar_access(self) -> None:
        self.take_io()
        source, target = (f"%io[{self.index(9)}, {self.index(2)}]" for _ in range(2))
        scalar = self.value(f"memref.load {source} : !array")
        self.lines.append(f"memref.store {scalar}, {target} : !array")

    def emit_global_access(self) -> None:
        window = self.take_io()
        if self.random.random() < 0.5:
            self.add(f"tile.load {window} : !array")
        else:
            tile, layout = self.get_sum()
            self.lines.append(f"tile.store {tile}, {window} : {layout} -> !array")

    def emit_atomic_add(self) -> None:
        window, (tile, layout) = self.take_io(), self.get_sum()
        rows = self.random.choice(["", "rows(%picks : tensor<8xi32>)"])
        self.lines.append(
            f"tile.atomic_add {tile}, {window} {rows} : {layout} -> !array"
        )

    def emit_scan(self) -> None:
        (tile, layout), dim = self.get_sum(), self.random.randrange(2)
        combiner = (
            "^add(%a: i32, %b: i32): %c = arith.addi %a, %b : i32 tile.yield %c : i32"
        )
        tile = self.value(
            f"tile.scan {tile} along {dim} : {layout} -> {layout} {{ {combiner} }}"
        )
        self.state[SUM] = self.value(f"tile.convert_layout {tile} : {layout} -> !rows")

    def emit_temporary(self) -> None:
        buffer = self.value("tile.alloc : !buffer")
        self.write(buffer)
        token = self.copy_in(self.window("%src"), buffer)
        if self.random.random() < 0.5:
            self.lines.append(f"tile.async_wait {token}")
            self.read(buffer)

    def emit_swap(self) -> None:
        a, b = self.random.sample(range(NUM_SLOTS), 2)
        condition = self.condition() if self.random.random() < 0.5 else None
        for i, j in [(a, b), (NUM_SLOTS + a, NUM_SLOTS + b)]:
            pairs = [(self.state[j], self.state[i]), (self.state[i], self.state[j])]
            self.state[i], self.state[j] = (
                self.value(f"arith.select {condition}, {x}, {y} : {STATE[i]}")
                if condition
                else x
                for x, y in pairs
            )

    def emit_count(self) -> None:
        self.state[COUNTER] = self.compute("addi", self.state[COUNTER], 1)

    def emit_block(self, depth: int) -> None:
        for _ in range(self.random.randint(1, 5) + 3 * (depth == 0)):
            if self.random.random() < [0.35, 0.2, 0.1, 0][depth]:
                nested = [self.emit_for, self.emit_for, self.emit_if, self.emit_while]
                self.random.choice(nested)(depth + 1)
            else:
                self.random.choice(self.emitters)()

    @contextmanager
    def results(self) -> Iterator[str]:
        names = [self.name() for _ in STATE]
        yield ", ".join(names)
        self.lines.append("}")
        self.state = names

    def bind(self) -> str:
        """Starts a loop's body with a new name for each carried value."""
        initial, self.state = self.state, [self.name() for _ in STATE]
        return ", ".join(map("{} = {}".format, self.state, initial))

    def emit_yield(self, op: str = "scf.yield") -> None:
        self.lines.append(f"{op} {', '.join(self.state)} : {TYPES}")

    def emit_for(self, depth: int) -> None:
        first, step = self.constant(0), self.constant(self.random.choice([1, 1, 2]))
        last = self.index(7)
        self.indices.append(index := self.name())
        with self.results() as results:
            self.lines.append(
                f"{results} = scf.for {index} = {first} to {last} step {step} "
                f"iter_args({self.bind()}) -> ({TYPES}) {{"
            )
            self.emit_block(depth)
            self.emit_yield()
        self.indices.pop()

    def emit_if(self, depth: int) -> None:
        condition, before = self.condition(), self.state.copy()
        with self.results() as results:
            self.lines.append(f"{results} = scf.if {condition} -> ({TYPES}) {{")
            self.emit_block(depth)
            self.emit_yield()
            self.lines.append("} else {")
            self.state = before
            if self.random.random() < 0.5:
                self.emit_block(depth)
            self.emit_yield()

    def emit_while(self, depth: int) -> None:
        end = self.value(f"arith.addi {self.state[COUNTER]}, {self.index(5)} : index")
        with self.results() as results:
            signature = f"({TYPES}) -> ({TYPES})"
            self.lines.append(f"{results} = scf.while ({self.bind()}) : {signature} {{")
            if self.random.random() < 0.5:
                self.emit_block(depth)
            more = self.value(f"arith.cmpi slt, {self.state[COUNTER]}, {end} : index")
            self.emit_yield(f"scf.condition({more})")
            self.bind()
            arguments = ", ".join(map("{}: {}".format, self.state, STATE))
            self.lines.append(f"}} do {{\n^body({arguments}):")
            self.emit_block(depth)
            self.emit_count()
            self.emit_yield()

    def generate(self) -> str:
        self.lines.append("%three = arith.constant dense<3> : !rows")
        picks = [self.random.randrange(-8, 24) for _ in range(8)]
        self.lines.append(f"%picks = arith.constant dense<{picks}> : tensor<8xi32>")
        self.lines.append("%scratch = tile.alloc : !ring")
        origin = "[{0}, {0}]".format(self.constant(0))
        ring = self.value("tile.alloc : !ring")
        in_ring = self.random.random() < 0.5
        self.state = [
            self.stage(ring, self.constant(slot))
            if in_ring
            else self.value("tile.alloc : !buffer")
            for slot in range(NUM_SLOTS)
        ]
        self.state += [self.value("tile.no_token") for _ in range(NUM_SLOTS)]
        self.state += [self.value(f"tile.load %src{origin} : !array -> !rows")]
        self.state += [self.constant(0), self.constant(self.random.randrange(3))]
        self.state += [self.compute("andi", "%seed", 3)]
        for slot in range(NUM_SLOTS):
            self.write(self.state[slot])
            self.write(self.stage("%scratch", self.constant(slot)))
        self.emit_block(0)
        store = f"tile.store {self.state[SUM]}, %out{origin} : !rows -> !array"
        return "\n".join([*self.lines, store, "gpu.return\n}\n}\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="where each kernel is written")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=12)
    options = parser.parse_args()
    for seed in range(options.first, options.first + options.count):
        options.file.write_text(Generator(seed).generate())
        command = [find_tool("tile-run"), str(options.file), "--check"]
        command += ["--device=sim", "--target=sm_90a", *["--arg=random"] * 3]
        subprocess.run([*command, f"--arg={seed}"], check=True)


if __name__ == "__main__":
    main()
