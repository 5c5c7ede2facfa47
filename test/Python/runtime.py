# RUN: tile-compile %S/Inputs/kernel.mlir --target sm_80 --emit bundle -o %t.tile
# RUN: %mock_cuda MOCK_CUDA_LOG=%t.log PYTHONPATH=%root/python TILELAYOUT_LIBRARY=%runtime %python %s %t.tile
"""The ctypes binding, on a mock driver that records its launches."""

import os
import sys
import unittest
from dataclasses import dataclass, replace
from pathlib import Path
from types import SimpleNamespace

from tilelayout._runtime import Kernel, LaunchError

BUNDLE = Path(sys.argv.pop())
LOG = Path(os.environ["MOCK_CUDA_LOG"])


@dataclass
class Tensor:
    """What the binding reads of a PyTorch tensor."""

    address: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    dtype: str = "torch.float32"
    itemsize: int = 4
    is_cuda: bool = True

    def data_ptr(self) -> int:
        return self.address

    def stride(self) -> tuple[int, ...]:
        return self.strides


SRC = Tensor(4096, (3, 60), (64, 1))
DST = Tensor(8200, (60,), (1,))


class RuntimeTest(unittest.TestCase):
    def setUp(self) -> None:
        LOG.write_text("")
        self.kernel = Kernel.from_file(BUNDLE)

    def test_passes_every_parameter(self) -> None:
        stream = SimpleNamespace(cuda_stream=2**40)
        self.kernel.launch(SRC, DST, -1, 1.5, -2.0, grid=(5, 6), stream=stream)
        self.assertEqual(
            LOG.read_text(),
            f"grid 5,6,1 threads 64 stream {2**40} maps 0 parameters "
            f"4096 4096 0 3 60 64 1 8192 8192 2 60 1 {2**32 - 1} {0x3FC00000} {0xC000}\n",
        )

    def test_rounds_bf16_once(self) -> None:
        tie = 1 + 2**-8
        for value, bits in [(tie, 0x3F80), (tie + 2**-40, 0x3F81), (1e-60, 0)]:
            self.kernel.launch(SRC, DST, 0, 0, value)
            self.assertEqual(int(LOG.read_text().split()[-1]), bits)

    def test_bound_launch_outlives_the_kernel(self) -> None:
        launch = Kernel(BUNDLE.read_bytes()).bind(SRC, DST, 0, 0, 0, stream=7)
        launch()
        launch()
        self.assertEqual(LOG.read_text().count("stream 7"), 2)

    def test_refuses_bad_arguments(self) -> None:
        cases = {
            "takes 5 arguments, got 2": (SRC, DST),
            "argument 0 of @k: expected an array on the GPU": ([1.0], DST, 0, 0, 0),
            "not on the GPU": (replace(SRC, is_cuda=False), DST, 0, 0, 0),
            "type f32, got int32": (replace(SRC, dtype="torch.int32"), DST, 0, 0, 0),
            "tile.align = 16": (replace(SRC, strides=(61, 1)), DST, 0, 0, 0),
            "rank 1, got rank 2": (SRC, SRC, 0, 0, 0),
            "overlaps argument 0": (SRC, replace(DST, address=4104), 0, 0, 0),
            "does not fit i32": (SRC, DST, 2**64 - 1, 0, 0),
            "argument 2 of @k": (SRC, DST, 0.5, 0, 0),
            "argument 3 of @k": (SRC, DST, 0, 1e300, 0),
        }
        for message, arguments in cases.items():
            with self.subTest(message), self.assertRaisesRegex(LaunchError, message):
                self.kernel.launch(*arguments)
        for grid in [(), (1, 1, 1, 1), (-1,), (2**64 + 1,)]:
            with self.subTest(grid), self.assertRaises(LaunchError):
                self.kernel.launch(SRC, DST, 0, 0, 0, grid=grid)
        self.assertEqual(LOG.read_text(), "")

    def test_refuses_a_damaged_bundle(self) -> None:
        with self.assertRaisesRegex(LaunchError, "truncated"):
            Kernel(BUNDLE.read_bytes()[:-1])


unittest.main()
