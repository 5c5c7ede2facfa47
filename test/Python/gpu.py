# REQUIRES: gpu, torch
# RUN: %python %s
"""Launches on PyTorch's tensors, on a real GPU."""

import functools
import importlib.util
import os
import runpy
import unittest
from pathlib import Path
from typing import Annotated

import numpy as np
import torch

import tilelayout as tl

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
randn = functools.partial(torch.randn, device="cuda")
assert_equal = functools.partial(torch.testing.assert_close, rtol=0, atol=0)


@tl.kernel
def accumulate(src: tl.Array, dst: tl.Array, scale: tl.Value, *, ROWS: int = 8) -> None:
    at, shape = (tl.block_id() * ROWS, 0), (ROWS, 128)
    tl.store(dst, at, tl.load(dst, at, shape) + tl.load(src, at, shape) * scale)


class Wrapped:
    """Hides the C exchange API, and which library a tensor is from."""

    def __init__(self, tensor: torch.Tensor) -> None:
        self.__dlpack__ = tensor.__dlpack__
        self.__dlpack_device__ = tensor.__dlpack_device__


class GpuTest(unittest.TestCase):
    def test_runs_ir(self) -> None:
        kernel = tl.compile((EXAMPLES / "slice_registers.mlir").read_text())
        src = torch.randint(-128, 128, (500, 128), dtype=torch.int8, device="cuda")
        dst = torch.zeros_like(src)
        kernel.launch(src, dst, grid=(2,))
        assert_equal(dst, src.view(500, 4, 32).flip(1).reshape(500, 128))

    def test_takes_any_view_and_any_protocol(self) -> None:
        whole = randn(200, 200)
        parameter = torch.nn.Parameter(randn(50, 100))
        for src in (whole[:50, :100], whole[1:51, 3:103], whole.T[:50, ::2], parameter):
            for wrap in (lambda x: x, lambda x: Wrapped(x.detach())):
                dst = torch.zeros(50, 100, device="cuda")
                accumulate.launch(wrap(src), wrap(dst), 2.0, grid=7)
                assert_equal(dst, 2 * src.detach())

    def test_takes_overlapping_tensors(self) -> None:
        x = randn(8, 128)
        expected = 2 * x
        accumulate.launch(x, x, 1.0)
        assert_equal(x, expected)

    def test_takes_narrow_types(self) -> None:
        @tl.kernel
        def widen(
            src: tl.Array, packed: Annotated[tl.Array, tl.u4], dst: tl.Array
        ) -> None:
            tl.store(dst, 0, tl.load(src, 0, 256).to(tl.f32) + tl.load(packed, 0, 256))

        packed = torch.arange(128, dtype=torch.uint8, device="cuda")
        nibbles = torch.stack([packed & 15, packed >> 4], 1).flatten()
        for dtype in (torch.bfloat16, torch.float8_e4m3fn, torch.bool):
            src, dst = randn(256).to(dtype), randn(256)
            widen.launch(src, packed, dst)
            assert_equal(dst, src.float() + nibbles)

    def test_follows_the_current_stream(self) -> None:
        src, dst = (
            torch.zeros(8, 128, device="cuda"),
            torch.zeros(8, 128, device="cuda"),
        )
        accumulate.launch(src, dst, 1.0)
        torch.cuda.synchronize()
        with torch.cuda.stream(torch.cuda.Stream()):
            torch.cuda._sleep(100_000_000)
            src.fill_(3)
            accumulate.launch(src, dst, 1.0)
        torch.cuda.synchronize()
        assert_equal(dst, src)

    def test_a_graph_captures_even_a_first_launch(self) -> None:
        src, dst = randn(4, 128), torch.zeros(4, 128, device="cuda")
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            accumulate.launch(src, dst, 1.0, ROWS=4)
            accumulate.launch(src, dst, 1.0, ROWS=4)
        self.assertFalse(dst.any())
        graph.replay()
        assert_equal(dst, 2 * src)

    def test_tuning_leaves_the_arrays_alone(self) -> None:
        configs = [{"ROWS": r, "num_warps": w} for r in (1, 16) for w in (1, 4)]
        tuned = tl.autotune(configs, progress=True)(accumulate)
        src, dst = randn(65536, 128), torch.zeros(65536, 128, device="cuda")
        tuned.launch(src, dst, 1.0, grid=lambda constants: 65536 // constants["ROWS"])
        assert_equal(dst, src)

    @unittest.skipUnless(importlib.util.find_spec("cupy"), "needs CuPy")
    def test_takes_cupy_arrays_on_their_stream(self) -> None:
        import cupy

        src, dst = cupy.zeros((2, 8, 128), "f4")
        accumulate.launch(src, dst, 1.0)
        with cupy.cuda.Stream(non_blocking=True) as stream:
            with torch.cuda.stream(torch.cuda.ExternalStream(stream.ptr)):
                torch.cuda._sleep(100_000_000)
            src.set(np.ones((8, 128), "f4"), stream)
            accumulate.launch(src, dst, 2.0)
            self.assertEqual(dst.get().sum(), 2 * dst.size)

    @unittest.skipUnless(importlib.util.find_spec("jax"), "needs JAX")
    def test_takes_jax_arrays(self) -> None:
        os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
        import jax

        if jax.default_backend() != "gpu":
            self.skipTest("JAX has no GPU")
        src = np.arange(1024, dtype="f4").reshape(8, 128)
        dst = jax.device_put(np.zeros_like(src))
        accumulate.launch(jax.device_put(src) + 1, dst, 2.0)
        np.testing.assert_array_equal(dst + 1, 2 * src + 3)

    def test_the_gemm_is_a_custom_op(self) -> None:
        runpy.run_path(str(EXAMPLES / "torch_gemm.py"), run_name="__main__")


unittest.main()
