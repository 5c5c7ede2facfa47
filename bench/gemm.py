"""The GEMM examples beside Triton and cuBLAS: A * B^T from bf16, in TFLOP/s."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import harness
import torch
import triton_gemm
from harness import Case, Variant
from torch import Tensor
from triton import cdiv

SHAPES = [
    (1024, 1024, 1024),
    (4096, 4096, 4096),
    (8192, 8192, 8192),
    (4096, 14336, 4096),
    (4000, 4104, 4072),
]
NARROW_SHAPES = [(256, 256, 16384), (128, 1024, 8192)]


@dataclass(frozen=True)
class Choice:
    tile: tuple[int, int, int]
    warps: int
    stages: int
    # The rows of tiles, or of clusters, that run together.
    band: int = 8
    cluster: int = 1
    # How many blocks share a tile along K.
    parts: int = 1
    # Ours only: whether a warp of its own may do the copies.
    specializes: bool = True
    # Triton's only: whether a tile leaves in halves, to make room for a stage.
    stores_halves: bool = False

    def __str__(self) -> str:
        return harness.describe_choice(
            self.tile,
            self.warps,
            self.stages,
            self.band != 8 and f"band {self.band}",
            self.cluster > 1 and f"cluster {self.cluster}",
            self.parts > 1 and f"{self.parts} parts",
            not self.specializes and "no producer",
            self.stores_halves and "halves",
        )


# A quick run takes the first two of each list.
PLAIN = [
    Choice((128, 256, 64), 8, 4, band=16),
    Choice((64, 128, 128), 4, 4),
    Choice((128, 256, 64), 8, 4, band=16, cluster=2),
    Choice((128, 256, 64), 8, 4, band=16, cluster=4),
    Choice((256, 128, 64), 8, 4, cluster=2),
    Choice((256, 192, 64), 8, 3, cluster=2),
    Choice((128, 64, 128), 4, 4),
    Choice((64, 128, 128), 4, 3),
]
PERSISTENT = [
    Choice((128, 256, 64), 8, 4, cluster=2),
    Choice((128, 256, 64), 8, 4, band=16),
    Choice((128, 256, 64), 8, 3, cluster=2),
    Choice((128, 256, 64), 8, 3, band=16),
    Choice((256, 176, 64), 8, 3, band=4, cluster=2),
    Choice((256, 192, 64), 8, 3, band=4, cluster=2),
    Choice((128, 192, 64), 8, 5, cluster=2),
    Choice((64, 128, 128), 4, 4),
]
# Triton's extents are powers of two.
TRITON_POINTERS = [
    Choice((256, 128, 64), 8, 4),
    Choice((128, 64, 64), 4, 8),
    Choice((256, 128, 64), 8, 3),
    Choice((128, 256, 64), 8, 4, band=16),
    Choice((128, 256, 64), 8, 3),
    Choice((128, 128, 64), 4, 3),
    Choice((128, 64, 128), 4, 4),
    Choice((64, 128, 128), 4, 4),
]
TRITON_PERSISTENT = [
    Choice((128, 256, 64), 8, 4, stores_halves=True),
    Choice((128, 256, 64), 8, 3),
    Choice((128, 256, 64), 8, 4, band=16, stores_halves=True),
    Choice((256, 128, 64), 8, 4, stores_halves=True),
    Choice((128, 128, 64), 4, 6),
    Choice((128, 64, 128), 4, 4),
    Choice((128, 64, 64), 4, 8),
    Choice((64, 128, 128), 4, 4),
]
MMA_SYNC = [
    Choice((128, 128, 64), 4, 3),
    Choice((128, 256, 64), 8, 3),
    Choice((128, 128, 32), 4, 4),
    Choice((128, 256, 32), 8, 4),
    Choice((128, 256, 64), 8, 3, band=16),
    Choice((256, 128, 32), 8, 4),
    Choice((256, 128, 64), 8, 3),
    Choice((64, 256, 32), 4, 4, band=16),
]
UNSPLIT = [Choice((64, 64, 128), 4, 6), Choice((64, 32, 128), 4, 8)]
SPLIT = [
    Choice((64, 64, 128), 4, 4, parts=8),
    Choice((128, 128, 64), 8, 4, parts=16),
    Choice((64, 64, 128), 4, 6, parts=4),
    Choice((64, 128, 64), 4, 6, parts=8),
    Choice((64, 128, 64), 4, 6, parts=16),
    Choice((128, 128, 64), 8, 4, parts=32),
]


def read_gemm(name: str, choice: Choice, **constants: int) -> str:
    m, n, k = choice.tile
    shapes = {"left": (m, k), "right": (n, k), "right_t": (k, n), "sum": (m, n)}
    if name != "gemm_split_k":
        shapes["result"] = (m, n)
    constants |= {"tile_m": m, "tile_n": n, "tile_k": k}
    return harness.read_example(
        name, choice.warps, shapes, constants, choice.stages, choice.specializes
    )


def count_tiles(c: Tensor, choice: Choice) -> tuple[int, int]:
    rows, columns = c.shape
    return cdiv(rows, choice.cluster * choice.tile[0]), cdiv(columns, choice.tile[1])


def make_plain(choice: Choice, target: str | None = None) -> Variant:
    source = harness.add_cluster(read_gemm("gemm", choice), choice.cluster)

    def run(a: Tensor, b: Tensor, c: Tensor) -> Tensor:
        rows, columns = count_tiles(c, choice)
        rows *= choice.cluster
        band = math.gcd(rows, choice.band)
        kernel = harness.compile_kernel(source, target=target)
        kernel.launch(a, b, c, grid=(band, columns, rows // band))
        return c

    return run


def make_persistent(choice: Choice) -> Variant:
    source = read_gemm(
        "gemm_persistent", choice, cluster_size=choice.cluster, band_rows=choice.band
    )
    if choice.cluster == 1:
        source = harness.edit(source, r", known_cluster_size = array<.*?>", "")
        source = harness.edit(source, "gpu.cluster_id", "gpu.block_id")
        source = harness.edit(source, "gpu.cluster_dim", "gpu.grid_dim")
        source = harness.edit(
            source, "gpu.cluster_block_id x", "arith.constant 0 : index"
        )
    else:
        source = harness.edit(source, r"array<i32: \d+", f"array<i32: {choice.cluster}")

    def run(a: Tensor, b: Tensor, c: Tensor) -> Tensor:
        room = harness.count_multiprocessors() // choice.cluster
        blocks = choice.cluster * min(room, math.prod(count_tiles(c, choice)))
        harness.compile_kernel(source).launch(a, b, c, grid=(blocks,))
        return c

    return run


def make_split(choice: Choice) -> Variant:
    source = read_gemm("gemm_split_k", choice)

    def run(a: Tensor, b: Tensor, c: Tensor) -> Tensor:
        grid = (*count_tiles(c, choice), choice.parts)
        harness.compile_kernel(source).launch(a, b, c.zero_(), grid=grid)
        return c

    return run


def make_triton(choice: Choice, uses_wgmma: bool = True) -> Variant:
    return triton_gemm.make_pointers(
        choice.tile, choice.warps, choice.stages, choice.band, choice.parts, uses_wgmma
    )


def make_triton_persistent(choice: Choice) -> Variant:
    return triton_gemm.make_persistent(
        choice.tile, choice.warps, choice.stages, choice.band, choice.stores_halves
    )


def run_cublas(a: Tensor, b: Tensor, c: Tensor) -> Tensor:
    if c.dtype != a.dtype:
        return torch.mm(a, b.T, out_dtype=c.dtype)
    return torch.mm(a, b.T, out=c)


def vary(
    make: Callable[[Choice], Variant], choices: Sequence[Choice]
) -> dict[str, Variant]:
    return {str(choice): make(choice) for choice in choices}


def make_case(
    table: str,
    shape: tuple[int, int, int],
    contenders: dict[str, dict[str, Variant]],
    result: torch.dtype = torch.bfloat16,
) -> Case:
    m, n, k = shape
    return Case(
        table,
        f"{m}x{n}x{k}",
        "TFLOP/s",
        2e-12 * m * n * k,
        lambda: [
            torch.randn(m, k, dtype=torch.bfloat16, device="cuda"),
            torch.randn(n, k, dtype=torch.bfloat16, device="cuda"),
            torch.empty(m, n, dtype=result, device="cuda"),
        ],
        lambda a, b, _: a.float() @ b.float().T,
        2**-7 if result == torch.bfloat16 else 2**-11,
        contenders,
    )


def get_cases() -> Iterator[Case]:
    has_tma = harness.get_target() == "sm_90a"
    contenders = {
        "TileLayout": vary(make_plain, PLAIN if has_tma else MMA_SYNC),
        "TileLayout, persistent": vary(make_persistent, has_tma * PERSISTENT),
        "Triton, pointers": vary(make_triton, TRITON_POINTERS if has_tma else MMA_SYNC),
        "Triton, TMA": vary(make_triton_persistent, has_tma * TRITON_PERSISTENT),
        "cuBLAS": {"its own": run_cublas},
    }
    for shape in SHAPES:
        yield make_case("gemm", shape, contenders)

    # Code for sm_80 has only mma.sync and cp.async. The driver assembles it anew.
    contenders = {
        "TileLayout": vary(lambda choice: make_plain(choice, "sm_80"), MMA_SYNC),
        "Triton": vary(lambda choice: make_triton(choice, False), MMA_SYNC),
    }
    yield make_case("gemm_mma_sync", (8192, 8192, 8192), contenders)

    contenders = {
        "TileLayout, split": vary(make_split, SPLIT),
        "TileLayout, whole": vary(make_split, UNSPLIT),
        "Triton": vary(make_triton, SPLIT + UNSPLIT),
        "cuBLAS": {"its own": run_cublas},
    }
    for shape in NARROW_SHAPES:
        yield make_case("gemm_split_k", shape, contenders, torch.float32)
