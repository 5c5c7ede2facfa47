"""Times the GEMM examples beside Triton and cuBLAS, in TFLOP/s.

Every contender computes A * B^T in bf16 and is checked before it is timed.
Triton's figures are its best of several configurations, once restricted to
mma.sync as the examples are, and once free to use wgmma.
"""

import argparse
import os
from collections.abc import Callable
from pathlib import Path

import harness
import torch
import triton
import triton.language as tl
from torch import Tensor

Gemm = Callable[[Tensor, Tensor, Tensor], object]

EXAMPLES = {"cp.async": "gemm_cp_async.mlir", "TMA": "gemm_tma.mlir"}
EXAMPLE_TILE = 128

# Tile extents along M, N and K, warps and stages.
TRITON_CONFIGURATIONS = [
    (64, 256, 32, 4, 4),
    (128, 128, 32, 4, 4),
    (128, 128, 64, 4, 3),
    (128, 128, 64, 8, 3),
    (128, 256, 32, 8, 4),
    (128, 256, 64, 8, 3),
    (128, 256, 64, 8, 4),
    (256, 128, 32, 8, 4),
    (256, 128, 64, 8, 3),
]


def triton_source(
    a: tl.tensor,
    b: tl.tensor,
    c: tl.tensor,
    m: tl.tensor,
    n: tl.tensor,
    k: tl.tensor,
    tile_m: tl.constexpr,
    tile_n: tl.constexpr,
    tile_k: tl.constexpr,
    is_ragged: tl.constexpr,
) -> None:
    # The examples have the same promise of whole 16-byte rows.
    n, k = n // 8 * 8, k // 8 * 8
    # Blocks that run together share rows and columns in L2.
    x, y = tl.swizzle2d(
        tl.program_id(1), tl.program_id(0), tl.num_programs(1), tl.num_programs(0), 8
    )
    rows = x * tile_m + tl.arange(0, tile_m)
    columns = y * tile_n + tl.arange(0, tile_n)
    terms = tl.arange(0, tile_k)
    left = a + (rows % m)[:, None] * k + terms[None, :]
    right = b + (columns % n)[None, :] * k + terms[:, None]
    total = tl.zeros((tile_m, tile_n), tl.float32)
    for step in range(tl.cdiv(k, tile_k)):
        if is_ragged:
            done = step * tile_k
            p = tl.load(left, terms[None, :] < k - done, 0.0)
            q = tl.load(right, terms[:, None] < k - done, 0.0)
        else:
            p, q = tl.load(left), tl.load(right)
        total = tl.dot(p, q, total)
        left += tile_k
        right += tile_k
    inside = (rows < m)[:, None] & (columns < n)[None, :]
    tl.store(c + rows[:, None] * n + columns[None, :], total.to(tl.bfloat16), inside)


def make_example(name: str) -> Gemm:
    kernel = harness.compile_kernel((harness.ROOT / "examples" / name).read_text())

    def run(a: Tensor, b: Tensor, c: Tensor) -> None:
        grid = [triton.cdiv(extent, EXAMPLE_TILE) for extent in c.shape]
        kernel.launch(a, b, c, grid=grid, stream=torch.cuda.current_stream())

    return run


def make_triton(configuration: tuple[int, ...], uses_wgmma: bool) -> Gemm:
    *tile, warps, stages = configuration
    kernel = triton.jit(triton_source)

    def run(a: Tensor, b: Tensor, c: Tensor) -> None:
        # Triton reads this when it compiles, which is on the first run.
        os.environ["DISABLE_MMA_V3"] = "0" if uses_wgmma else "1"
        grid = tuple(map(triton.cdiv, c.shape, tile))[::-1]
        constants = [*c.shape, a.shape[1], *tile, a.shape[1] % tile[2] != 0]
        compiled = kernel[grid](a, b, c, *constants, num_warps=warps, num_stages=stages)
        if not uses_wgmma and "wgmma" in compiled.asm["ptx"]:
            raise RuntimeError("Triton ignored DISABLE_MMA_V3")

    return run


def check(name: str, gemm: Gemm, a: Tensor, b: Tensor, c: Tensor) -> None:
    c.fill_(float("nan"))
    gemm(a, b, c)
    expected = a.double() @ b.double().T
    error = ((c - expected).abs().max() / expected.abs().max()).item()
    if not error < 2**-7:
        raise RuntimeError(f"{name} is wrong by {error:.3g} of the largest element")


def compare(gemms: dict[str, list[Gemm]], m: int, n: int, k: int) -> dict[str, object]:
    """One row of the table: for each name, the best of its variants."""
    inputs = [
        [
            torch.randn(shape, dtype=torch.bfloat16, device="cuda")
            for shape in [(m, k), (n, k), (m, n)]
        ]
        for _ in range(harness.count_copies(2 * (m * k + n * k + m * n)))
    ]

    def rotate(gemm: Gemm) -> harness.Contender:
        return lambda run: gemm(*inputs[run % len(inputs)])

    runs = len(inputs) * triton.cdiv(8, len(inputs))
    best = {}
    for name, variants in gemms.items():
        for variant in variants:
            check(name, variant, *inputs[0])
        trial = {str(index): rotate(gemm) for index, gemm in enumerate(variants)}
        seconds = harness.measure(trial, runs, rounds=3)
        best[name] = trial[min(seconds, key=seconds.__getitem__)]
    seconds = harness.measure(best, runs)
    rates = {name: 2e-12 * m * n * k / time for name, time in seconds.items()}
    return {"M x N x K": f"{m}x{n}x{k}", **rates}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "shapes",
        nargs="*",
        metavar="MxNxK",
        default=["4096x4096x4096", "8192x8192x8192", "4000x4104x4072"],
    )
    parser.add_argument("--json", type=Path, help="also write the figures here")
    options = parser.parse_args()

    gemms = {
        f"TileLayout, {copy}": [make_example(name)]
        for copy, name in EXAMPLES.items()
        if copy != "TMA" or harness.get_target() == "sm_90a"
    }
    for name, uses_wgmma in [("Triton, mma.sync", False), ("Triton", True)]:
        gemms[name] = [make_triton(each, uses_wgmma) for each in TRITON_CONFIGURATIONS]
    gemms["cuBLAS"] = [lambda a, b, c: torch.matmul(a, b.T, out=c)]
    rows = [compare(gemms, *map(int, shape.split("x"))) for shape in options.shapes]
    harness.report(rows, options.json)


if __name__ == "__main__":
    main()
