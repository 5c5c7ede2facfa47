"""int4 weights times bf16 in Triton, with the weights as the left operand."""

import functools

import torch
import triton
import triton.language as tl
from harness import Variant
from torch import Tensor

GROUP = 128

# Four bytes give two registers of their low halves and two of their high halves.
# Each half is put into the fraction of 128.0, with its sign flipped.
WIDEN = tl.constexpr("""{
    .reg .b32 a, b, offset;
    mov.b32 offset, 0x43084308;
    prmt.b32 a, $4, 0, 0x4140;
    prmt.b32 b, $4, 0, 0x4342;
    lop3.b32 $0, a, 0x000f000f, offset, 0x6a;
    lop3.b32 $1, b, 0x000f000f, offset, 0x6a;
    shr.b32 a, a, 4;
    shr.b32 b, b, 4;
    lop3.b32 $2, a, 0x000f000f, offset, 0x6a;
    lop3.b32 $3, b, 0x000f000f, offset, 0x6a;
}""")


def pack(codes: Tensor) -> Tensor:
    """Byte i of a group holds its weights i and i + 64, so no tile is interleaved."""
    halves = codes.unflatten(1, (-1, 2, GROUP // 2))
    return (halves[:, :, 0] | halves[:, :, 1] << 4).flatten(1)


@triton.jit  # type: ignore[untyped-decorator]
def multiply(  # type: ignore[no-untyped-def]
    x,
    w,
    scales,
    y,
    partials,
    arrivals,
    M: tl.constexpr,
    N: tl.constexpr,
    K: tl.constexpr,
    TILE_M: tl.constexpr,
    TILE_N: tl.constexpr,
    GROUPS: tl.constexpr,
    PARTS: tl.constexpr,
    SCALES_SUMS: tl.constexpr,
):
    n = tl.program_id(0) * TILE_N + tl.arange(0, TILE_N)
    m = tl.program_id(1) * TILE_M + tl.arange(0, TILE_M)
    k = tl.arange(0, 64)
    first = tl.program_id(2) * (K // 128 // PARTS)
    rows = w + n[:, None] * (K // 2) + k[None, :]
    columns = x + m[None, :] * K + k[:, None]
    inside = (m < M)[None, :]

    total = tl.zeros((TILE_N, TILE_M), tl.float32)
    for step in range(K // 128 // PARTS // GROUPS):
        for i in tl.static_range(GROUPS):
            group = first + step * GROUPS + i
            low, high = tl.inline_asm_elementwise(
                WIDEN,
                "=r,=r,=r,=r,r",
                [tl.load(rows + group * 64)],
                dtype=(tl.bfloat16, tl.bfloat16),
                is_pure=True,
                pack=4,
            )
            low, high = low - 136.0, high - 136.0
            scale = tl.load(scales + group * N + n)[:, None]
            left = tl.load(columns + group * 128, inside, 0)
            right = tl.load(columns + group * 128 + 64, inside, 0)
            if SCALES_SUMS:
                total += tl.dot(high, right, tl.dot(low, left)) * scale
            else:
                total = tl.dot(high * scale, right, tl.dot(low * scale, left, total))

    places = m[None, :] * N + n[:, None]
    if PARTS == 1:
        tl.store(y + places, total, inside)
    else:
        # The last block to arrive adds the parts up, which saves two launches.
        sums = partials + n[:, None] * M + m[None, :]
        tl.store(sums + tl.program_id(2) * M * N, total, inside)
        tl.debug_barrier()
        counter = arrivals + tl.program_id(1) * tl.num_programs(0) + tl.program_id(0)
        if tl.atomic_add(counter, 1) == PARTS - 1:
            for other in tl.static_range(1, PARTS):
                theirs = sums + (tl.program_id(2) + other) % PARTS * M * N
                total += tl.load(theirs, inside, 0, cache_modifier=".cg")
            tl.store(y + places, total, inside)
            tl.store(counter, 0)


@functools.cache
def get_workspace(elements: int) -> tuple[Tensor, Tensor]:
    counters = torch.zeros(4096, dtype=torch.int32, device="cuda")
    return torch.empty(elements, device="cuda"), counters


def make(
    tile: tuple[int, int, int], warps: int, stages: int, parts: int, scales_sums: bool
) -> Variant:
    """`tile` is along N, M and K. The weights come from `pack`."""
    tile_n, tile_m, tile_k = tile

    def run(x: Tensor, w: Tensor, scales: Tensor, y: Tensor) -> Tensor:
        (m, n), k = y.shape, x.shape[1]
        multiply[n // tile_n, triton.cdiv(m, tile_m), parts](
            *(x, w, scales, y, *get_workspace(parts * m * n)),
            *(m, n, k, tile_m, tile_n, tile_k // GROUP, parts, scales_sums),
            num_warps=warps,
            num_stages=stages,
        )
        return y

    return run
