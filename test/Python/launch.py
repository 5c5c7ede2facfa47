# RUN: %mock_cuda MOCK_CUDA_LOG=%t.log %python %s
"""Launches on a GPU's arrays, with a mock driver that records them."""

import contextlib
import ctypes
import io
import os
import sys
import tempfile
import threading
import types
import unittest
from pathlib import Path
from unittest import mock

import numpy as np
from mock_arrays import (
    F16,
    U8,
    FastArray,
    OldArray,
    VersionedArray,
    driver,
    take_launches,
)

import tilelayout as tl

SOURCE = (Path(__file__).parent / "Inputs" / "kernel.mlir").read_text()


@tl.kernel
def copy(src: tl.Array, dst: tl.Array, *, WIDTH: int = 64) -> None:
    tl.store(dst, (0, 0), tl.load(src, (0, 0), (8, WIDTH)))


def make_arrays(kind: type[OldArray] = FastArray) -> tuple[OldArray, OldArray]:
    return kind((3, 60), (64, 1), address=4096), kind((60,), address=8200)


class LaunchTest(unittest.TestCase):
    kernel = tl.compile(SOURCE)

    def setUp(self) -> None:
        FastArray.current_stream = 0
        take_launches()

    def test_passes_every_parameter_by_every_protocol(self) -> None:
        for kind in (FastArray, VersionedArray, OldArray):
            for _ in range(2):
                self.kernel.launch(
                    *make_arrays(kind), -1, 1.5, -2, grid=(5, 6), stream=2**40
                )
                expected = (
                    f"grid 5,6,1 threads 64 stream {2**40} maps 0 parameters 4096 4096 0 "
                    f"3 60 64 1 8192 8192 2 60 1 {2**32 - 1} {0x3FC00000} {0xC000}"
                )
                self.assertEqual(take_launches(), [expected])

    def test_a_cached_launch_runs_no_python(self) -> None:
        src, dst = FastArray((8, 64)), FastArray((8, 64))
        copy.launch(src, dst, grid=(2,), WIDTH=32)
        files = set()
        sys.setprofile(lambda frame, *_: files.add(Path(frame.f_code.co_filename).name))
        copy.launch(src, dst, grid=(2,), WIDTH=32)
        sys.setprofile(None)
        self.assertEqual(files, {"launch.py", "mock_arrays.py"})
        self.assertEqual(len(take_launches()), 2)

    def test_refuses_a_lazily_negated_view(self) -> None:
        src, dst = FastArray((8, 64), (128, 2)), FastArray((8, 64))
        src.is_neg = lambda: True
        with self.assertRaisesRegex(Exception, "resolve_neg"):
            copy.launch(src, dst, grid=(1,))

    def test_rounds_bf16_once(self) -> None:
        tie = 1 + 2**-8
        for value, bits in [
            (tie, 0x3F80),
            (tie + 2**-40, 0x3F81),
            (np.float32(1), 0x3F80),
        ]:
            self.kernel.launch(*make_arrays(), np.int8(0), 0, value)
            self.assertEqual(int(take_launches()[0].split()[-1]), bits)

    def get_stream(self, *arrays: object, stream: object = None) -> int:
        self.kernel.launch(*arrays, 0, 0, 0, stream=stream)
        return int(take_launches()[0].split()[5])

    def test_finds_the_stream(self) -> None:
        FastArray.current_stream = 77
        self.assertEqual(self.get_stream(*make_arrays()), 77)
        for stream in [
            types.SimpleNamespace(cuda_stream=9),
            types.SimpleNamespace(ptr=9),
            types.SimpleNamespace(__cuda_stream__=lambda: (0, 9)),
        ]:
            self.assertEqual(self.get_stream(*make_arrays(), stream=stream), 9)

    def test_has_a_producer_order_its_work_before_the_stream(self) -> None:
        src, dst = make_arrays(OldArray)
        self.assertEqual(self.get_stream(src, dst, stream=9), 9)
        self.assertEqual(self.get_stream(src, dst), 0)
        self.assertEqual(src.streams, [9, 1])

    def test_asks_cupy_for_its_stream(self) -> None:
        cuda = types.SimpleNamespace(
            Device=contextlib.nullcontext,
            get_current_stream=lambda: types.SimpleNamespace(ptr=55),
        )
        src, dst = make_arrays(type("ndarray", (OldArray,), {"__module__": "cupy"}))
        with mock.patch.dict(sys.modules, cupy=types.SimpleNamespace(cuda=cuda)):
            self.assertEqual(self.get_stream(src, dst), 55)
        self.assertEqual(dst.streams, [55])

    def test_leaves_the_threads_context_alone(self) -> None:
        driver.cuCtxSetCurrent(ctypes.c_void_p(1234))
        self.kernel.launch(*make_arrays(), 0, 0, 0)
        context = ctypes.c_void_p()
        driver.cuCtxGetCurrent(ctypes.byref(context))
        self.assertEqual((context.value, len(take_launches())), (1234, 1))

    def test_launches_from_another_thread(self) -> None:
        thread = threading.Thread(
            target=self.kernel.launch, args=(*make_arrays(), 0, 0, 0)
        )
        thread.start()
        thread.join()
        self.assertEqual(len(take_launches()), 1)

    def test_specializes_on_alignment_and_overlap(self) -> None:
        def place(address: int, pitch: int = 64) -> FastArray:
            return FastArray((8, 64), (pitch, 1), address=address)

        dst = place(1 << 20)
        for src, promise, load in [
            (place(4096), "align = 16", "ld.global.v4"),
            (place(4104), "align = 8", "ld.global.v2"),
            (place(4096, pitch=65), "align = 4", "ld.global.b32"),
            (place((1 << 20) + 256), "may_alias", "ld.global.v4"),
            (place(4096), "align = 16", "ld.global.v4"),
        ]:
            kernel = copy.specialize(src, dst)
            self.assertIn(promise, kernel.ir)
            self.assertIn(load, kernel.ptx.replace(".nc", ""))
            self.assertEqual("may_alias" in kernel.ir, promise == "may_alias")
            copy.launch(src, dst)
        self.assertEqual(len(take_launches()), 5)

    def test_an_empty_grid_launches_nothing(self) -> None:
        self.kernel.launch(*make_arrays(), 0, 0, 0, grid=(4, 0))
        self.assertEqual(take_launches(), [])

    def test_refuses_bad_arguments_even_when_cached(self) -> None:
        src, dst = make_arrays()
        self.kernel.launch(src, dst, 0, 0, 0)
        take_launches()
        for arguments, options, message in [
            ((src, dst), {}, "takes 5 arguments, got 2"),
            ((src, dst, 2**32, 0, 0), {}, "argument 2 .* does not fit i32"),
            ((src, dst, 2**64 - 1, 0, 0), {}, "argument 2 .* does not fit i32"),
            ((src, dst, 2**64, 0, 0), {}, "does not fit 64 bits"),
            ((src, dst, 0.5, 0, 0), {}, "expected an integer"),
            ((src, dst, 0, 1e300, 0), {}, "does not fit f32"),
            ((src, dst, 0, "1", 0), {}, "argument 3: expected a number or an array"),
            ((src, dst, 0, None, 0), {}, "got NoneType"),
            ((src, dst, dst, 0, 0), {}, "expected a scalar"),
            ((src, 7, 0, 0, 0), {}, "expected an array"),
            ((dst, dst, 0, 0, 0), {}, "rank 2, got rank 1"),
            ((FastArray((3, 60), type=F16), dst, 0, 0, 0), {}, "type f32, got f16"),
            ((FastArray((3, 60), type=U8), dst, 0, 0, 0), {}, "type f32, got u8"),
            ((FastArray((3, 60), type=(5, 64)), dst, 0, 0, 0), {}, "no element type"),
            ((FastArray((3, 60), (61, 1)), dst, 0, 0, 0), {}, "breaks the promise"),
            ((FastArray((3, 60), (1, 4)), dst, 0, 0, 0), {}, "stride of 4 elements"),
            ((FastArray((3, 60), address=0), dst, 0, 0, 0), {}, "null pointer"),
            ((src, VersionedArray((9,), is_read_only=True), 0, 0, 0), {}, "read-only"),
            ((src, np.zeros(9, "f4"), 0, 0, 0), {}, "on the host, but .* GPU 0"),
            ((src, FastArray((9,), device=(2, 1)), 0, 0, 0), {}, "on GPU 1, but"),
            ((src, FastArray((9,), device=(10, 0)), 0, 0, 0), {}, "device type 10"),
            ((src, dst, 0, 0, 0), {"grid": ()}, "grid of 1 to 3"),
            ((src, dst, 0, 0, 0), {"grid": (1, 1, 1, 1)}, "grid of 1 to 3"),
            ((src, dst, 0, 0, 0), {"grid": (1.5,)}, "grid of 1 to 3"),
            ((src, dst, 0, 0, 0), {"grid": None}, "grid of 1 to 3"),
            ((src, dst, 0, 0, 0), {"grid": (1, 70000)}, "70000 blocks along y"),
            ((src, dst, 0, 0, 0), {"stream": "main"}, "expected a CUDA stream"),
            ((src, dst, 0, 0, 0), {"count": 1}, "no constant 'count'"),
        ]:
            with self.subTest(message), self.assertRaisesRegex(tl.LaunchError, message):
                self.kernel.launch(*arguments, **options)
        self.assertEqual(take_launches(), [])


class AutotuneTest(unittest.TestCase):
    def setUp(self) -> None:
        folder = self.enterContext(tempfile.TemporaryDirectory())
        self.enterContext(mock.patch.dict(os.environ, TILELAYOUT_CACHE_DIR=folder))
        self.configs = [{"WIDTH": 0}, {"WIDTH": 32}, {"WIDTH": 64, "num_warps": 2}]
        self.arrays = FastArray((8, 60)), FastArray((8, 60))
        take_launches()

    def test_times_once_for_each_magnitude_and_across_processes(self) -> None:
        tuned = tl.autotune(self.configs, progress=True)(copy)
        with contextlib.redirect_stderr(io.StringIO()) as bar:
            tuned.launch(*self.arrays, grid=lambda constants: constants["WIDTH"])
        self.assertRegex(bar.getvalue(), r"compiled 2/3.*\[#{20}\] WIDTH=.*1 skipped")
        *trials, last = take_launches()
        kinds = {" ".join(trial.split()[1:4]) for trial in trials}
        self.assertEqual(kinds, {"32,1,1 threads 128", "64,1,1 threads 64"})
        self.assertIn(f"grid {tuned.tune(*self.arrays, grid=1)['WIDTH']},", last)

        for launcher in (tuned, tl.autotune(self.configs)(copy)):
            similar = FastArray((7, 52)), FastArray((7, 52))
            launcher.launch(*similar, grid=lambda constants: constants["WIDTH"])
            self.assertEqual([x.split()[1] for x in take_launches()], last.split()[1:2])
        with contextlib.redirect_stderr(io.StringIO()):
            tuned.launch(FastArray((8, 68)), FastArray((8, 68)))
        self.assertGreater(len(take_launches()), 2)

    def test_picks_the_fastest(self) -> None:
        for seconds, width in [([2.0, 1.0], 64), ([1.0, 2.0], 32)]:
            os.environ["TILELAYOUT_CACHE_DIR"] = ""
            with mock.patch(
                "tilelayout._autotune._Candidate.time", side_effect=seconds
            ):
                chosen = tl.autotune(self.configs)(copy).tune(*self.arrays, grid=1)
            self.assertEqual(chosen["WIDTH"], width)

    def test_fails_if_nothing_compiles(self) -> None:
        with self.assertRaisesRegex(tl.CompileError, "shape of positive constants"):
            tl.autotune(self.configs[:1])(copy).launch(*self.arrays)

    def test_the_simulator_takes_the_first_that_compiles(self) -> None:
        src, dst = np.ones((8, 64), "f4"), np.zeros((8, 64), "f4")
        tl.autotune(self.configs)(copy).launch(src, dst)
        self.assertEqual(dst.sum(), 8 * 32)


unittest.main()
