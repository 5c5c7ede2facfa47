"""A * B^T in Triton: with pointers, with TMA and a persistent grid, and split along K."""

import os

import harness
import triton
import triton.language as tl
from harness import Variant
from torch import Tensor
from triton.tools.tensor_descriptor import TensorDescriptor


@triton.jit  # type: ignore[untyped-decorator]
def place(
    index: tl.tensor, rows: tl.tensor, columns: tl.tensor, band: tl.constexpr
) -> tuple[tl.tensor, tl.tensor]:
    """The row and column of a tile, in the order of gemm_persistent.mlir."""
    first = index // (band * columns) * band
    within = index % (band * columns)
    here = tl.minimum(rows - first, band)
    return first + within % here, within // here


def with_pointers(
    a: tl.tensor,
    b: tl.tensor,
    c: tl.tensor,
    m: tl.tensor,
    n: tl.tensor,
    k: tl.tensor,
    tile_m: tl.constexpr,
    tile_n: tl.constexpr,
    tile_k: tl.constexpr,
    band: tl.constexpr,
    parts: tl.constexpr,
    is_ragged: tl.constexpr,
) -> None:
    if is_ragged:
        # The examples have the same promise of whole 16-byte rows.
        n, k = n // 8 * 8, k // 8 * 8
    x, y = place(tl.program_id(0), tl.cdiv(m, tile_m), tl.cdiv(n, tile_n), band)
    rows = x * tile_m + tl.arange(0, tile_m)
    columns = y * tile_n + tl.arange(0, tile_n)
    terms = tl.arange(0, tile_k)
    if parts > 1:
        terms += tl.program_id(1) * tile_k
    # Rows beyond the edge read row 0, so that the loop needs no mask for them.
    left = a + tl.where(rows < m, rows, 0)[:, None] * k + terms[None, :]
    right = b + tl.where(columns < n, columns, 0)[None, :] * k + terms[:, None]
    total = tl.zeros((tile_m, tile_n), tl.float32)
    for step in range(tl.cdiv(k, parts * tile_k)):
        if is_ragged:
            inside = terms < k - step * parts * tile_k
            p = tl.load(left, inside[None, :], 0.0)
            q = tl.load(right, inside[:, None], 0.0)
        else:
            p, q = tl.load(left), tl.load(right)
        total = tl.dot(p, q, total)
        left += parts * tile_k
        right += parts * tile_k
    places = c + rows[:, None] * n + columns[None, :]
    in_c = (rows < m)[:, None] & (columns < n)[None, :]
    if parts > 1:
        tl.atomic_add(places, total, in_c, sem="relaxed")
    else:
        tl.store(places, total.to(c.dtype.element_ty), in_c)


@triton.jit  # type: ignore[untyped-decorator]
def with_tma(
    a: tl.tensor_descriptor,
    b: tl.tensor_descriptor,
    c: tl.tensor_descriptor,
    m: tl.tensor,
    n: tl.tensor,
    k: tl.tensor,
    tile_m: tl.constexpr,
    tile_n: tl.constexpr,
    tile_k: tl.constexpr,
    band: tl.constexpr,
    blocks: tl.constexpr,
    stores_halves: tl.constexpr,
) -> None:
    rows, columns = tl.cdiv(m, tile_m), tl.cdiv(n, tile_n)
    # With one index for loads and stores, the pipeliner would tie them together.
    stored = tl.program_id(0) - blocks
    for loaded in tl.range(tl.program_id(0), rows * columns, blocks, flatten=True):
        x, y = place(loaded, rows, columns, band)
        total = tl.zeros((tile_m, tile_n), tl.float32)
        for step in range(tl.cdiv(k, tile_k)):
            p = a.load([x * tile_m, step * tile_k])
            q = b.load([y * tile_n, step * tile_k])
            total = tl.dot(p, q.T, total)
        stored += blocks
        x, y = place(stored, rows, columns, band)
        if stores_halves:
            halves = total.reshape(tile_m, 2, tile_n // 2).permute(0, 2, 1).split()
            for i in tl.static_range(2):
                c.store(
                    [x * tile_m, (2 * y + i) * (tile_n // 2)], halves[i].to(c.dtype)
                )
        else:
            c.store([x * tile_m, y * tile_n], total.to(c.dtype))


# Triton's cache in memory does not know that the instruction set differs.
POINTER_KERNELS = {uses: triton.jit(with_pointers) for uses in (False, True)}

Tile = tuple[int, int, int]


def count_tiles(c: Tensor, tile: Tile) -> int:
    return int(triton.cdiv(c.shape[0], tile[0]) * triton.cdiv(c.shape[1], tile[1]))


def make_pointers(
    tile: Tile, warps: int, stages: int, band: int, parts: int, uses_wgmma: bool
) -> Variant:
    def run(a: Tensor, b: Tensor, c: Tensor) -> Tensor:
        (m, n), k = c.shape, a.shape[1]
        if parts > 1:
            c.zero_()
        grid = (count_tiles(c, tile), parts)
        is_ragged = k % (parts * tile[2]) != 0 or n % 16 != 0
        arguments = [a, b, c, m, n, k, *tile, band, parts, is_ragged]
        # Triton reads this when it compiles, which is on the first run.
        os.environ["DISABLE_MMA_V3"] = str(int(not uses_wgmma))
        try:
            launch = POINTER_KERNELS[uses_wgmma][grid]
            compiled = launch(*arguments, num_warps=warps, num_stages=stages)
        finally:
            del os.environ["DISABLE_MMA_V3"]
        if not uses_wgmma and "wgmma" in compiled.asm["ptx"]:
            raise RuntimeError("Triton ignored DISABLE_MMA_V3")
        return c

    return run


def make_persistent(
    tile: Tile, warps: int, stages: int, band: int, stores_halves: bool
) -> Variant:
    tile_m, tile_n, tile_k = tile
    boxes = [[tile_m, tile_k], [tile_n, tile_k], [tile_m, tile_n >> stores_halves]]

    def run(a: Tensor, b: Tensor, c: Tensor) -> Tensor:
        maps = map(TensorDescriptor.from_tensor, (a, b, c), boxes)
        blocks = harness.count_multiprocessors()
        grid = (min(blocks, count_tiles(c, tile)),)
        arguments = [*maps, *c.shape, a.shape[1], *tile, band, blocks, stores_halves]
        with_tma[grid](*arguments, num_warps=warps, num_stages=stages)
        return c

    return run
