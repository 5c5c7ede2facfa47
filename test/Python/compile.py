# RUN: %python %s
"""Kernels from tile IR, on NumPy's arrays."""

import concurrent.futures
import pickle
import subprocess
import threading
import unittest

import numpy as np
from by_value import EXAMPLES, find_tool
from numpy.testing import assert_array_equal

import tilelayout as tl

QUARTERS = (EXAMPLES / "slice_registers.mlir").read_text()


def wrap(body: str, parameters: str = "%a: memref<?xi32>") -> str:
    return f"""gpu.module @m {{
      gpu.func @k({parameters}) kernel {{
        %c0 = arith.constant 0 : index
        {body}
        gpu.return
      }}
    }}"""


SHIFT = wrap(
    """%t = tile.load %a[%c0] : memref<?xi32> -> tensor<512xi32>
       tile.store %t, %b[%c0] : tensor<512xi32> -> memref<?xi32>""",
    "%a: memref<?xi32>, %b: memref<?xi32>",
)


class CompileTest(unittest.TestCase):
    def test_compiles_and_runs(self) -> None:
        kernel = tl.compile(QUARTERS, target="sm_80")
        self.assertIn(".target sm_80", kernel.ptx)
        self.assertIn("remark:", kernel.remarks)
        src = np.random.default_rng(0).integers(0, 256, (300, 128), "u1")
        src.flags.writeable = False
        for launcher in (kernel, pickle.loads(pickle.dumps(kernel))):
            dst = np.zeros_like(src)
            launcher.launch(src, dst, grid=(2,))
            assert_array_equal(dst, src.reshape(-1, 4, 32)[:, ::-1].reshape(-1, 128))

    def test_agrees_with_the_tools(self) -> None:
        def call(tool: str, *options: str) -> bytes:
            command = [find_tool(tool), "-", *options]
            return subprocess.check_output(
                command, input=SHIFT.encode(), stderr=subprocess.DEVNULL
            )

        bundle = call("tile-compile", "--target=sm_89", "--emit=bundle")
        self.assertEqual(tl.compile(SHIFT, "sm_89").bundle, bundle)
        self.assertIn("sm_90a", tl.compile(call("tile-opt", "--emit-bytecode")).ptx)
        lowered = tl.compile(call("tile-opt", "--tile-lower-to-nvvm=target=sm_86"))
        self.assertIn("sm_86", lowered.ptx)
        x = np.arange(600, dtype="i4")
        lowered.launch(x[:5], x[5:10])
        self.assertEqual(x[9], 4)
        with self.assertRaisesRegex(tl.LaunchError, "overlaps"):
            lowered.launch(x, x)

    def test_takes_any_alignment_and_overlap(self) -> None:
        kernel = tl.compile(SHIFT)
        for first, second in [(0, 512), (1, 514), (0, 3), (4, 0), (0, 512)]:
            x, expected = np.tile(np.arange(1100, dtype="i4"), (2, 1))
            expected[second : second + 512] = expected[first : first + 512].copy()
            kernel.launch(x[first : first + 512], x[second : second + 512])
            assert_array_equal(x, expected)
        kernel.launch(x[:0], x[:0])

    def test_a_forced_copy_waits_for_the_arguments_promises(self) -> None:
        source = wrap(
            """%b = tile.alloc : !tile.shared<8x16xi32>
               %k = tile.async_copy %a[%c0, %c0], %b {via = "tma"} : TYPE -> !tile.shared<8x16xi32>
               tile.async_wait %k""",
            "%a: TYPE",
        )
        kernel = tl.compile(source.replace("TYPE", "memref<?x?xi32>"))
        self.assertIn(
            "cp.async.bulk.tensor", kernel.specialize(np.zeros((8, 16), "i4")).ptx
        )
        with self.assertRaisesRegex(tl.CompileError, "TMA"):
            kernel.launch(np.zeros((8, 15), "i4"))
        with self.assertRaisesRegex(tl.CompileError, "60 bytes"):
            tl.compile(source.replace("TYPE", "memref<8x15xi32>"))

    def test_refuses_bad_arrays(self) -> None:
        kernel = tl.compile(SHIFT)
        x = np.zeros(8, "i4")
        for array, message in [
            (np.broadcast_to(x[:1], 1), "read-only"),
            (np.zeros(16, "i4")[::2], "stride of 2"),
            (np.zeros(8, "f4"), "type i32, got f32"),
            (np.zeros(8, ">i4"), r"little-endian .* \.astype\('int32'\)"),
            (np.zeros(8, "c8"), "no element type"),
            (np.zeros(8, object), "no element type"),
            (np.zeros(8, "i4,i1")["f0"], "not whole elements"),
            (np.zeros(33, "u1")[1:].view("i4"), "not aligned"),
            (np.zeros((), "i4"), "got rank 0"),
            ([0] * 8, "got list"),
        ]:
            with self.subTest(message), self.assertRaisesRegex(tl.LaunchError, message):
                kernel.launch(x, array)

    def test_reports_a_fault(self) -> None:
        kernel = wrap(
            """%b = tile.alloc : !tile.shared<8xi32>
               %t = tile.local_load %b : !tile.shared<8xi32> -> tensor<8xi32>
               tile.store %t, %a[%c0] : tensor<8xi32> -> memref<?xi32>"""
        )
        with self.assertRaisesRegex(tl.LaunchError, r"k.mlir:5:\d+: error"):
            tl.compile(kernel, filename="k.mlir").launch(np.zeros(8, "i4"))

    def test_bad_ir_raises(self) -> None:
        for arguments, message in [
            (["tile"], "<kernel>:1:1: error"),
            ([""], "expected a kernel"),
            (["\0\ud800"], "error"),
            ([b"ML\xefR\xff\xff\xff"], "error"),
            ([None], "got NoneType"),
            (["kernels/a b.mlir"], "got the file name"),
            ([tl.compile(SHIFT).bundle], "got a bundle"),
            ([SHIFT, "sm_10"], "^error: unknown target .* sm_90a"),
            ([SHIFT, 90], "expected a str"),
            ([SHIFT + SHIFT.replace("@m", "@n")], "choose with kernel="),
            (
                [wrap("%b = tile.alloc {tile.keep} : !tile.shared<1024x1024xf32>")],
                "shared",
            ),
        ]:
            with (
                self.subTest(message),
                self.assertRaisesRegex(tl.CompileError, message),
            ):
                tl.compile(*arguments)

    def test_deep_nesting_raises_even_on_a_small_stack(self) -> None:
        threading.stack_size(1 << 18)
        nested = "scf.execute_region { " * 100 + "scf.yield } " * 100
        with concurrent.futures.ThreadPoolExecutor(2) as pool:
            runs = [
                pool.submit(tl.compile, source)
                for source in [
                    wrap(nested + "oops"),
                    "module {" * 100_000,
                    f"#map = affine_map<(d) -> ({'- ' * 2_000_000} d)>",
                ]
            ]
        for run in runs:
            self.assertRaisesRegex(tl.CompileError, "error", run.result)
        self.assertIn(".entry k", tl.compile(wrap("")).ptx)


unittest.main()
