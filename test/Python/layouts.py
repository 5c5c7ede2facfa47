# RUN: %python %s
"""Layouts as values."""

import json
import pickle
import subprocess
import unittest
from xml.etree import ElementTree

from by_value import find_tool

import tilelayout as tl
from tilelayout import CuteLayout, Layout

ROWS = "#ttg.blocked<{sizePerThread = [1, 4], threadsPerWarp = [8, 4], warpsPerCTA = [2, 1], order = [1, 0]}>"
COLUMNS = "#ttg.blocked<{sizePerThread = [4, 1], threadsPerWarp = [4, 8], warpsPerCTA = [1, 2], order = [0, 1]}>"
SWIZZLED = "Sw<3,3,3> o (8,64):(64,1)"


def ask_tool(*arguments: str) -> dict[str, object]:
    command = [find_tool("tile-layout"), *arguments, "--format=json"]
    return dict(json.loads(subprocess.check_output(command)))


class LayoutTest(unittest.TestCase):
    rows = Layout(ROWS, shape=(16, 16))

    def test_agrees_with_the_tool(self) -> None:
        for text in (ROWS, SWIZZLED):
            shown = ask_tool("show", text, "--shape=64x64")
            self.assertEqual(Layout(text, shape=(64, 64)).bases, shown["bases"])
        converted = ask_tool("convert", ROWS, COLUMNS, "--shape=16x16", "--dtype=f32")
        self.assertEqual(self.rows.convert_to(COLUMNS, tl.f32), converted)
        counted = ask_tool(
            "wavefronts", ROWS, SWIZZLED, "--shape=16x64", "--instr=store"
        )
        self.assertEqual(Layout(ROWS, (16, 64)).access(SWIZZLED, store=True), counted)

    def test_is_a_value(self) -> None:
        same = [
            self.rows,
            eval(repr(self.rows)),
            pickle.loads(pickle.dumps(self.rows)),
            Layout(COLUMNS, (16, 16)).transpose(),
            Layout(self.rows.to_cute(), (16, 16), thread_value=True),
        ]
        self.assertEqual(len(set(same)), 1)
        self.assertNotEqual(self.rows, Layout(self.rows, (32, 16)))
        triton = "#ttg.swizzled_shared<{vec = 8, perPhase = 1, maxPhase = 8, order = [1, 0]}>"
        self.assertEqual(Layout(SWIZZLED, (16, 64)), Layout(triton, (16, 64)))
        self.assertNotEqual(Layout("(3,5):(5,1)"), Layout("(3,5):(1,3)"))

    def test_answers_questions(self) -> None:
        self.assertEqual(self.rows.holders(3, 5), [(13, 1)])
        self.assertEqual(self.rows.elements(13), [(3, 4), (3, 5), (3, 6), (3, 7)])
        self.assertEqual(Layout(SWIZZLED).offset(1, 0), 72)

    def test_draws_itself(self) -> None:
        for layout in (self.rows, Layout(SWIZZLED), CuteLayout("(2,3):(3,1)")):
            self.assertTrue(
                ElementTree.fromstring(layout._repr_svg_()).tag.endswith("svg")
            )
            self.assertIn("<html", layout.draw("html"))
        self.assertIsNone(Layout(ROWS, (4096, 4096))._repr_svg_())

    def test_cute_algebra(self) -> None:
        outer, inner = CuteLayout((6, 2), (8, 2)), CuteLayout("(_4,_3):(_3,_1)")
        both = outer.compose(inner)
        self.assertEqual(both, CuteLayout("((2,2),3):((24,2),8)"))
        self.assertEqual(
            [both(i) for i in range(12)], [outer(inner(i)) for i in range(12)]
        )
        self.assertEqual((inner(2, 1), inner.shape, inner.cosize), (7, (4, 3), 12))
        self.assertEqual(
            inner.compose(inner.right_inverse()).coalesce(), CuteLayout(12)
        )
        self.assertEqual(inner.left_inverse()(7), 6)
        self.assertEqual(CuteLayout(4, 2).complement(16), CuteLayout((2, 2), (1, 8)))
        self.assertEqual(CuteLayout((8, 8)).divide((2, 4), "zipped").shape, (8, 8))
        self.assertEqual(inner.product(CuteLayout((2, 2)), "blocked").shape, (8, 6))
        self.assertEqual(CuteLayout(SWIZZLED).tile_to_shape((16, 128)).shape, (16, 128))
        self.assertEqual(CuteLayout((4, 8), (0, 1)).filter().upcast(2), CuteLayout(4))

    def test_refuses_with_the_cause(self) -> None:
        for call, message in [
            (lambda: Layout(ROWS), r"shape=\(64, 64\)"),
            (lambda: Layout(ROWS, (16,)), "rank|dimension"),
            (lambda: Layout(ROWS, (0, 4)), "at least 1"),
            (lambda: Layout(ROWS, "16x16"), "pass a tuple"),
            (lambda: Layout(ROWS[:30], (16, 16)), "layout:1:"),
            (lambda: Layout(None), "got None"),
            (lambda: Layout("(" * 100_000), "32 levels"),
            (lambda: self.rows.holders(16, 0), "element of the 16x16 tile"),
            (lambda: self.rows.elements(-1), "natural numbers"),
            (lambda: self.rows.offset(0, 0), "layout of a buffer"),
            (lambda: self.rows.transpose(0, 0), "order of 2"),
            (lambda: self.rows.convert_to(Layout(ROWS, (32, 16))), "one shape"),
            (lambda: CuteLayout("(6,2):(1,7)").compose("(3,2):(2,3)"), "no layout"),
            (lambda: CuteLayout(4)(4), "within"),
        ]:
            with self.subTest(message), self.assertRaisesRegex(tl.LayoutError, message):
                call()


unittest.main()
