# RUN: %python %s
"""A mistake in a kernel function is reported at its line."""

import inspect
import json
import re
import unittest
from typing import Any

import numpy as np

import tilelayout as tl

ONE_WARP = "#tile.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [1], order = [0]}>"


# Each ends its faulty line with a pattern for the message.
def bad_shapes(a: Any) -> None:
    tl.load(a, 0, 8) + tl.load(a, 0, 4)  # do not broadcast


def bad_dot(a: Any) -> None:
    x = tl.zeros((16, 32), tl.f16)
    tl.dot(x, x)  # tile.dot


def bad_rank(a: Any) -> None:
    tl.load(a, (0, 0), 8)  # expected 1 indices


def bad_layout(a: Any) -> None:
    tl.load(a, 0, 8, layout="#tile.blocked<{}> loc(unknown)")  # layout:1


def bad_warp_count(a: Any) -> None:
    tl.store(a, 0, tl.load(a, 0, 32, layout=ONE_WARP))  # 1 warp


def bad_option(a: Any) -> None:
    tl.async_copy(a, 0, tl.alloc(8, tl.f32), via='"} bus')  # cp_async


def bad_python(a: Any) -> None:
    tl.load(a, 0, 8 // 0)  # ZeroDivisionError


def swizzle_of_another_width(a: Any) -> None:
    layout = "Sw<3,4,3> o smem_ptr[16b](unset) o (8,64):(64,1)"
    tl.alloc((8, 64), tl.f32, layout)  # a pointer to elements of 32 bits


def converting_copy(a: Any) -> None:
    tl.async_copy(a, 0, tl.alloc(8, tl.i32))  # cannot convert between f32 and i32


def no_shape(a: Any) -> None:
    tl.load(a, 0, ())  # 1 dimension or more


def advanced_iterator(a: Any) -> None:
    numbers = iter([1, 2, 3])
    for i in range(3):  # the iterator in 'numbers'
        tl.store(a, i, next(numbers))


def tile_as_condition(a: Any) -> None:
    if tl.load(a, 0, 8) > 0:  # use tilelayout.where
        pass


def dynamic_shape(a: Any) -> None:
    tl.load(a, 0, a.shape[0])  # positive constants


def counter_as_constant(a: Any) -> None:
    for i in range(2):
        tl.store(a, 0, [1, 2][i])  # static_range


def assigned_on_one_side(a: Any) -> None:
    if tl.block_id() == 0:
        x = 1
    tl.store(a, 0, x)  # 'x' has no value here: only one side


def type_changes(a: Any) -> None:
    x = tl.zeros(8, tl.f16)
    for _ in range(2):
        x = x + tl.load(a, 0, 8)  # 8 tile of f16 on one path and a 8 tile of f32


def list_grows(a: Any) -> None:
    tiles: list[Any] = []
    for i in range(2):
        tiles.append(i)  # a loop changes it


def attribute_changes(a: Any) -> None:
    for _ in range(2):
        a.count = 1  # an attribute cannot change


def one_list_in_two_ways(a: Any) -> None:
    x = y = [0]
    for i in range(2):  # reaches one of its lists
        x[0] += i + y[0]


def assigns_in_an_expression(a: Any) -> None:
    _ = a.shape[0] and (a := 1)  # cannot assign in a part


def signs_differ(a: Any) -> None:
    tl.concat([tl.zeros(8, tl.i8), tl.zeros(8, tl.u8)])  # one type, got i8, u8


def constant_called_grid(a: Any, *, grid: int = 1) -> None:  # cannot be called grid
    pass


def hosts_array_changes(a: Any) -> None:
    counts = np.zeros(1)
    for _ in range(2):
        counts[0] += 1  # an item of 'counts' cannot change


def set_changes(a: Any) -> None:
    seen = set()
    if a[0] > 0:  # the object in 'seen' cannot change
        seen.add(1)


class Tally:
    count = 0

    def add(self) -> None:
        self.count += 1


def method_changes_its_object(a: Any) -> None:
    tallies = [Tally()]
    while a[0] > 0:  # the object in 'tallies' cannot change
        tallies[0].add()


TABLE = [[0]]


def global_list_changes(a: Any) -> None:
    for _ in range(2):  # the object in 'TABLE' cannot change
        TABLE[0][0] += 1


def hosts_array_changes_in_place(a: Any) -> None:
    counts = np.zeros(1)
    for _ in range(2):  # the object in 'counts' cannot change
        counts += 1


def list_changes_in_an_expression(a: Any) -> None:
    stack = [1, 2]
    _ = stack.pop() if a[0] > 0 else 0  # the object in 'stack' cannot change


def assigns_a_global(a: Any) -> None:
    global TABLE  # only its own variables
    if a[0] > 0:
        TABLE = []


def keys_in_another_order(a: Any) -> None:
    _ = {"x": 1, "y": 2} if a[0] > 0 else {"y": 3, "x": 4}  # has no one type


def shifts_too_far(a: Any) -> None:
    tl.zeros(8, tl.i32) >> 32  # by 0 to 31, got 32


def divides_by_zero(a: Any) -> None:
    a.shape[0] % 0  # not zero


def float_too_large(a: Any) -> None:
    tl.full(8, 100.0, tl.f4E2M1FN)  # no value of type f4E2M1FN


def iota_too_long(a: Any) -> None:
    tl.iota(129, dtype=tl.i8)  # 128 is no value of type i8


def branch_in_a_combiner(a: Any) -> None:
    tl.reduce(lambda x, y: x if x > y else y, tl.load(a, 0, 8))  # tilelayout.where


def pythons_math(a: Any) -> None:
    float(a[0])  # use tilelayout.math


def returns_from_loop(a: Any) -> None:
    for i in range(2):  # can neither return
        if i:
            return


def constant_too_large(a: Any) -> None:
    tl.zeros(8, tl.i8) + 300  # 300 is no value of type i8


@tl.kernel
def endless(a: Any) -> None:
    endless(a)  # RecursionError


class ErrorTest(unittest.TestCase):
    def test_each_points_at_its_line(self) -> None:
        functions = [
            f for f in globals().values() if inspect.isfunction(inspect.unwrap(f))
        ]
        self.assertGreater(len(functions), 15)
        for function in map(inspect.unwrap, functions):
            lines, first = inspect.getsourcelines(function)
            offset, line = next(pair for pair in enumerate(lines) if "  # " in pair[1])
            pattern = line.partition("  # ")[2].strip()
            with self.subTest(function.__name__):
                with self.assertRaises(tl.CompileError) as caught:
                    tl.kernel(function).launch(np.zeros(8, "f4"))
                message = str(caught.exception)
                place = (
                    rf"^{re.escape(__file__)}:{first + offset}:\d+: error: .*{pattern}"
                )
                self.assertRegex(message, place)
                self.assertIn(line.strip(), message)

    def test_a_fault_and_a_report_point_at_python(self) -> None:
        @tl.kernel
        def race(a: tl.Array) -> None:
            tl.store(a, 0, tl.iota(8) + tl.block_id())

        line = inspect.getsourcelines(inspect.unwrap(race))[1] + 2
        a = np.zeros(8, "i4")
        with self.assertRaisesRegex(tl.LaunchError, rf"errors.py:{line}:\d+: error"):
            race.launch(a, grid=2)
        self.assertIn("tl.store(a, 0, tl.iota(8)", race.specialize(a).report())
        report = json.dumps(json.loads(race.specialize(a).report("json")))
        self.assertIn(f'"line": {line}', report)

    def test_misuse_on_the_host(self) -> None:
        @tl.kernel
        def fill(a: tl.Array, *, value: float) -> None:
            tl.store(a, 0, value)

        a = np.zeros(1)
        for call, message in [
            (lambda: fill(a), r"fill.launch\("),
            (lambda: fill.launch(a), "'value' needs a value"),
            (lambda: fill.launch(a, 1), "'value' needs a value"),
            (lambda: fill.launch(a, a, value=1), "expected 1 arguments, got 2"),
            (lambda: fill.launch(a, value=1, warps=2), "no constant 'warps'"),
            (lambda: fill.launch(a, value=a), "pass arrays by position"),
            (lambda: fill.launch(a, value=1, num_warps=3), "power of two"),
            (lambda: fill.launch(a, value=1, target="sm_10"), "sm_90a"),
            (lambda: tl.zeros(8, tl.f32), "only within"),
        ]:
            errors = (tl.LaunchError, tl.CompileError)
            with self.subTest(message), self.assertRaisesRegex(errors, message):
                call()


unittest.main()
