# RUN: %python %s
"""A function means the same in a kernel as it does in Python."""

import collections
import faulthandler
import itertools
import signal
import unittest
from collections.abc import Callable
from typing import Any
from unittest import mock

import numpy as np

import tilelayout as tl

PAIRS = list(itertools.product([-7, -1, 0, 1, 6, 13], [-3, 1, 2, 5]))
State = collections.namedtuple("State", "low high")


def operators(a: Any, b: Any) -> Any:
    return a // b * 1000 + a % b * 100 + abs(a) ** 3 - (a ^ b) + (~a >> 1) + (-a << 2)


def logic(a: Any, b: Any) -> Any:
    return (1 if 0 <= a < b else 2) + 10 * (a and b) + 100 * (a or b) + 1000 * (not a)


def branches(a: Any, b: Any) -> Any:
    kind = 0
    if a < 0:
        kind, sign = 1, -1
    elif a > b and a or b == 1:
        sign = b
    else:
        kind, sign = 3, 0
    return 10 * kind + sign + min(a, b, 4) + max(a, 0) + (a > 0) + (b > 0)


def early_returns(a: Any, b: Any) -> Any:
    if a < 0:
        if b < 0:
            return -1
        a = -a
    if a == b:
        return 100
    return a * b


def counted_loops(a: Any, b: Any) -> Any:
    total, unused = 0, "text"
    for i in range(a):
        for j in range(b, i, 2):
            total += i * j
    for i in range(a, -4, -3):
        total = 2 * total + i // 2
    return total + len(unused)


def exits_from_loops(a: Any, b: Any) -> Any:
    total = 0
    for i in range(a + 3):
        if i == b:
            continue
        for j in range(10):
            if j > i:
                break
            total += j
        if total > 30:
            break
        total += 1
    return total


def while_loops(a: Any, b: Any) -> Any:
    steps = 0
    while a > 1:
        a = a // 2 if a % 2 == 0 else 3 * a + 1
        steps += 1
    while True:
        b += 2
        if b > 3:
            break
    return 100 * steps + b


def containers(a: Any, b: Any) -> Any:
    sums, state, names = [0, 1, 2], State(a, b), {"n": 0, "fixed": [4, 5]}
    for i in range(a):
        for slot in (0, 2):
            if i == 3:
                continue
            sums[slot] += i * names["fixed"][slot // 2]
        state = State(state.high, state.low + 1)
        if i % 2:
            names["n"] += 1
    return sum(sums) + 7 * state.low + names["n"] + sum([x * b for x in sums])


def steps_of_any_sign(a: Any, b: Any) -> Any:
    total = 0
    for i in range(a, 2, b):
        total = 3 * total + i // 2
    for i in range(a, 0, np.int64(-2)):
        total += i
    return total


def count_positive(counts: Any, x: Any) -> None:
    if x > 0:
        counts["all"][0] += 1
    counts["all"][1] += 10


def shared_containers(a: Any, b: Any) -> Any:
    rows = [[0, 0], [0, 0]]
    counts = {"all": rows[0]}
    for x in (a, b):
        count_positive(counts, x)
    for row in rows:
        for i in range(b):
            row[1] += i
    return 1000 * rows[0][0] + rows[0][1] + rows[1][1]


def kinds_of_dictionary(a: Any, b: Any) -> Any:
    counts = collections.Counter(seen=0)
    for i in range(a):
        counts["seen"] += i + counts["absent"]
    return counts["seen"] + counts["absent"] * b


def changes_type(a: Any, b: Any) -> Any:
    total, scratch = 0, (1, 2)
    for i in range(a):
        scratch = i / 2
        total += scratch
    return total * 2 + (a * 1.5) % b * 2


class ControlFlowTest(unittest.TestCase):
    def check(self, function: Callable[[Any, Any], Any]) -> None:
        inlined = tl.kernel(function)
        helper = tl.kernel(count_positive)

        @tl.kernel(num_warps=1)
        def each(pairs: tl.Array, out: tl.Array) -> None:
            i = tl.block_id()
            tl.store(
                out, i, inlined(pairs[i, 0].to(tl.index), pairs[i, 1].to(tl.index))
            )

        out = np.zeros(len(PAIRS), np.int64)
        with mock.patch.dict(globals(), count_positive=helper):
            each.launch(np.array(PAIRS), out, grid=len(PAIRS))
        self.assertEqual(out.tolist(), [function(*pair) for pair in PAIRS])

    def test_each_function(self) -> None:
        for function in (
            operators, logic, branches, early_returns, counted_loops, exits_from_loops,
            while_loops, containers, changes_type, steps_of_any_sign, shared_containers,
            kinds_of_dictionary,
        ):  # fmt: skip
            with self.subTest(function.__name__):
                self.check(function)

    def test_a_number_becomes_a_tile_in_a_loop(self) -> None:
        @tl.kernel
        def add_rows(src: tl.Array, dst: tl.Array) -> None:
            if tl.block_id() > 0:
                return
            total = 0
            for row in tl.range(src.shape[0], stages=1):
                total = total + tl.load(src, (row, 0), 32)
            tl.store(dst, 0, total)

        src, dst = np.arange(160, dtype="f4").reshape(5, 32), np.zeros(32, "f4")
        add_rows.launch(src, dst, grid=2)
        np.testing.assert_array_equal(dst, src.sum(0))
        self.assertIn("tile.stages = 1", add_rows.specialize(src, dst).ir)

    def test_an_endless_loop_can_be_interrupted(self) -> None:
        @tl.kernel
        def spin(dst: tl.Array, x: tl.Value) -> None:
            while x != 1:
                x = x * x % 7
            tl.store(dst, tl.block_id(), x)

        dst = np.zeros(2, "i4")
        faulthandler.dump_traceback_later(120, exit=True)
        self.addCleanup(faulthandler.cancel_dump_traceback_later)
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        with self.assertRaises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_REAL, 0.3)
            spin.launch(dst, 3, grid=2)
        spin.launch(dst, 1, grid=2)
        self.assertEqual(dst.tolist(), [1, 1])

    def test_constants_that_compare_equal_differ(self) -> None:
        @tl.kernel
        def write(dst: tl.Array, *, value: Any) -> None:
            tl.store(dst, 0, value[0] if isinstance(value[0], float) else 7)

        dst = np.zeros(1, "f4")
        for value, expected in [(0.0, "0.0"), (-0.0, "-0.0"), (0, "7.0")]:
            write.launch(dst, value=(value,))
            self.assertEqual(str(dst[0]), expected)

        @tl.kernel
        def fill(dst: tl.Array, *, value: Any) -> None:
            tl.store(dst, 0, value)

        for zero in np.array([0.0, -0.0], "f4"):
            fill.launch(dst, value=zero)
            self.assertEqual(str(dst[0]), str(zero))

    def test_ranges_as_long_as_an_index(self) -> None:
        @tl.kernel
        def walk(dst: tl.Array, first: Any, end: Any, step: Any) -> None:
            trips = 0
            for i in range(first, end, step):
                tl.store(dst, trips, i)
                trips = trips + 1

        most = 2**63 - 1
        for bounds in (-1, most, 2**62), (most, -1, -(2**62)), (5, 1, -most - 1):
            dst = np.full(4, 7)
            walk.launch(dst, *bounds)
            self.assertEqual(dst.tolist(), [*range(*bounds), 7, 7, 7][:4])

    def test_a_function_without_source_still_traces(self) -> None:
        names = {"tl": tl}
        exec("def fill(dst): tl.store(dst, 0, tl.iota(8))", names)
        dst = np.zeros(8, "i4")
        tl.kernel(names["fill"]).launch(dst)
        self.assertEqual(dst.tolist(), list(range(8)))


unittest.main()
