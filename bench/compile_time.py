"""Times the compiler, in CPU time. It needs no GPU.

The first table compiles GEMMs from IR to PTX in a warm process, beside Triton.
Triton's time starts at the IR that its front end has built, while ours includes
parsing. The second compiles kernels of growing length, which repeat a group of ops.
"""

import argparse
import os
import resource
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import harness
import triton
import triton_gemm
from results import format_table
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource
from triton.compiler.compiler import ir, make_backend

import tilelayout

TILE = {"tile_m": 128, "tile_n": 256, "tile_k": 64, "band": 8}

# The seconds that a compiler took, and its PTX.
Outcome = tuple[float, str]


@dataclass(frozen=True)
class TritonGemm:
    kernel: triton.JITFunction
    arrays: dict[str, str]
    constants: dict[str, int]

    def compile(self, target: str) -> Outcome:
        sizes = dict.fromkeys("mnk", "i32")
        signature = self.arrays | sizes | dict.fromkeys(self.constants, "constexpr")
        aligned = {
            (index,): [["tt.divisibility", 16]]
            for index, kind in enumerate(signature.values())
            if kind in ("*bf16", "i32")
        }
        source = ASTSource(self.kernel, signature, self.constants, aligned)
        gpu = GPUTarget("cuda", int(target.strip("sm_a")), 32)
        backend = make_backend(gpu)
        options = backend.parse_options({"num_warps": 8, "num_stages": 3})
        stages: dict[str, Callable[[object, dict[str, object]], object]] = {}
        backend.add_stages(stages, options, source.language)
        context = ir.context()
        ir.load_dialects(context)
        backend.load_dialects(context)
        functions = backend.get_codegen_implementation(options)
        code = source.make_ir(
            gpu, options, functions, backend.get_module_map(), context
        )

        start, metadata = time.process_time(), dict(options.__dict__)
        for name in ("ttir", "ttgir", "llir", "ptx"):
            code = stages[name](code, metadata)
        return time.process_time() - start, code


POINTERS = TritonGemm(
    triton_gemm.POINTER_KERNELS[True],
    dict.fromkeys("abc", "*bf16"),
    TILE | {"parts": 1, "is_ragged": False},
)
DESCRIPTORS = TritonGemm(
    triton_gemm.with_tma,
    {
        "a": "tensordesc<bf16[128, 64]>",
        "b": "tensordesc<bf16[256, 64]>",
        "c": "tensordesc<bf16[128, 256]>",
    },
    TILE | {"blocks": 132, "stores_halves": False},
)
GEMMS = [
    ("gemm", "sm_80", POINTERS),
    ("gemm", "sm_90a", POINTERS),
    ("gemm_persistent", "sm_90a", DESCRIPTORS),
]

# Group {i} turns %t{i} into %t{j}, and may use the row %r{i}.
GROUPS = {
    "Load, add and store": """
      %u{i} = tile.load %in[%r{i}, %c0] : !array -> !tile
      %t{j} = arith.addf %t{i}, %u{i} : !tile
      tile.store %t{j}, %out[%r{i}, %c0] : !tile -> !array""",
    "Transpose and add": """
      %u{i} = tile.transpose %t{i} : !tile -> !tile
      %t{j} = arith.addf %t{i}, %u{i} : !tile""",
    "Copy, wait and dot": """
      %b{i} = tile.alloc : !buffer
      %k{i} = tile.async_copy %in[%r{i}, %c0], %b{i} : !array -> !buffer
      tile.async_wait %k{i}
      %t{j} = tile.dot %t{i}, %b{i}, %t{i} : !tile, !buffer -> !tile""",
}


def compile_ir(source: str, target: str) -> Outcome:
    start = time.process_time()
    ptx = tilelayout.compile(source, target).ptx
    return time.process_time() - start, ptx


def time_ptxas(ptx: str, target: str) -> float:
    def get_seconds() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "k.ptx").write_text(ptx)
        start = get_seconds()
        command = ["ptxas", "-arch", target, "k.ptx"]
        subprocess.run(command, cwd=folder, capture_output=True, check=True)
        return get_seconds() - start


def compare(name: str, target: str, peer: TritonGemm, runs: int) -> dict[str, object]:
    """The median of `runs` compilations by each in turn, after one to warm up."""
    source = harness.read_source(name)
    pairs = [
        (compile_ir(source, target), peer.compile(target)) for _ in range(runs + 1)
    ]
    ours, theirs = (
        statistics.median(seconds for seconds, _ in outcomes)
        for outcomes in zip(*pairs[1:], strict=True)
    )
    assembled = [time_ptxas(ptx, target) for _, ptx in pairs[0]]
    return {
        "Example": f"{name}, {target}",
        "TileLayout, ms": round(1e3 * ours),
        "Triton, ms": round(1e3 * theirs),
        "Ratio": f"{ours / theirs:.2f}",
        "ptxas on ours, ms": round(1e3 * assembled[0]),
        "ptxas on Triton's, ms": round(1e3 * assembled[1]),
    }


def write_kernel(group: str, count: int) -> str:
    step = "\n      %r{i} = arith.constant {row} : index" + group
    body = "".join(step.format(i=i, j=i + 1, row=32 * i + 32) for i in range(count))
    return f"""
    !array = memref<?x?xf16>
    !tile = tensor<32x32xf16>
    !buffer = !tile.shared<32x32xf16>
    gpu.module @kernels {{
      gpu.func @long(%in: !array {{tile.align = 16}}, %out: !array {{tile.align = 16}})
          kernel {{
        %c0 = arith.constant 0 : index
        %t0 = tile.load %in[%c0, %c0] : !array -> !tile
        {body}
        tile.store %t{count}, %out[%c0, %c0] : !tile -> !array
        gpu.return
      }}
    }}"""


def scale(name: str, count: int, runs: int) -> dict[str, object]:
    sources = (write_kernel(GROUPS[name], n) for n in (count, 10 * count))
    short, long = (
        min(compile_ir(source, "sm_90a")[0] for _ in range(runs)) for source in sources
    )
    return {
        "Group": name,
        f"{count} groups, ms": round(1e3 * short),
        f"{10 * count} groups, ms": round(1e3 * long),
        "Ratio": f"{long / short:.1f}",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=7, help="of each GEMM")
    parser.add_argument("--groups", type=int, default=30, help="in the short kernel")
    options = parser.parse_args()
    os.environ["TILELAYOUT_CACHE_DIR"] = ""
    print(format_table([compare(*gemm, options.runs) for gemm in GEMMS]), flush=True)
    if options.groups:
        runs = min(options.runs, 3)
        print()
        print(format_table([scale(name, options.groups, runs) for name in GROUPS]))


if __name__ == "__main__":
    main()
