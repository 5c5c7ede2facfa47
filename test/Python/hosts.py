# RUN: %python %s
"""What a host program does around a launch: its arrays, numbers and threads."""

import concurrent.futures
import contextlib
import copy
import io
import json
import os
import pickle
import shutil
import subprocess
import sys
import tempfile
import unittest
from typing import Annotated, Any

import numpy as np
from numpy.testing import assert_array_equal

import tilelayout as tl


@tl.kernel
def increment(src: tl.Array, dst: tl.Array) -> None:
    tl.store(dst, (0, 0), tl.load(src, (0, 0), (8, 8)) + 1)


@tl.autotune([{"value": 1}])
@tl.kernel
def fill(dst: tl.Array, *, value: int) -> None:
    tl.store(dst, 0, value)


def make_matrix() -> Any:
    return np.arange(256, dtype="f4").reshape(16, 16)


def check_increment(src: Any, dst: Any) -> None:
    expected = src[:8, :8] + 1
    increment.launch(src, dst)
    assert_array_equal(dst[:8, :8], expected)


def pass_scalar(annotation: object, number: object, dtype: str) -> Any:
    def put(dst: tl.Array, x: Any) -> None:
        tl.store(dst, 0, x)

    put.__annotations__["x"] = annotation
    dst = np.zeros(1, dtype)
    tl.kernel(put).launch(dst, number)
    return dst.item()


class HostTest(unittest.TestCase):
    def test_views(self) -> None:
        a, b = make_matrix(), make_matrix()
        for src, dst in [
            (a[::-1, ::-1], b[::-1]),
            (a.T[::-2], b.T[:, ::-2]),
            (np.broadcast_to(a[0], (8, 16)), b),
            (a[:, 3:4], b[:, 5:6]),
            (a[::2, :0], b[:8, :0]),
            (a[:8, :8], a[1:9, 1:9]),
        ]:
            check_increment(src, dst)
        folded = np.lib.stride_tricks.as_strided(b, (8, 8), (0, 4))
        with self.assertRaisesRegex(tl.LaunchError, "two indices the same element"):
            increment.launch(a, folded)

    def test_an_integer_arrives_whole_or_is_refused(self) -> None:
        for dtype, low, high, wide in [
            (tl.index, -(2**63), 2**63 - 1, "i8"),
            (tl.i32, -(2**31), 2**31 - 1, "i8"),
            (tl.u8, 0, 255, "i8"),
            (tl.u64, 0, 2**64 - 1, "u8"),
        ]:
            annotation = Annotated[tl.Value, dtype]
            for number in (low, high):
                self.assertEqual(pass_scalar(annotation, number, wide), number)
            for number in (low - 1, high + 1):
                with self.assertRaisesRegex(tl.LaunchError, "does not fit"):
                    pass_scalar(annotation, number, wide)

    def test_an_integer_for_a_float_becomes_one(self) -> None:
        self.assertEqual(pass_scalar(float, 2**24 + 1, "f8"), 2**24)

    def test_numpys_integers_slice_as_pythons_do(self) -> None:
        @tl.kernel
        def copy_end(src: tl.Array, dst: tl.Array) -> None:
            tl.store(dst, 0, tl.load(src[np.int64(-2) :], 0, 2))

        dst = np.zeros(2, "f4")
        copy_end.launch(make_matrix()[0], dst)
        self.assertEqual(dst.tolist(), [14, 15])

    def test_functions_are_pickled_and_copied_by_name(self) -> None:
        for function in (increment, fill):
            self.assertIs(pickle.loads(pickle.dumps(function)), function)
            self.assertIs(copy.deepcopy(function), function)

    def test_a_users_text_stays_text_in_the_ir(self) -> None:
        text = '"\\ loc(unknown) }\n// %s {0} é'
        names = {"tl": tl, "text": text}
        source = "def é(a): tl.print(tl.load(a, 0, 2), text)"
        exec(compile(source, f"{text}.py", "exec"), names)
        kernel = tl.kernel(names["é"]).specialize(a := np.zeros(2, "i4"))
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            kernel.launch(a)
        self.assertIn(f"{text}: 2xi32", printed.getvalue())
        self.assertEqual(kernel.ptx.count(".entry"), 1)
        steps = json.loads(kernel.report("json"))["steps"]
        self.assertEqual(steps[0]["file"], f"{text}.py")

    def test_tunes_again_for_arrays_that_the_choice_cannot_take(self) -> None:
        @tl.autotune([{"via": "tma"}, {"via": None}])
        @tl.kernel
        def copy(src: tl.Array, dst: tl.Array, *, via: Any) -> None:
            buffer = tl.alloc((8, 8), tl.f32)
            tl.async_wait(tl.async_copy(src, (0, 0), buffer, via=via))
            tl.store(dst, (0, 0), tl.local_load(buffer))

        for width, via in (12, "tma"), (11, None), (12, "tma"):
            src, dst = make_matrix()[:8, :width].copy(), np.zeros((8, 8), "f4")
            copy.launch(src, dst, num_warps=np.int64(2))
            assert_array_equal(dst, src[:, :8])
            self.assertEqual(copy.tune(src, dst)["via"], via)

    def test_indices_that_wrap_round_as_in_numpy(self) -> None:
        factor = 6364136223846793005

        @tl.kernel
        def divide(dst: tl.Array, most: Any) -> None:
            block = tl.block_id()
            chained = block * 1103515245 * 1103515245 * 1103515245
            results = block * factor % 1000, chained // 1000, tl.cdiv(block, most)
            for column, result in enumerate(results):
                tl.store(dst, (block, column), result)

        dst, blocks = np.zeros((4, 3), "i8"), np.arange(4)
        divide.launch(dst, sys.maxsize, grid=4)
        chained = blocks * 1103515245 * 1103515245 * 1103515245
        assert_array_equal(dst.T, [blocks * factor % 1000, chained // 1000, blocks > 0])

    def test_multiplies_i64_and_takes_shapes_as_tuples(self) -> None:
        @tl.kernel
        def square(a: tl.Array) -> None:
            tile = tl.load(a, 0, 4).reshape((2, 2)).transpose((1, 0))
            tl.store(a, 0, (tile @ tile).reshape(4))

        a = np.array([2**31, 1, 2, 3])
        tile = a.reshape(2, 2).T
        expected = (tile @ tile).ravel()
        square.launch(a)
        assert_array_equal(a, expected)

    def test_threads_and_a_fork(self) -> None:
        def check(skip: int) -> None:
            check_increment(make_matrix()[skip:], make_matrix()[:, skip:])

        with concurrent.futures.ThreadPoolExecutor(4) as pool:
            list(pool.map(check, range(8)))
        if (child := os.fork()) == 0:
            dst = np.zeros(1, "i4")
            fill.launch(dst)
            os._exit(dst.item())
        self.assertEqual(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), 1)

    def test_exits_while_a_daemon_thread_simulates(self) -> None:
        # The pause keeps the interpreter shutting down until the thread looks up.
        program = """if True:
            import threading, time, numpy, tilelayout as tl
            class Pause:
                def __del__(self, sleep=time.sleep): sleep(0.3)
            time.pause = Pause()
            idle = tl.kernel(lambda a: tl.store(a, -1, 0))
            idle.launch(a := numpy.zeros(1))
            run = lambda: idle.launch(a, grid=2**29)
            threading.Thread(target=run, daemon=True).start()
            time.sleep(0.1)"""
        subprocess.run([sys.executable, "-c", program], check=True)

    def test_names_a_missing_extension(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            shutil.copytree(
                tl.__path__[0],
                os.path.join(folder, "tilelayout"),
                ignore=shutil.ignore_patterns("*.so"),
            )
            command = [sys.executable, "-c", "import tilelayout"]
            run = subprocess.run(
                command, check=False, cwd=folder, capture_output=True, text=True
            )
        self.assertIn("has no extension for Python 3.", run.stderr)


unittest.main()
